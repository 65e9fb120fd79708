package deployment

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// rollout is one Deployment while its plan is being made. Strategies only set the wanted size of
// each ReplicaSet, and writeSets turns that into writes. Counts are int64, so that no sum overflows.
type rollout struct {
	observed
	now  time.Time
	plan *plan.Plan
	// remember is the memory for the next pass.
	remember memory

	replicas, maxSurge, maxUnavailable int64

	// all holds the owned ReplicaSets, oldest first. old is all without current.
	all, old []*replicaSet
	// current holds the Deployment's template. It is nil until it exists.
	current *replicaSet
	// create is the current ReplicaSet, if it is to be created.
	create *replicaSet
	// collided is set when the name of the current ReplicaSet turns out to be taken.
	collided bool
	// marking is set while the current ReplicaSet has yet to be marked as altered by admission.
	marking bool
	// fallback is the old ReplicaSet that abort-on-failure would go back to, and aborted is set once it does.
	fallback *replicaSet
	aborted  bool
}

type replicaSet struct {
	*appsv1.ReplicaSet
	size, wanted int64
	// restamp has the replica annotations refreshed even if the size stays.
	restamp bool
	drained *plan.Search
	// marks are annotations that an old set is to get.
	marks map[string]string
}

func newRollout(o observed, owned []*appsv1.ReplicaSet, now time.Time) *rollout {
	d := o.deployment
	r := &rollout{observed: o, now: now, plan: &plan.Plan{}, replicas: int64(ptr.Deref(d.Spec.Replicas, 1))}
	if rolling := d.Spec.Strategy.RollingUpdate; rolling != nil && !recreates(d) {
		r.maxSurge = rules.Budget(rolling.MaxSurge, r.replicas, rules.RoundUp)
		r.maxUnavailable = rules.Budget(rolling.MaxUnavailable, r.replicas, rules.RoundDown)
		if r.maxSurge == 0 && r.maxUnavailable == 0 {
			r.maxUnavailable = 1
		}
		r.maxUnavailable = min(r.maxUnavailable, r.replicas)
	}
	for _, rs := range slices.SortedFunc(slices.Values(owned), object.OldestFirst) {
		size := int64(ptr.Deref(rs.Spec.Replicas, 1))
		set := &replicaSet{ReplicaSet: rs, size: size, wanted: size}
		r.all = append(r.all, set)
		if r.current == nil && r.matchesTemplate(rs) {
			r.current = set
		} else {
			r.old = append(r.old, set)
		}
	}
	return r
}

// currentOrNew returns the ReplicaSet for the Deployment's template, and plans to create it if need be.
func (r *rollout) currentOrNew() *replicaSet {
	if r.current != nil {
		return r.current
	}
	r.create = &replicaSet{ReplicaSet: r.newReplicaSet()}
	return r.create
}

func (r *rollout) minAvailable() int64 { return r.replicas - r.maxUnavailable }

// room is the size that maxSurge allows set beside the others. It is unknown while one of them
// has not reported on its present size: it may still have the pods of an earlier, larger one.
func (r *rollout) room(set *replicaSet) (room int64, known bool) {
	room = r.replicas + r.maxSurge
	for _, other := range r.all {
		if other == set {
			continue
		}
		if !other.reported() {
			return 0, false
		}
		room -= other.occupies()
	}
	return room, true
}

func (s *replicaSet) live() bool     { return s.size > 0 }
func (s *replicaSet) reported() bool { return s.Status.ObservedGeneration >= s.Generation }

// occupies and available are the cautious readings of a status, which lags a shrinking size.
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

// awaitReports says whether one of sets has yet to report on its present size, and if so records the wait.
func (r *rollout) awaitReports(sets []*replicaSet) bool {
	at := slices.IndexFunc(sets, func(set *replicaSet) bool { return !set.reported() })
	if at >= 0 {
		r.plan.Await(plan.Wait{What: "the status of ReplicaSet " + sets[at].Name})
	}
	return at >= 0
}
