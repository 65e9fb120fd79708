package snapshot

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/newer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// Owner is an object, with what its controllers would do and the pods that are shown under it.
type Owner struct {
	workload.Facts
	Plan plan.Plan
	// Planned is false if no planner could be asked, so that an empty Plan means nothing.
	Planned bool
	// Warning is its latest Warning event, or nil.
	Warning *corev1.Event
	Pods    []podstate.Pod
}

// Family is a workload, and its revisions or runs from the newest.
type Family struct {
	Owner
	Children []Owner
}

// Owners returns the workload, and then its children.
func (f Family) Owners() []Owner { return append([]Owner{f.Owner}, f.Children...) }

// Workload is all that the cluster shows of a workload.
type Workload struct {
	Family
	RunBy Runner
	// OptedIn is true if its namespace has opted in, so that stock cannot run it.
	OptedIn bool
	// LabelMistake says why the label of its namespace has no effect, or is "".
	LabelMistake string
	// AllPods are those of the whole family.
	AllPods []podstate.Pod
	Claims  Claims
	Losses  []Loss
	// Nodes are listed for a DaemonSet, during a rollout of ours, and if a pod is in trouble. NodesListed is false otherwise.
	Nodes       []Node
	NodesListed bool
	Gaps        Gaps
	Now         time.Time
}

// Workload needs the workload's own kind to be loaded, and loads the rest.
func (s *Snapshot) Workload(ctx context.Context, obj object.API) (w Workload, err error) {
	w.Now = s.now
	if w.RunBy, err = s.loadForPlanners(ctx, obj, &w.Gaps); err != nil {
		return w, err
	}
	w.OptedIn, w.LabelMistake = s.managers.optIn.covers(obj), s.managers.optIn.mistakeIn(obj.GetNamespace())
	if err := s.loadWarnings(ctx, &w.Gaps); err != nil {
		return w, err
	}
	// At a hold nothing is being started or stopped, so even a young or a terminating pod is a sign of trouble.
	held := workload.Of(obj).Standing == workload.Held
	suspect := func(pod podstate.Pod) bool { return nodeMayBeToBlame(pod) || (held && !pod.IsReady()) }
	if slices.ContainsFunc(s.podsOfFamily(obj), suspect) {
		// Few users may list nodes, and the pod's own cause is shown either way, so a denial is no gap.
		if err := s.loadIfAllowed(ctx, &Gaps{}, object.Node); err != nil {
			return w, err
		}
	}
	nodesErr, tried := s.listed[object.Node]
	w.Family, w.AllPods, w.Nodes, w.NodesListed = s.Family(ctx, obj), s.podsOfFamily(obj), s.nodes, tried && nodesErr == nil
	if weWarned := w.Warning != nil && w.Warning.Reason == newer.Reason; weWarned && w.RunBy.Manager == Nobody {
		w.RunBy = Runner{object.OurManager, "it has warned that it cannot act on this spec"}
	}
	if w.Claims, err = s.claimsOf(ctx, obj.GetNamespace(), w.AllPods, &w.Gaps); err != nil {
		return w, err
	}
	if !w.RunBy.IsStock() {
		w.Losses, err = s.lossesOf(ctx, w.Family, &w.Gaps)
	}
	return w, err
}

func nodeMayBeToBlame(pod podstate.Pod) bool {
	inTrouble := !pod.Fine && !pod.Ended && !pod.Young
	return pod.Unschedulable != nil || (pod.Node != "" && inTrouble)
}

// RolloutReport is what promote, abort and retry need to know of a workload.
type RolloutReport struct {
	// Report is nil if the planner could not be asked.
	*progress.Report
	RunBy Runner
}

// RolloutReport loads only what the workload's planner reads, and asks it where the rollout stands.
func (s *Snapshot) RolloutReport(ctx context.Context, kind object.Kind, name string) (r RolloutReport, err error) {
	obj, err := s.Named(ctx, kind, name)
	if err != nil {
		return r, err
	}
	if r.RunBy, err = s.loadForPlanners(ctx, obj, &Gaps{}); err != nil {
		return r, err
	}
	p, _ := s.planFor(ctx, obj)
	r.Report = progress.In(p)
	return r, nil
}

// loadForPlanners lets the planners see a workload as the manager that runs it does.
func (s *Snapshot) loadForPlanners(ctx context.Context, obj object.API, gaps *Gaps) (Runner, error) {
	reads := workload.Reads(object.KindOf(obj))
	if rollout.MayConcern(obj.GetAnnotations()) {
		reads = append(reads, object.Node) // A rollout is not blamed for the pods on a dead node.
	}
	if _, hasCheck := rollout.CheckOf(obj.GetAnnotations()); hasCheck {
		reads = append(reads, object.CronJob, object.Job)
	}
	if _, maySurge := obj.GetAnnotations()[optin.SurgeOnDrain]; maySurge {
		reads = append(reads, object.Deployment, object.Node, object.PodDisruptionBudget)
	}
	if err := s.loadIfAllowed(ctx, gaps, reads...); err != nil {
		return Runner{}, err
	}
	if err := s.load(ctx, nil, object.Pod); err != nil {
		return Runner{}, err
	}
	err := s.loadManagers(ctx)
	runner := s.managers.runnerOf(workload.Of(obj), s.now)
	if runner.IsStock() {
		s.HideOurAnnotations(obj)
	}
	return runner, err
}

// Family plans a workload and its children from what has been loaded. A pod is under its ControllerRevision, if it has one.
func (s *Snapshot) Family(ctx context.Context, obj object.API) Family {
	f := Family{Owner: s.planOwner(ctx, obj, s.pods[obj.GetUID()])}
	for _, child := range s.children[obj.GetUID()] {
		owner := s.planOwner(ctx, child, s.pods[child.GetUID()])
		if owner.Kind == object.ControllerRevision {
			isItsOwn := func(pod podstate.Pod) bool { return pod.MadeFrom(child) }
			owner.Pods = podstate.Matching(f.Pods, isItsOwn)
			f.Pods = slices.DeleteFunc(f.Pods, isItsOwn)
		}
		f.Children = append(f.Children, owner)
	}
	slices.SortStableFunc(f.Children, func(a, b Owner) int {
		return cmp.Or(cmp.Compare(b.Revision, a.Revision), object.OldestFirst(b.Object, a.Object))
	})
	return f
}

func (s *Snapshot) planOwner(ctx context.Context, obj object.API, pods []podstate.Pod) Owner {
	o := Owner{Facts: workload.Of(obj), Warning: s.warnings.about[obj.GetUID()], Pods: s.withEventsAndNodes(pods)}
	o.Plan, o.Planned = s.planFor(ctx, obj)
	return o
}

func (s *Snapshot) podsOfFamily(obj object.API) []podstate.Pod {
	pods := slices.Clip(s.pods[obj.GetUID()])
	for _, child := range s.children[obj.GetUID()] {
		pods = append(pods, s.pods[child.GetUID()]...)
	}
	return s.withEventsAndNodes(pods)
}

// withEventsAndNodes returns a copy of pods with Warning and OnDeadNode set, as far as events and nodes are loaded.
func (s *Snapshot) withEventsAndNodes(pods []podstate.Pod) []podstate.Pod {
	pods = slices.Clone(pods)
	for i, pod := range pods {
		if warning := s.warnings.about[pod.UID]; warning != nil {
			pods[i].Warning = warning.Message
		}
		pods[i].OnDeadNode = s.nodeIsDead[pod.Node] && !pod.Ended
	}
	return pods
}
