package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
)

const (
	shortestPause = time.Second
	// A watch pauses for pauseFactor times as long as its last look took, so that it does not list a large namespace all the time.
	pauseFactor = 4
)

// report is an explanation or an overview.
type report interface {
	render.Result
	Progress() (workload.Health, string)
	AtHold() bool
}

// goal is the value of --until.
type goal string

const (
	untilHealthy goal = "healthy"
	untilHeld    goal = "held"
)

// reachedBy accepts Healthy for either goal, since a rollout may skip its steps, and then no hold would ever come.
func (g goal) reachedBy(r report) bool {
	health, _ := r.Progress()
	return health == workload.Healthy || (g == untilHeld && r.AtHold())
}

func (g goal) missed() string {
	if g == untilHeld {
		return "Neither held nor healthy"
	}
	return "Not healthy"
}

// watcher polls, which needs no right but to list, and prints each change.
type watcher struct {
	look        func(ctx context.Context, now time.Time) (report, error)
	output      format
	until       goal
	timeout     time.Duration
	out, errOut io.Writer
}

func (w watcher) run(ctx context.Context) error {
	if w.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.timeout)
		defer cancel()
	}
	var last report
	var lastProblem string
	var sawFailure bool
	for {
		now := time.Now()
		next, err := w.look(ctx, now)
		switch {
		case ctx.Err() != nil:
			return w.giveUp(ctx, last)
		case err != nil && (last == nil || isPermanent(err)):
			return err
		case err != nil:
			if err.Error() != lastProblem {
				fmt.Fprintln(w.errOut, "Will try again:", render.OneLine(err.Error()))
			}
			lastProblem = err.Error()
		case !sawFailure && failed(next):
			// A Deployment keeps ProgressDeadlineExceeded for a moment after the edit that fixes it, so a failure must be seen twice.
			sawFailure = true
		default:
			if done, err := w.show(last, next, now); done {
				return err
			}
			last, lastProblem, sawFailure = next, "", false
		}
		select {
		case <-ctx.Done():
			return w.giveUp(ctx, last)
		case <-time.After(max(shortestPause, pauseFactor*time.Since(now))):
		}
	}
}

func failed(r report) bool {
	health, _ := r.Progress()
	return health == workload.Failed
}

// isPermanent reports whether another try would meet the same error. A restart of the API server, for one, passes.
func isPermanent(err error) bool {
	return errors.As(err, &snapshot.NotFoundError{}) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
}

// show prints next if it differs from last, which may be nil, and reports whether the watch is over.
func (w watcher) show(last, next report, now time.Time) (done bool, err error) {
	health, _ := next.Progress()
	if health == "" {
		return true, errors.New("--watch finds no workload or pod to follow")
	}
	switch {
	case last != nil && progressLine(last) == progressLine(next):
	case w.output == asJSON:
		err = w.output.print(w.out, next, now)
	default:
		_, err = fmt.Fprintln(w.out, now.Format(time.TimeOnly), progressLine(next))
	}
	if err == nil && health == workload.Failed {
		return true, w.fail(next)
	}
	return err != nil || w.until.reachedBy(next), err
}

func progressLine(r report) string {
	health, line := r.Progress()
	return string(health) + ": " + render.OneLine(line)
}

// fail prints the whole explanation, which the log of a failed pipeline needs. JSON output has shown it already.
func (w watcher) fail(last report) error {
	if w.output == asText {
		if err := w.output.print(w.out, last, time.Now()); err != nil {
			return err
		}
	}
	return errVerdict
}

func (w watcher) giveUp(ctx context.Context, last report) error {
	switch {
	case !errors.Is(ctx.Err(), context.DeadlineExceeded):
		return errors.New("interrupted")
	case last == nil:
		return fmt.Errorf("no verdict within %s", w.timeout)
	}
	fmt.Fprintf(w.errOut, "%s after %s.\n", w.until.missed(), w.timeout)
	return w.fail(last)
}
