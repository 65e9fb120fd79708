package deployment

import (
	"fmt"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// roll takes one step of a RollingUpdate: the current ReplicaSet grows or, if it cannot, the old ones shrink.
func (r *rollout) roll() {
	current := r.currentOrNew()
	r.resizeWithinSurge(current)
	if current == r.current && current.wanted == current.size {
		r.shrinkOld()
	}
}

// resizeWithinSurge brings set as near to the Deployment's replicas as maxSurge allows.
func (r *rollout) resizeWithinSurge(set *replicaSet) {
	room, _ := r.room(set)
	set.wanted = min(r.replicas, max(set.size, room))
}

func (r *rollout) shrinkOld() {
	if r.awaitReports(r.all) || sum(r.old, sizeOf) == 0 {
		return
	}
	// Unavailable old replicas go first, and cost no availability. They still may not go faster than
	// new ones become available: they might recover, while the new template might never work.
	removable := max(0, sum(r.old, sizeOf)+r.current.available()-r.minAvailable())
	spare := max(0, sum(r.all, (*replicaSet).available)-r.minAvailable())
	if removable == 0 {
		r.plan.Await(plan.Wait{What: fmt.Sprintf("new pods to become available: maxSurge (%d) and maxUnavailable (%d) are used up", r.maxSurge, r.maxUnavailable)})
	}
	for _, set := range r.old {
		unavailable := min(set.size-set.available(), removable)
		set.wanted -= unavailable
		removable -= unavailable
	}
	for _, set := range r.old {
		available := min(set.wanted, spare)
		set.wanted -= available
		spare -= available
	}
}
