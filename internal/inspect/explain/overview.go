package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Overview is the workloads that are not healthy, the worst first. A Job that is at work is not among them.
type Overview struct {
	snapshot.Scope
	Unhealthy []Entry `json:"unhealthy"`

	running int
	// held counts the unhealthy workloads that stay as they are until someone acts.
	held int
}

// Entry is one workload, with its first cause.
type Entry struct {
	Namespace string          `json:"namespace"`
	Kind      string          `json:"kind"`
	Name      string          `json:"name"`
	Health    workload.Health `json:"health"`
	Summary   string          `json:"summary"`
	Images    []string        `json:"images,omitempty"`
	Created   time.Time       `json:"created,omitzero"`
	Cause     string          `json:"cause"`
}

// Unhealthy explains every workload that query selects, all from one listing, and keeps the gist of the unhealthy ones.
func Unhealthy(ctx context.Context, source snapshot.Source, query Query, now time.Time) (*Overview, error) {
	if query.Kind != "" && !workload.Is(query.Kind) {
		return nil, fmt.Errorf("name one %s, as in %[1]s/NAME: only workloads are explained all at once", strings.ToLower(string(query.Kind)))
	}
	s, err := snapshot.New(ctx, source, slices.Concat(catalog.Workloads(), catalog.Optional()), query.Namespace, now)
	if err != nil {
		return nil, err
	}
	selected, scope, err := s.Select(ctx, query.Kind, query.Selector)
	if err != nil {
		return nil, err
	}
	optIn, err := s.OptInNamespaces(ctx)
	if err != nil {
		return nil, err
	}
	o := &Overview{Scope: scope, Unhealthy: []Entry{}}
	o.Note(preview.WhoRuns(optIn, query.Shell)...)
	for _, obj := range selected {
		w, err := s.Workload(ctx, obj)
		if err != nil {
			return nil, err
		}
		for _, gap := range w.Gaps {
			o.Note("The " + gap.Resource + " may not be listed, so a cause may be missing.")
		}
		o.add(ofWorkload(w, query.In(obj.GetNamespace())))
	}
	order := []workload.Health{workload.Failed, workload.Degraded, workload.Progressing, workload.Held}
	slices.SortStableFunc(o.Unhealthy, func(a, b Entry) int { return slices.Index(order, a.Health) - slices.Index(order, b.Health) })
	return o, nil
}

func (o *Overview) add(e *Explanation) {
	if e.AtHold() {
		o.held++
	}
	switch e.Health {
	case workload.Running:
		o.running++
	case workload.Healthy:
		// A workload at rest looks healthy even if no manager runs it.
		if e.RunBy.Manager == snapshot.Nobody {
			o.Note("Seemingly nobody runs the " + e.Kind + "s: " + e.RunBy.Evidence + ".")
		}
	default:
		o.Unhealthy = append(o.Unhealthy, Entry{
			Namespace: e.Namespace, Kind: e.Kind, Name: e.Name, Health: e.Health, Summary: e.Summary, Images: e.Images, Created: e.Created, Cause: e.Headline(),
		})
	}
}

// Progress returns the worst health among the workloads, and a line that a watch prints whenever it changes.
// With no workloads the health is empty, so that a mistyped selector cannot pass for success.
func (o *Overview) Progress() (workload.Health, string) {
	switch {
	case o.Checked == 0:
		return "", ""
	case len(o.Unhealthy) == 0 && o.running > 0:
		return workload.Running, words.Counted(o.running, "Job") + " at work"
	case len(o.Unhealthy) == 0:
		return workload.Healthy, words.Counted(o.Checked, "workload")
	}
	worst := o.Unhealthy[0]
	return worst.Health, words.Clipped(fmt.Sprintf("%d of %s unhealthy; %s/%s/%s: %s", len(o.Unhealthy), words.Counted(o.Checked, "workload"),
		worst.Namespace, worst.Kind, worst.Name, words.Joined("; ", worst.Summary, worst.Cause)))
}

// AtHold reports whether some workloads are at a hold, and all the others are healthy.
func (o *Overview) AtHold() bool {
	return o.held > 0 && o.held == len(o.Unhealthy) && o.running == 0
}
