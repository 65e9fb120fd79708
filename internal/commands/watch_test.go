package commands

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
)

// sight is what one look finds: a health, or an error.
type sight struct {
	Health workload.Health
	err    error
}

func (s sight) Text(time.Time, bool) string         { return "in full\n" }
func (s sight) AtHold() bool                        { return s.Health == workload.Held }
func (s sight) Progress() (workload.Health, string) { return s.Health, "2 wanted\x1b" }

func TestWatch(t *testing.T) {
	progressing, degraded, healthy, failed := sight{Health: workload.Progressing}, sight{Health: workload.Degraded}, sight{Health: workload.Healthy}, sight{Health: workload.Failed}
	down, gone := sight{err: errors.New("connection refused")}, sight{err: fmt.Errorf("wrapped: %w", snapshot.NotFoundError{})}
	held := sight{Health: workload.Held}
	line := func(s sight) string { return string(s.Health) + `: 2 wanted\x1b` + "\n" }
	for name, tc := range map[string]struct {
		// The last sight repeats for ever.
		sights  []sight
		output  format
		until   goal
		printed string
		want    error
	}{
		"healthy already":                        {sights: []sight{healthy}, printed: line(healthy)},
		"only changes show":                      {sights: []sight{progressing, progressing, degraded, healthy}, printed: line(progressing) + line(degraded) + line(healthy)},
		"a failure":                              {sights: []sight{progressing, failed}, printed: line(progressing) + line(failed) + "in full\n", want: errVerdict},
		"a failure that an edit has just mended": {sights: []sight{failed, progressing, healthy}, printed: line(progressing) + line(healthy)},
		"a failure in JSON":                      {sights: []sight{failed}, output: asJSON, printed: "{\n  \"Health\": \"Failed\"\n}\n", want: errVerdict},
		"out of time":                            {sights: []sight{degraded}, printed: line(degraded) + "Not healthy after 1m0s.\nin full\n", want: errVerdict},
		"an outage":                              {sights: []sight{progressing, down, down, healthy}, printed: line(progressing) + "Will try again: connection refused\n" + line(healthy)},
		"past a hold":                            {sights: []sight{held, healthy}, printed: line(held) + line(healthy)},
		"until a hold":                           {sights: []sight{progressing, held, failed}, until: untilHeld, printed: line(progressing) + line(held)},
		"complete without a hold":                {sights: []sight{progressing, healthy}, until: untilHeld, printed: line(progressing) + line(healthy)},
		"a failure before the hold":              {sights: []sight{failed}, until: untilHeld, printed: line(failed) + "in full\n", want: errVerdict},
		"no hold in time":                        {sights: []sight{degraded}, until: untilHeld, printed: line(degraded) + "Neither held nor healthy after 1m0s.\nin full\n", want: errVerdict},
		"no server at all":                       {sights: []sight{down}, want: down.err},
		"deleted meanwhile":                      {sights: []sight{progressing, gone}, printed: line(progressing), want: gone.err},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var out bytes.Buffer
				looks := 0
				look := func(context.Context, time.Time) (report, error) {
					next := tc.sights[min(looks, len(tc.sights)-1)]
					looks++
					return next, next.err
				}
				err := watcher{look: look, output: tc.output, until: tc.until, timeout: time.Minute, out: &out, errOut: &out}.run(t.Context())
				if printed := regexp.MustCompile(`(?m)^\d\d:\d\d:\d\d `).ReplaceAllString(out.String(), ""); printed != tc.printed || !errors.Is(err, tc.want) {
					t.Errorf("got %q and %v, want %q and %v", printed, err, tc.printed, tc.want)
				}
			})
		})
	}
}

func TestAnExpiredLoginEndsAWatch(t *testing.T) {
	if !isPermanent(fmt.Errorf("listing pods: %w", apierrors.NewUnauthorized("expired"))) {
		t.Error("it would be tried for ever")
	}
}
