// Package preview puts plans into words, and judges what a takeover or a hand-back would change.
package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// Change is one write that the controllers would make.
type Change struct {
	Namespace string `json:"namespace"`
	// Owner is the object whose pass makes the write, as Kind/name.
	Owner string `json:"owner"`
	Verb  string `json:"verb"`
	Kind  string `json:"kind"`
	// Name ends in * where it is yet to be generated.
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	// Reason is the planner's code for the write, as in the log. Why has the details of this case.
	Reason string `json:"reason,omitempty"`
	Why    string `json:"why,omitempty"`
}

func (c Change) String() string {
	return words.Joined(" ", c.Verb, c.Kind, c.Name, c.Detail) + words.Bracketed(words.Joined(": ", c.Reason, c.Why))
}

// Changes describes an owner's writes, and leaves out its reads.
func Changes(writes []plan.Write, namespace, owner string) (changes []Change) {
	for _, write := range writes {
		change := Change{
			Namespace: namespace, Owner: owner, Verb: string(write.Verb), Kind: string(write.Kind), Name: write.Name, Detail: detail(write),
			Reason: string(write.Reason.Code), Why: write.Reason.Detail,
		}
		if write.Generated() {
			change.Name = write.Body.GetGenerateName() + "*"
		}
		if write.Verb != plan.Read {
			changes = append(changes, change)
		}
	}
	return changes
}

func detail(write plan.Write) string {
	set, isSet := write.Body.(*appsv1.ReplicaSet)
	switch counts := words.EndpointCounts(write.Body); {
	case write.Kind == rules.ScaleKind:
		return fmt.Sprintf("of the %s from %d to %d", write.Resize.Kind, write.Resize.From, write.Resize.To)
	case isSet:
		return fmt.Sprint("replicas=", *set.Spec.Replicas)
	case counts != "":
		return "(" + counts + ")"
	case write.Slot != "":
		return "for " + write.Slot
	case write.Changes == nil:
		return ""
	case len(write.Changes.Summary()) > 0:
		return strings.Join(write.Changes.Summary(), " ")
	default:
		return "annotations " + strings.Join(append(slices.Sorted(maps.Keys(write.Changes.Annotations)), write.Changes.RemoveAnnotations...), ", ")
	}
}

// Gist describes changes in a few lines: one for each owner, verb, kind and reason.
func Gist(changes []Change) (lines []string) {
	for len(changes) > 0 {
		first, before := changes[0], len(changes)
		changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
			return c.Owner == first.Owner && c.Verb == first.Verb && c.Kind == first.Kind && c.Reason == first.Reason
		})
		switch count := before - len(changes); {
		case count == 1:
			lines = append(lines, first.String())
		case count >= plan.MaxListed && first.Verb == string(plan.Create):
			lines = append(lines, fmt.Sprintf("%s at least %d %ss of %s%s", first.Verb, count, first.Kind, first.Owner, words.Bracketed(first.Reason)))
		default:
			lines = append(lines, fmt.Sprintf("%s %d %ss of %s%s", first.Verb, count, first.Kind, first.Owner, words.Bracketed(first.Reason)))
		}
	}
	return lines
}

// Wait is what the controller of Object is waiting for.
type Wait struct {
	Object string    `json:"object"`
	What   string    `json:"what"`
	Pods   []string  `json:"pods,omitempty"`
	Nodes  []string  `json:"nodes,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

// Waits describes what an owner's plan waits for.
func Waits(planned []plan.Wait, owner string) (waits []Wait) {
	for _, wait := range planned {
		waits = append(waits, Wait{Object: owner, What: wait.What, Pods: wait.Pods, Nodes: wait.Nodes, Until: wait.Until.UTC()})
	}
	return waits
}

// BudgetCounts is a budget's status in a few words.
func BudgetCounts(status policyv1.PodDisruptionBudgetStatus) string {
	return fmt.Sprintf("%d expected, %d needed, %d healthy, %s allowed",
		status.ExpectedPods, status.DesiredHealthy, status.CurrentHealthy, words.Counted(status.DisruptionsAllowed, "eviction"))
}
