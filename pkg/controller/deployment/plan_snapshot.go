package deployment

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// snapshot is what was observed of one Deployment, sorted for the planner. Nothing changes it once newSnapshot
// has built it: its methods return their decisions. Counts are int64, so that no sum overflows.
type snapshot struct {
	observed
	now time.Time

	replicas, maxSurge, maxUnavailable int64

	// templateInUse is true if a ReplicaSet with replicas has the Deployment's template, byte for byte.
	templateInUse bool

	// all lists the Deployment's ReplicaSets, oldest first. old is all without current.
	all, old []*replicaSet
	// current has the Deployment's template. It is nil until it exists.
	current *replicaSet
	// stored is the state of our rollout, as read from the ReplicaSets' annotations.
	stored rollout.Stored
}

// replicaSet is an observed ReplicaSet, and size is its spec.replicas.
type replicaSet struct {
	*slim.ReplicaSet
	size int64
}

func newSnapshot(o observed, owned []*slim.ReplicaSet, now time.Time) *snapshot {
	d := o.deployment
	r := &snapshot{observed: o, now: now, stored: rollout.Load(owned), replicas: int64(ptr.Deref(d.Spec.Replicas, 1))}
	if rolling := d.Spec.Strategy.RollingUpdate; rolling != nil && !recreates(d) {
		r.maxSurge = rules.Budget(rolling.MaxSurge, r.replicas, rules.RoundUp)
		r.maxUnavailable = rules.Budget(rolling.MaxUnavailable, r.replicas, rules.RoundDown)
		if r.maxSurge == 0 && r.maxUnavailable == 0 {
			r.maxUnavailable = 1
		}
		r.maxUnavailable = min(r.maxUnavailable, r.replicas)
	}
	r.templateInUse = slices.ContainsFunc(owned, func(set *slim.ReplicaSet) bool {
		return ptr.Deref(set.Spec.Replicas, 1) > 0 && set.Spec.Template.IdenticalButForHash(r.template)
	})
	for _, rs := range slices.SortedFunc(slices.Values(owned), object.OldestFirst) {
		size := int64(ptr.Deref(rs.Spec.Replicas, 1))
		set := &replicaSet{ReplicaSet: rs, size: size}
		r.all = append(r.all, set)
		if r.current == nil && r.matchesTemplate(rs) {
			r.current = set
		} else {
			r.old = append(r.old, set)
		}
	}
	return r
}

func (r *snapshot) minAvailable() int64 { return r.replicas - r.maxUnavailable }

// room is the largest size that maxSurge allows set beside the other ReplicaSets. It is 0 while the status of
// one of those is behind its spec, since that ReplicaSet may still have the pods of an earlier, larger size.
func (r *snapshot) room(set *replicaSet) int64 {
	room := r.replicas + r.maxSurge
	for _, other := range r.all {
		if other == set {
			continue
		}
		if !other.reported() {
			return 0
		}
		room -= other.occupies()
	}
	return room
}

func (s *replicaSet) live() bool { return s.size > 0 }

// reported is true once the status describes the present spec.
func (s *replicaSet) reported() bool { return s.Status.ObservedGeneration >= s.Generation }

// A status lags behind a change of size. So occupies is the most pods that the set has or will have,
// and available counts only the available pods that it will keep.
func (s *replicaSet) occupies() int64  { return max(s.size, int64(s.Status.Replicas)) }
func (s *replicaSet) available() int64 { return min(s.size, int64(s.Status.AvailableReplicas)) }

func sum(sets []*replicaSet, of func(*replicaSet) int64) (total int64) {
	for _, set := range sets {
		total += of(set)
	}
	return total
}

func sizeOf(set *replicaSet) int64 { return set.size }

func filter(sets []*replicaSet, keep func(*replicaSet) bool) []*replicaSet {
	return slices.DeleteFunc(slices.Clone(sets), func(set *replicaSet) bool { return !keep(set) })
}

func without(sets []*replicaSet, excluded *replicaSet) []*replicaSet {
	return filter(sets, func(set *replicaSet) bool { return set != excluded })
}

// awaitStatus returns a wait for the first of sets whose status is behind its spec, or nil if there is none.
func awaitStatus(sets ...*replicaSet) []plan.Wait {
	for _, set := range sets {
		if !set.reported() {
			return []plan.Wait{{What: "the status of ReplicaSet " + set.Name}}
		}
	}
	return nil
}
