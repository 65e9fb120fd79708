package deployment

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// recreate takes one step of a Recreate: every old pod must be gone before the first new one starts.
func (r *rollout) recreate() {
	for _, set := range r.old {
		set.wanted = 0
	}
	if drained, free := r.drained(r.old); free {
		current := r.currentOrNew()
		current.wanted, current.drained = r.replicas, drained
	}
}

// drained reports whether no pod of sets can still be running. The server must confirm that before anything
// starts: the pod cache may not even show yet a pod that their status already counts as deleted.
func (r *rollout) drained(sets []*replicaSet) (confirm *plan.Search, free bool) {
	if len(sets) == 0 {
		return nil, true
	}
	var owners []types.UID
	for _, set := range sets {
		owners = append(owners, set.UID)
	}
	mayRun := func(pod *slim.Pod) bool { return !pod.Terminal() && slices.Contains(owners, pod.Owner().UID) }
	confirm = &plan.Search{Kind: object.Pod, Selector: r.selector, Matches: func(pod object.API) bool { return mayRun(slim.PodOf(pod)) }}
	running := slices.DeleteFunc(slices.Clone(r.pods), func(pod *slim.Pod) bool { return !mayRun(pod) })
	if len(running) > 0 || sum(sets, (*replicaSet).occupies) > 0 {
		r.plan.Await(plan.Wait{What: "the old pods to be gone, as the strategy is Recreate", Pods: plan.FirstNames(running)})
		return nil, false
	}
	return confirm, !r.awaitReports(sets)
}
