package statefulset

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// From this minor version of Kubernetes, maxUnavailable is on by default.
const firstWithMaxUnavailable = 37

func (s *planner) rolls() bool {
	return s.set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType
}

func (s *planner) recreates() bool {
	return s.set.Spec.UpdateStrategy.Type == appsv1.RecreateStatefulSetStrategyType
}

// partition is the lowest ordinal that an update reaches.
func (s *planner) partition() int64 {
	if rolling := s.set.Spec.UpdateStrategy.RollingUpdate; rolling != nil && s.rolls() {
		return s.start + int64(ptr.Deref(rolling.Partition, 0))
	}
	return s.start
}

// maxUnavailable is the budget of a rolling update, or 0 if it has none and goes by order alone.
func (s *planner) maxUnavailable() int64 {
	switch rolling := s.set.Spec.UpdateStrategy.RollingUpdate; {
	case rolling != nil && rolling.MaxUnavailable != nil:
		return max(1, rules.Budget(rolling.MaxUnavailable, s.replicas(), rules.RoundDown))
	case s.revisions.ServerMinor >= firstWithMaxUnavailable:
		// The server stores this default only in a rollingUpdate block, and does not always add one.
		return 1
	default:
		return 0
	}
}

func (s *planner) outdated(m member) bool { return !m.madeFrom(s.update) }

// stuck reports whether replace-stuck-pods applies to a pod: it is not ready, and its template has been given up.
// Only OrderedReady needs it, where such a pod holds up the very update that would replace it.
func (s *planner) stuck(m member) bool {
	if !s.replacesStuck || !s.rolls() || !m.Active() || m.Ready || !s.outdated(m) || m.ordinal < s.partition() {
		return false
	}
	// While the update itself is failing, a pod of the last finished rollout has the better chance.
	failing := func(other member) bool { return !s.outdated(other) && !s.serving(other) }
	return !m.madeFrom(s.current) || !slices.ContainsFunc(s.wanted, failing)
}

// updatePods deletes outdated pods as the strategy allows. Filling their ordinals again completes the update.
func (s *planner) updatePods() {
	var due []member
	for _, m := range slices.Backward(s.wanted) {
		if m.ordinal >= s.partition() && s.outdated(m) && !m.Deleting() {
			due = append(due, m)
		}
	}
	switch strategy := s.set.Spec.UpdateStrategy; {
	case len(due) == 0:
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		s.await("someone to delete the outdated pods, as the strategy is OnDelete", due...)
	case !s.rolls():
		s.notice(plan.Warning("UnknownStrategy", "The update strategy %q is not known, so no pod is updated", strategy.Type))
	case int64(len(s.wanted)) < s.replicas():
		// Whatever keeps that pod from being created may do the same to any that we delete.
		s.awaitNames("missing pods to be created before the update goes on", s.firstPods(member.missing)...)
	case s.maxUnavailable() == 0:
		s.rollOne(due[0])
	default:
		s.rollMany(due, s.maxUnavailable())
	}
}

// rollOne replaces the highest outdated pod, once every ordinal above it is served.
func (s *planner) rollOne(next member) {
	for _, m := range slices.Backward(s.wanted) {
		if m == next {
			s.remove(m)
			return
		}
		if !s.serving(m) {
			s.awaitNames("this pod to become available before the next one is updated", m.Name)
			return
		}
	}
}

// rollMany replaces the pods that are due while fewer than maxUnavailable ordinals are not served.
// One that is not serving anyway costs nothing.
func (s *planner) rollMany(due []member, maxUnavailable int64) {
	room := maxUnavailable - (s.replicas() - int64(count(s.wanted, s.serving)))
	held := false
	for _, m := range due {
		switch {
		case !s.serving(m):
			s.remove(m)
		case room > 0:
			s.remove(m)
			room--
		default:
			held = true
		}
	}
	if down := s.firstPods(func(m member) bool { return !s.serving(m) }); held && len(down) > 0 {
		s.awaitNames(fmt.Sprintf("unavailable pods, which use up maxUnavailable (%d)", maxUnavailable), down...)
	}
}

// firstPods names the pods of the first few slots that pass test.
func (s *planner) firstPods(test func(member) bool) (names []string) {
	for slot := range s.slots() {
		if test(slot) {
			if names = append(names, s.podName(slot.ordinal)); len(names) == plan.MaxNames {
				break
			}
		}
	}
	return names
}

// removeOutdated is the first half of Recreate. It reports whether an outdated pod is left, which holds up all else.
func (s *planner) removeOutdated() (left bool) {
	for _, m := range s.members {
		if s.outdated(m) {
			left = true
			s.remove(m)
			s.await("the pods of earlier revisions to go, as the strategy is Recreate", m)
		}
	}
	return left
}
