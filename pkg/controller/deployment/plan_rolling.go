package deployment

import (
	"fmt"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// roll advances a RollingUpdate: the target's set grows or, if it cannot, the other ReplicaSets shrink.
func (r *snapshot) roll(t target) sizing {
	set, create := t.set, (*replicaSet)(nil)
	if set == nil {
		create = r.setToCreate()
		set = create
	}
	size := r.sizeWithinSurge(set)
	if create == nil && size == set.size {
		return r.shrinkOthers(t)
	}
	change := resize{to: size, reason: t.because("it takes the room that maxSurge leaves")}
	if size < set.size {
		change = r.scaledTo(set, size)
	}
	return sizing{resizes: map[*replicaSet]resize{set: change}, create: create}
}

// shrinkOthers takes as many replicas from the other ReplicaSets as maxUnavailable allows, oldest set first.
func (r *snapshot) shrinkOthers(t target) sizing {
	s := sizing{resizes: map[*replicaSet]resize{}, waits: awaitStatus(r.all...)}
	if t.set == r.current && r.keepsItsPods() {
		s.waits = awaitStatus(t.others...)
	}
	if len(s.waits) > 0 || sum(t.others, sizeOf) == 0 {
		return s
	}
	// Unavailable old replicas go first, and cost no availability. They still may not go faster than
	// new ones become available: they might recover, while the new template might never work.
	removable := max(0, sum(t.others, sizeOf)+t.set.available()-r.minAvailable())
	spare := max(0, sum(r.all, (*replicaSet).available)-r.minAvailable())
	if removable == 0 {
		s.waits = []plan.Wait{r.budgetsUsedUp()}
	}
	for _, set := range t.others {
		unavailable := min(set.size-set.available(), removable)
		if t.code == rules.Abort && set == r.current {
			unavailable = set.size - set.available() // Nobody waits for the pods of an aborted revision to recover.
		}
		available := min(set.size-unavailable, spare)
		removable, spare = max(0, removable-unavailable), spare-available
		detail := fmt.Sprintf("maxUnavailable lets %d unavailable and %d available replicas make way for %s", unavailable, available, t.set.Name)
		s.resizes[set] = resize{to: set.size - unavailable - available, reason: t.because(detail)}
	}
	return s
}

func (r *snapshot) budgetsUsedUp() plan.Wait {
	return plan.Wait{What: fmt.Sprintf("new pods to become available: maxSurge (%d) and maxUnavailable (%d) are used up", r.maxSurge, r.maxUnavailable)}
}
