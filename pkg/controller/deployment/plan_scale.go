package deployment

import (
	"cmp"
	"math"
	"slices"
)

// replicasChanged reports whether some live ReplicaSet was sized for another number of replicas.
func (r *rollout) replicasChanged() bool {
	return slices.ContainsFunc(r.all, r.sizedForOther)
}

func (r *rollout) sizedForOther(set *replicaSet) bool {
	desired, readable := number(set.Annotations[desiredReplicasKey])
	return set.live() && readable && desired != r.replicas
}

// scale follows a change of replicas without advancing the rollout.
func (r *rollout) scale() {
	// Even a set that has the right size already must be stamped, or scaling would never end.
	for _, set := range r.all {
		set.restamp = r.sizedForOther(set)
	}
	switch live := filter(r.all, (*replicaSet).live); {
	case len(r.all) == 0:
	case len(live) == 1:
		r.scaleAlone(live[0])
	case len(live) == 0:
		r.scaleAlone(cmp.Or(r.current, r.all[len(r.all)-1]))
	case r.current != nil && r.current.size == r.replicas && r.current.available() == r.replicas && !r.current.restamp:
		if !r.awaitReports([]*replicaSet{r.current}) {
			for _, set := range r.old {
				set.wanted = 0
			}
		}
	case !recreates(r.deployment):
		r.scaleInProportion(live)
	case r.deployment.Spec.Paused:
		// Recreate has no rule for sharing replicas. Tools such as Kruise Rollouts park a Deployment
		// like this to size its sets themselves, and read in the annotations that this is still to do.
		for _, set := range live {
			set.restamp = false
		}
	}
}

// givenUp reports whether more pods of set would be made only to be deleted. Under RollingUpdate an old set
// that serves is not given up: if the new template never works, only its pods can meet the new demand.
func (r *rollout) givenUp(set *replicaSet) bool {
	replacing := !r.deployment.Spec.Paused && (recreates(r.deployment) || set.available() == 0)
	return set != r.current && (r.aborted || replacing)
}

func (r *rollout) scaleAlone(set *replicaSet) {
	others := filter(r.all, func(other *replicaSet) bool { return other != set })
	free := true
	switch {
	case r.replicas <= set.size:
	case r.givenUp(set):
		return
	case recreates(r.deployment) && !set.live():
		set.drained, free = r.drained(others)
	default:
		free = !r.awaitReports(others)
	}
	if set.restamp = set.restamp && free; free {
		r.resizeWithinSurge(set)
	}
}

// scaleInProportion shares the change among the live ReplicaSets by size, so that a half-done rollout stays half done.
func (r *rollout) scaleInProportion(live []*replicaSet) {
	allowed := r.replicas + r.maxSurge
	if r.replicas == 0 {
		allowed = 0
	}
	change := allowed - sum(live, sizeOf)
	if change > 0 {
		if r.awaitReports(r.all) {
			for _, set := range live {
				set.restamp = false
			}
			return
		}
		change = max(0, allowed-sum(r.all, (*replicaSet).occupies))
		slices.Reverse(live) // Among equals the newer grows first, and the older shrinks first.
		if slices.ContainsFunc(live, r.givenUp) {
			r.growAllButGivenUp(live, change)
			return
		}
	}
	r.share(live, change, allowed)
}

// growAllButGivenUp lets the other sets have the whole change, but no one of them more than the Deployment's replicas.
func (r *rollout) growAllButGivenUp(live []*replicaSet, change int64) {
	growing := slices.DeleteFunc(live, r.givenUp)
	r.share(growing, change, r.replicas+r.maxSurge)
	for _, set := range growing {
		set.wanted = min(set.wanted, max(set.size, r.replicas))
	}
}

// share spreads change over the live sets, where allowed is the total that all sets may reach.
func (r *rollout) share(live []*replicaSet, change, allowed int64) {
	slices.SortStableFunc(live, func(a, b *replicaSet) int { return cmp.Compare(b.size, a.size) })
	for _, set := range live {
		// A share never runs against the change: growing one set while the total must fall would break maxSurge.
		share := min(max(r.proportionalSize(set, allowed)-set.size, min(change, 0)), max(change, 0))
		set.wanted, set.restamp = set.size+share, true
		change -= share
	}
	for _, set := range live {
		rest := max(change, -set.wanted)
		set.wanted += rest
		change -= rest
	}
}

func (r *rollout) proportionalSize(set *replicaSet, allowed int64) int64 {
	allowedBefore, _ := number(set.Annotations[maxReplicasKey])
	if allowedBefore = cmp.Or(allowedBefore, int64(r.deployment.Status.Replicas)); allowedBefore == 0 {
		return set.size
	}
	return int64(math.Round(min(float64(set.size)*float64(allowed)/float64(allowedBefore), math.MaxInt32)))
}
