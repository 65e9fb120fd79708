package deployment

import (
	"fmt"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// goal is the size that a split target gives set.
func (t target) goal(set *replicaSet) int64 {
	switch set {
	case t.set:
		return t.split.size
	case t.split.rest:
		return t.split.restSize
	default:
		return 0
	}
}

// rollToSplit moves a RollingUpdate toward a split target: one of its two ReplicaSets grows or, if neither can, sets shrink.
// Their goals follow the Deployment's replicas, so this does the scaling too.
func (r *snapshot) rollToSplit(t target) sizing {
	outdated := filter(r.all, r.sizedForOtherReplicas)
	if t.set == nil && !r.deployment.Spec.Paused {
		create := r.setToCreate()
		size := min(t.split.size, max(0, r.room(create)))
		return sizing{create: create, resizes: map[*replicaSet]resize{create: {to: size, reason: t.because(towardGoal(t.split.size))}}}
	}
	for _, set := range []*replicaSet{t.set, t.split.rest} {
		if set == nil {
			continue
		}
		if size := min(t.goal(set), r.room(set)); size > set.size {
			return sizing{resizes: map[*replicaSet]resize{set: r.resizeToward(t, set, size)}}
		}
		if set.size < t.goal(set) {
			break // Any room that is coming free is for the updated pods first.
		}
	}
	s := sizing{resizes: map[*replicaSet]resize{}, waits: awaitStatus(r.all...)}
	if len(s.waits) > 0 {
		return s
	}
	for set, size := range r.shrunkToSplit(t) {
		if size != set.size {
			s.resizes[set] = r.resizeToward(t, set, size)
		}
	}
	short := func(set *replicaSet) bool { return set.size < t.goal(set) }
	if !slices.ContainsFunc(r.all, short) || !r.deployment.Spec.Paused {
		s.restamp = outdated
	}
	if len(s.resizes) == 0 && slices.ContainsFunc(r.all, func(set *replicaSet) bool { return set.size != t.goal(set) }) {
		s.waits = []plan.Wait{r.budgetsUsedUp()}
	}
	return s
}

// shrunkToSplit returns the size of each set after it has shrunk as far toward its goal as maxUnavailable allows.
func (r *snapshot) shrunkToSplit(t target) map[*replicaSet]int64 {
	updatedAvailable := int64(0)
	if t.set != nil {
		updatedAvailable = t.set.available()
	}
	// As in any rollout, the base's unavailable replicas go no faster than new ones become available.
	removable := max(0, sum(t.others, sizeOf)+updatedAvailable-r.minAvailable())
	spare := max(0, sum(r.all, (*replicaSet).available)-r.minAvailable())
	sizes, total := map[*replicaSet]int64{}, int64(0)
	// The base gives up its replicas last.
	order := append(without(r.all, t.split.rest), t.split.rest)
	for _, set := range order {
		excess := max(0, set.size-t.goal(set))
		unavailable := min(excess, set.size-set.available())
		if set == t.split.rest {
			unavailable = min(unavailable, removable)
		}
		available := min(excess-unavailable, spare)
		spare -= available
		sizes[set] = set.size - unavailable - available
		total += sizes[set]
	}
	// After a scale-down, the pods that must stay available may leave no room within maxSurge for those that are not.
	over := max(0, total-r.replicas-r.maxSurge)
	for _, set := range order {
		cut := min(over, max(0, sizes[set]-set.available()))
		sizes[set], over = sizes[set]-cut, over-cut
	}
	// If nothing else can make room for the updated pods, the base lends them its unavailable replicas.
	nothingShrinks := !slices.ContainsFunc(order, func(set *replicaSet) bool { return sizes[set] != set.size })
	mayUpdate := t.set != nil && !r.deployment.Spec.Paused
	if rest := t.split.rest; mayUpdate && nothingShrinks {
		sizes[rest] -= max(0, min(t.split.size-t.set.size, rest.size-rest.available(), removable))
	}
	return sizes
}

func (r *snapshot) resizeToward(t target, set *replicaSet, size int64) resize {
	if r.sizedForOtherReplicas(set) {
		return r.scaledTo(set, size)
	}
	return resize{to: size, reason: t.because(towardGoal(t.goal(set)))}
}

func towardGoal(goal int64) string { return fmt.Sprintf("its size at this step is %d", goal) }

// scaleToSplit is for a paused Deployment, whose sets change only if its replicas have.
func (r *snapshot) scaleToSplit(t target) sizing {
	if !r.replicasChanged() && sum(r.all, sizeOf) >= r.replicas {
		return sizing{}
	}
	return r.rollToSplit(t)
}
