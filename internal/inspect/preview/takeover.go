package preview

import (
	"cmp"
	"context"
	"slices"
	"time"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Takeover is what the first passes would write if we took over now. The only statuses in it are those of budgets.
type Takeover struct {
	snapshot.Scope
	Changes []Change `json:"changes"`
	// Unfinished lists the owners, as namespace/Kind/name, that may want more creates than one pass makes.
	Unfinished []string `json:"unfinished,omitempty"`
	// Obstacles say why the namespace cannot opt in or a static pod cannot take over, on a cluster that is set up for opt-in namespaces.
	// The notes repeat them.
	Obstacles []string `json:"obstacles,omitempty"`
}

// PlanTakeover plans for some controllers in one namespace, or with "" in all. given are the manager's own flags.
func PlanTakeover(ctx context.Context, source snapshot.Source, controllers []catalog.Definition, given catalog.FlagValues, namespace string, now time.Time) (*Takeover, error) {
	s, _, scope, err := snapshot.LoadAll(ctx, source, controllers, namespace, now)
	if err != nil {
		return nil, err
	}
	t := &Takeover{Scope: scope, Changes: []Change{}}
	notes, err := s.PlanAll(ctx, given, t.add)
	if err != nil {
		return nil, err
	}
	t.Note(notes...)
	slices.SortStableFunc(t.Changes, func(a, b Change) int { return cmp.Compare(a.Namespace, b.Namespace) })
	return t, nil
}

func (t *Takeover) add(planned snapshot.Planned) {
	p, namespace, owner := planned.Plan, planned.Key.Namespace, string(planned.Kind)+"/"+planned.Key.Name
	t.Changes = append(t.Changes, Changes(p.Writes, namespace, owner)...)
	if p.Creates() >= plan.MaxListed {
		t.Unfinished = append(t.Unfinished, namespace+"/"+owner)
	}
	if planned.Budget == nil {
		return
	}
	// The disruption controller writes nothing but status, so that is the change to show.
	if before, after := BudgetCounts(planned.Budget.Status), BudgetCounts(p.Status.Body.(*policyv1.PodDisruptionBudget).Status); before != after {
		t.Changes = append(t.Changes, Change{
			Namespace: namespace, Owner: owner, Verb: string(p.Status.Verb), Kind: string(planned.Kind), Name: planned.Key.Name, Detail: "to " + after, Why: "it has " + before,
		})
	}
}
