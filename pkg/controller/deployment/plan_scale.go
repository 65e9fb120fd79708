package deployment

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// replicasChanged reports whether some live ReplicaSet was sized for another number of replicas.
func (r *snapshot) replicasChanged() bool {
	return slices.ContainsFunc(r.all, r.sizedForOtherReplicas)
}

func (r *snapshot) sizedForOtherReplicas(set *replicaSet) bool {
	desired, readable := parseNumber(set.Annotations[desiredReplicasKey])
	return set.live() && readable && desired != r.replicas
}

// scale follows a change of replicas without advancing the rollout. It restamps even a set that has the right size
// already, or replicasChanged would stay true. A set that is waiting to grow is not restamped, so that a later pass scales it.
func (r *snapshot) scale(t target) sizing {
	live, outdated := filter(r.all, (*replicaSet).live), filter(r.all, r.sizedForOtherReplicas)
	alreadyScaled := len(outdated) == 0 && sum(live, sizeOf) >= r.replicas
	switch {
	case t.split != nil:
		return r.scaleToSplit(t)
	case len(r.all) == 0:
		return sizing{}
	case len(live) == 1:
		return r.scaleAlone(t, live[0], outdated)
	case len(live) == 0:
		return r.scaleAlone(t, r.firstToGrow(t), outdated)
	case t.set != nil && r.hasAllReplicas(t.set):
		if waits := awaitStatus(t.set); len(waits) > 0 {
			return sizing{restamp: outdated, waits: waits}
		}
		return sizing{restamp: outdated, resizes: emptying(t.others, t.because("all replicas are available in "+t.set.Name))}
	case t.ourRollout && alreadyScaled:
		return sizing{} // Stock hands out the unused surge at a pause, which would update a further pod.
	case !recreates(r.deployment):
		return r.scaleInProportion(t, live, outdated)
	case r.deployment.Spec.Paused:
		// Recreate has no rule for sharing replicas. Tools such as Kruise Rollouts park a Deployment
		// like this to size its sets themselves, and the unchanged annotations tell them that the scaling is still to do.
		return sizing{}
	default:
		return sizing{restamp: outdated}
	}
}

func (r *snapshot) hasAllReplicas(set *replicaSet) bool {
	return set.size == r.replicas && set.available() == r.replicas && !r.sizedForOtherReplicas(set)
}

// firstToGrow is the set that gets the replicas when all are empty: the target's, or else the newest that is not given up.
func (r *snapshot) firstToGrow(t target) *replicaSet {
	for _, set := range slices.Backward(r.all) {
		if t.set == nil && !slices.Contains(t.givenUp, set) {
			return set
		}
	}
	return cmp.Or(t.set, r.all[len(r.all)-1])
}

// scaledTo returns a resize whose reason is the Deployment's number of replicas.
func (r *snapshot) scaledTo(set *replicaSet, size int64) resize {
	code := rules.ScaleUp
	if size < set.size {
		code = rules.ScaleDown
	}
	return resize{to: size, reason: plan.Reason{Code: code, Detail: fmt.Sprintf("the Deployment wants %d replicas", r.replicas)}}
}

// givenUp reports whether more pods of set would be made only to be deleted. Under RollingUpdate an old set
// that serves is not given up: if the new template never works, only its pods can meet the new demand.
func (r *snapshot) givenUp(t target, set *replicaSet) bool {
	replacing := !r.deployment.Spec.Paused && (recreates(r.deployment) || set.available() == 0)
	return set != t.set && (slices.Contains(t.givenUp, set) || replacing)
}

// scaleAlone gives the whole change to set, as no other has replicas.
func (r *snapshot) scaleAlone(t target, set *replicaSet, outdated []*replicaSet) sizing {
	change := r.scaledTo(set, r.sizeWithinSurge(set))
	pausedRollingUpdate := r.deployment.Spec.Paused && !recreates(r.deployment)
	var waits []plan.Wait
	switch {
	case r.replicas <= set.size:
		// A set that does not grow need not wait for the others.
	case r.givenUp(t, set) && pausedRollingUpdate && t.set != nil:
		// No strategy runs during a pause, so the new replicas are handed to the target here.
		size := min(r.replicas-set.size, r.sizeWithinSurge(t.set))
		return sizing{resizes: map[*replicaSet]resize{t.set: r.scaledTo(t.set, size)}, restamp: outdated, waits: awaitStatus(without(r.all, t.set)...)}
	case r.givenUp(t, set):
		return sizing{restamp: outdated}
	case recreates(r.deployment) && !set.live():
		change.ifNone, waits = r.drain(without(r.all, set))
	default:
		waits = awaitStatus(without(r.all, set)...)
	}
	if len(waits) > 0 {
		return sizing{waits: waits}
	}
	return sizing{resizes: map[*replicaSet]resize{set: change}, restamp: outdated}
}

// scaleInProportion shares the change among the live ReplicaSets by size, so that a half-done rollout stays half done.
// Among sets of one size, the newer grows first and the older shrinks first.
func (r *snapshot) scaleInProportion(t target, live, outdated []*replicaSet) sizing {
	allowed := r.replicas + r.maxSurge
	if r.replicas == 0 {
		allowed = 0
	}
	if change := allowed - sum(live, sizeOf); change <= 0 {
		return sizing{resizes: r.share(live, change, allowed), restamp: live}
	}
	if waits := awaitStatus(r.all...); len(waits) > 0 {
		return sizing{waits: waits}
	}
	growing := filter(live, func(set *replicaSet) bool { return !r.givenUp(t, set) })
	slices.Reverse(growing)
	resizes := r.share(growing, max(0, allowed-sum(r.all, (*replicaSet).occupies)), allowed)
	if len(growing) < len(live) {
		// The shares of the sets that are given up must not take another beyond the Deployment's replicas.
		for set, change := range resizes {
			resizes[set] = r.scaledTo(set, min(change.to, max(set.size, r.replicas)))
		}
	}
	return sizing{resizes: resizes, restamp: slices.Concat(outdated, growing)}
}

// share spreads change over sets, largest first. allowed is the total that all ReplicaSets may reach.
func (r *snapshot) share(sets []*replicaSet, change, allowed int64) map[*replicaSet]resize {
	sets = slices.SortedStableFunc(slices.Values(sets), func(a, b *replicaSet) int { return cmp.Compare(b.size, a.size) })
	sizes := make([]int64, len(sets))
	for i, set := range sets {
		// A share never runs against the change: growing one set while the total must fall would break maxSurge.
		share := min(max(r.proportionalSize(set, allowed)-set.size, min(change, 0)), max(change, 0))
		sizes[i] = set.size + share
		change -= share
	}
	// What rounding has left over goes to the largest set that can take it.
	resizes := map[*replicaSet]resize{}
	for i, set := range sets {
		rest := max(change, -sizes[i])
		resizes[set] = r.scaledTo(set, sizes[i]+rest)
		change -= rest
	}
	return resizes
}

// proportionalSize is the size at which set has the same share of allowed as it had of the total that it was last sized for.
func (r *snapshot) proportionalSize(set *replicaSet, allowed int64) int64 {
	allowedBefore, _ := parseNumber(set.Annotations[maxReplicasKey])
	if allowedBefore = cmp.Or(allowedBefore, int64(r.deployment.Status.Replicas)); allowedBefore == 0 {
		return set.size
	}
	return int64(math.Round(min(float64(set.size)*float64(allowed)/float64(allowedBefore), math.MaxInt32)))
}
