package deployment

import (
	"maps"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// target is what a strategy moves toward: one ReplicaSet with all the replicas and the others empty, unless split is set.
type target struct {
	// set is the ReplicaSet to fill. It is nil if that is the one for the Deployment's template, and does not exist yet.
	set    *replicaSet
	others []*replicaSet
	split  *split
	// givenUp are those of the others that may not grow, even when the Deployment is scaled up.
	givenUp []*replicaSet
	// ourRollout is true during a rollout of ours.
	ourRollout bool
	// code is the reason for the resizes that move toward the target.
	code plan.ReasonCode
}

// split divides the replicas between two ReplicaSets: size for the target's set, and restSize for rest.
type split struct {
	size, restSize int64
	rest           *replicaSet
}

func (t target) because(detail string) plan.Reason { return plan.Reason{Code: t.code, Detail: detail} }

// sizing is what a strategy returns. The zero value leaves every ReplicaSet as it is.
type sizing struct {
	// resizes has no entry for a set that is left alone.
	resizes map[*replicaSet]resize
	// create is the ReplicaSet to create, if any. Its size is in resizes.
	create *replicaSet
	// restamp lists the sets whose replica annotations are to be refreshed even if their size stays.
	restamp []*replicaSet
	waits   []plan.Wait
}

// resize is the size that one ReplicaSet should have.
type resize struct {
	to     int64
	reason plan.Reason
	// ifNone, if set, lets the ReplicaSet grow only once the server confirms that this search finds no pod.
	ifNone *plan.Search
}

func (s sizing) wanted(set *replicaSet) int64 {
	if change, found := s.resizes[set]; found {
		return change.to
	}
	return set.size
}

// emptying returns the resizes that take all replicas from sets.
func emptying(sets []*replicaSet, reason plan.Reason) map[*replicaSet]resize {
	resizes := map[*replicaSet]resize{}
	for _, set := range sets {
		resizes[set] = resize{to: 0, reason: reason}
	}
	return resizes
}

// sizeWithinSurge is as near to the Deployment's replicas as maxSurge lets set come.
func (r *snapshot) sizeWithinSurge(set *replicaSet) int64 {
	return min(r.replicas, max(set.size, r.room(set)))
}

// leavingRoomForUnknownCreate returns s without its growth while the create of an earlier template's ReplicaSet
// has an unknown outcome. That set may still be stored, at the size that it was sent with.
func (r *snapshot) leavingRoomForUnknownCreate(s sizing) sizing {
	creating := ""
	if s.create != nil {
		creating = s.create.Name
	}
	unknown := r.feedback.MayLandBeside(object.ReplicaSet, creating)
	if unknown == "" {
		return s
	}
	shrinking := maps.Clone(s.resizes)
	maps.DeleteFunc(shrinking, func(set *replicaSet, change resize) bool { return change.to >= set.size })
	wait := plan.Wait{What: "the outcome of the create of ReplicaSet " + unknown}
	return sizing{resizes: shrinking, restamp: s.restamp, waits: append(slices.Clone(s.waits), wait)}
}
