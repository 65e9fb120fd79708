package preview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/spares"
)

// Handback is what stock would do at once, and we do not, if it took over now.
type Handback struct {
	snapshot.Scope
	Affected []Affected `json:"affected"`
}

// Affected is a workload that stock would treat otherwise, because it ignores our annotations.
type Affected struct {
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Summary   string `json:"summary"`
	// Annotations are ours, on the workload or on its revisions.
	Annotations []string `json:"annotations"`
	// Rollout is set if our annotations keep the template from some pods. Stock would finish that rollout as soon as it can.
	Rollout *Rollout `json:"rollout,omitempty"`
	// Condition is the type of our condition in the status. Stock would never remove it, and tools would go on heeding it.
	Condition string `json:"condition,omitempty"`
	// Check is the CronJob whose Jobs would have judged the rest of the rollout.
	Check string `json:"check,omitempty"`
	// CanaryPods counts the pods with the canary label, which stock would never remove.
	CanaryPods int `json:"canaryPods,omitempty"`
	// Spares counts the pods that run for others on draining nodes. Stock would delete as many pods at once.
	Spares int `json:"spares,omitempty"`
	// Claim is the one that is next to grow. Stock would leave the rest as they are.
	Claim string `json:"claim,omitempty"`
	// WaitingFor is what we wait for, and stock would not.
	WaitingFor []Wait `json:"waitingFor,omitempty"`
	// Changes are stock's first writes, and Outcome where they lead.
	Changes []Change           `json:"changes"`
	Outcome string             `json:"outcome,omitempty"`
	Try     []words.Suggestion `json:"try,omitempty"`
}

// PlanHandback plans each workload of the shell's namespace twice: as it is, and without our annotations. Without them
// the planners do what stock does, so no list of what each annotation holds back is needed.
func PlanHandback(ctx context.Context, source snapshot.Source, controllers []catalog.Definition, shell words.Shell, now time.Time) (*Handback, error) {
	s, workloads, scope, err := snapshot.LoadAll(ctx, source, controllers, shell.Namespace, now)
	if err != nil {
		return nil, err
	}
	h := &Handback{Scope: scope, Affected: []Affected{}}
	for _, obj := range workloads {
		ours := s.Family(ctx, obj)
		if hidden := s.HideOurAnnotations(obj); len(hidden) > 0 {
			a := compare(ours, s.Family(ctx, obj), shell.In(obj.GetNamespace()))
			a.Annotations = hidden
			if stockDiffers := len(a.Changes) > 0 || a.Rollout != nil || a.Condition != "" || a.Claim != ""; stockDiffers {
				h.Affected = append(h.Affected, a)
			}
		}
	}
	return h, nil
}

// compare returns how stock's plans for a workload differ from ours.
func compare(ours, stocks snapshot.Family, shell words.Shell) Affected {
	obj, report := ours.Object, progress.In(ours.Plan)
	a := Affected{Namespace: obj.GetNamespace(), Kind: string(ours.Kind), Name: obj.GetName(), Summary: ours.Summary, Changes: []Change{}}
	if report != nil {
		if a.Condition = report.Condition; report.Limited {
			a.Rollout = RolloutOf(report)
			a.Check, _ = rollout.CheckOf(obj.GetAnnotations())
		}
		a.CanaryPods = report.CanaryPods
	}
	for _, owner := range ours.Owners() {
		a.Spares += ptr.Deref(spares.In(owner.Plan), spares.Report{}).Present
		for _, wait := range owner.Plan.WaitingFor {
			a.Claim = cmp.Or(a.Claim, wait.Claim)
		}
	}
	ourChanges, ourWaits := podChanges(ours)
	stockChanges, stockWaits := podChanges(stocks)
	for _, change := range stockChanges {
		if at := slices.IndexFunc(ourChanges, change.sameWrite); at >= 0 {
			ourChanges = slices.Delete(ourChanges, at, at+1)
		} else {
			a.Changes = append(a.Changes, change)
		}
	}
	a.WaitingFor = slices.DeleteFunc(ourWaits, func(our Wait) bool {
		return slices.ContainsFunc(stockWaits, func(their Wait) bool { return their.Object == our.Object && their.What == our.What })
	})
	goesOn := a.Rollout != nil || slices.ContainsFunc(a.Changes, func(change Change) bool { return change.Owner == words.NameOf(obj) })
	if goesOn && ours.Strategy != nil {
		a.Outcome, a.Try = outcomeOfRollout(ours.Facts, report), Undo(ours, shell, "if that template is not wanted, go back before handing over")
	}
	return a
}

// podChanges returns the writes of a family's plans that make or remove pods, at once or through a child, and their waits.
func podChanges(f snapshot.Family) (changes []Change, waits []Wait) {
	for _, owner := range f.Owners() {
		name, writes := words.NameOf(owner.Object), slices.DeleteFunc(slices.Clone(owner.Plan.Writes), func(write plan.Write) bool { return !changesPods(write) })
		changes, waits = append(changes, Changes(writes, owner.Object.GetNamespace(), name)...), append(waits, Waits(owner.Plan.WaitingFor, name)...)
	}
	return changes, waits
}

func changesPods(write plan.Write) bool {
	switch write.Kind {
	case object.Pod, object.Job:
		return write.Verb == plan.Create || write.Verb == plan.Delete
	case object.ReplicaSet, object.ControllerRevision:
		return write.Verb == plan.Create || write.Resize != nil
	default:
		return false
	}
}

// sameWrite compares two changes, ignoring their reasons.
func (c Change) sameWrite(other Change) bool {
	return c.Owner == other.Owner && c.Verb == other.Verb && c.Kind == other.Kind && c.Name == other.Name && c.Detail == other.Detail
}

// outcomeOfRollout says where stock takes a workload from its first writes. report may be nil.
func outcomeOfRollout(w workload.Facts, report *progress.Report) string {
	images := strings.Join(words.Images(w.PodSpec), ", ")
	outcome := "it rolls out " + images + " to every pod, as far as the new ones become available"
	if w.Strategy.Recreates {
		outcome = fmt.Sprintf("it deletes every pod (%d available now) before it starts any with %s", w.Strategy.Available, images)
	} else if down := w.Strategy.MaxUnavailable; down > 0 {
		outcome += ", and takes " + words.Counted(down, "pod") + " out of service even if none does"
	}
	switch {
	case report != nil && report.Failure != "":
		return outcome + "; that rollout " + report.Failure + " before"
	case w.TimedOut:
		return outcome + "; that rollout has timed out before"
	default:
		return outcome
	}
}
