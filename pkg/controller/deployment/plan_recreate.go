package deployment

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// recreate advances a Recreate: every pod of the other ReplicaSets must be gone before the target's first one starts.
func (r *snapshot) recreate(t target) sizing {
	confirm, waits := r.drain(t.others)
	s := sizing{resizes: emptying(t.others, t.because("Recreate removes all other pods first")), waits: waits}
	if len(waits) > 0 {
		return s
	}
	set := t.set
	if set == nil {
		set = r.setToCreate()
		s.create = set
	}
	s.resizes[set] = resize{to: r.replicas, reason: t.because("no pod of another ReplicaSet is left"), ifNone: confirm}
	if r.replicas < set.size {
		s.resizes[set] = r.scaledTo(set, r.replicas)
	}
	return s
}

// drain returns what to wait for until no pod of sets can still be running. Once nothing is left, the search confirm must
// check that on the server: our cache may not yet show a pod that a ReplicaSet's status already counts as deleted.
func (r *snapshot) drain(sets []*replicaSet) (confirm *plan.Search, waits []plan.Wait) {
	if len(sets) == 0 {
		return nil, nil
	}
	var owners []types.UID
	for _, set := range sets {
		owners = append(owners, set.UID)
	}
	mayRun := func(pod *slim.Pod) bool { return !pod.Terminal() && slices.Contains(owners, pod.Owner().UID) }
	confirm = &plan.Search{Kind: object.Pod, Selector: r.selector, Matches: func(pod object.API) bool { return mayRun(slim.PodOf(pod)) }}
	running := slices.DeleteFunc(slices.Clone(r.pods), func(pod *slim.Pod) bool { return !mayRun(pod) })
	if len(running) > 0 || sum(sets, (*replicaSet).occupies) > 0 {
		return nil, []plan.Wait{{What: "the old pods to be gone, as the strategy is Recreate", Pods: plan.FirstNames(running)}}
	}
	return confirm, awaitStatus(sets...)
}
