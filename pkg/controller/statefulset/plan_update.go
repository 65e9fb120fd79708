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

func (s *snapshot) rolls() bool {
	return s.set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType
}

func (s *snapshot) recreates() bool {
	return s.set.Spec.UpdateStrategy.Type == appsv1.RecreateStatefulSetStrategyType
}

// partition is the lowest ordinal that an update reaches.
func (s *snapshot) partition() int64 {
	if rolling := s.set.Spec.UpdateStrategy.RollingUpdate; rolling != nil && s.rolls() {
		return s.start + int64(ptr.Deref(rolling.Partition, 0))
	}
	return s.start
}

// rollsOrdinal reports whether a rolling update reaches the ordinal.
func (s *snapshot) rollsOrdinal(ordinal int64) bool { return s.rolls() && ordinal >= s.partition() }

// maxUnavailable is the budget of a rolling update, or 0 if it has none and replaces one pod after another.
func (s *snapshot) maxUnavailable() int64 {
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

// stuck reports whether replace-stuck-pods applies to a pod: it is not ready, and its template is outdated.
// Under OrderedReady, such a pod blocks the very update that would replace it.
func (s *snapshot) stuck(m member) bool {
	if !s.replacesStuck || !s.unreadyAndOutdated(m) {
		return false
	}
	// While the update itself is failing, a pod of the last finished rollout is more likely to recover than its replacement.
	return !m.madeFrom(s.currentRevision) || !s.updateIsFailing
}

// unreadyAndOutdated reports whether an active pod is not ready, and a rolling update would replace it.
func (s *snapshot) unreadyAndOutdated(m member) bool {
	return s.rollsOrdinal(m.ordinal) && m.Active() && !m.Ready && s.outdated(m)
}

// planUpdate deletes outdated pods as the strategy allows. Filling their ordinals again completes the update.
func (s *snapshot) planUpdate() decision {
	var due []member
	for _, m := range slices.Backward(s.wanted) {
		if m.ordinal >= s.partition() && s.outdated(m) && !m.Deleting() {
			due = append(due, m)
		}
	}
	mayReplaceStuck := s.target.ReplacesUnavailable && !s.updateIsFailing && !slices.ContainsFunc(s.wanted, member.Deleting)
	switch strategy := s.set.Spec.UpdateStrategy; {
	case len(due) == 0:
		return decision{}
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		return waitFor("someone to delete the outdated pods, as the strategy is OnDelete", plan.FirstNames(due)...)
	case !s.rolls():
		return decision{notices: []plan.Event{plan.Warning("UnknownStrategy", "The update strategy %q is not known, so no pod is updated", strategy.Type).As(plan.Blocking)}}
	case slices.ContainsFunc(due, s.unavailableAndGoesBack):
		return s.removeUnavailableGoingBack()
	case int64(len(s.wanted)) < s.replicas():
		// Whatever keeps the missing pod from being created may do the same to the replacement of any that we delete.
		return waitFor("missing pods to be created before the update goes on", s.firstPodNames(member.missing)...)
	case mayReplaceStuck && slices.ContainsFunc(due, s.stuck):
		return s.remove(due[slices.IndexFunc(due, s.stuck)], rules.StuckPod, "it is outdated, and not ready anyway")
	case s.maxUnavailable() == 0 && !slices.ContainsFunc(due, s.goesBack):
		return s.rollOne(due[0])
	default:
		// Pods that go back need not have the highest ordinals, so rollOne, which checks only the pods above, is not enough for them.
		return s.rollWithinBudget(due, max(1, s.maxUnavailable()))
	}
}

func (s *snapshot) unavailableAndGoesBack(m member) bool {
	return s.target.ReplacesUnavailable && s.rollsOrdinal(m.ordinal) && s.goesBack(m) && m.Active() && !s.serving(m)
}

// removeUnavailableGoingBack acts whatever else the set is waiting for, since the pods that it deletes may be the cause of that wait.
func (s *snapshot) removeUnavailableGoingBack() (d decision) {
	for _, m := range slices.Backward(s.wanted) {
		if s.unavailableAndGoesBack(m) {
			d.add(s.remove(m, s.replacementReason(), "it is to go back to an earlier revision, and is not available anyway"))
		}
	}
	return d
}

// rollOne replaces next, the highest outdated pod, once every pod above it is serving.
func (s *snapshot) rollOne(next member) decision {
	for _, m := range slices.Backward(s.wanted) {
		if m.ordinal > next.ordinal && !s.serving(m) {
			return waitFor("this pod to become available before the next one is updated", m.Name)
		}
	}
	return s.remove(next, s.replacementReason(), "it is the outdated pod with the highest ordinal")
}

// rollWithinBudget replaces the pods that are due, highest first, while fewer than maxUnavailable ordinals lack a serving pod.
// Replacing a pod that is not serving anyway takes nothing from the budget.
func (s *snapshot) rollWithinBudget(due []member, maxUnavailable int64) (d decision) {
	room := maxUnavailable - (s.replicas() - int64(count(s.wanted, s.serving)))
	overBudget := false
	for _, m := range due {
		switch {
		case !s.serving(m):
			d.add(s.remove(m, s.replacementReason(), "it is outdated, and not available anyway"))
		case room > 0:
			d.add(s.remove(m, s.replacementReason(), "it is among the highest outdated pods that maxUnavailable has room for"))
			room--
		default:
			overBudget = true
		}
	}
	down := s.firstPodNames(func(m member) bool { return !s.serving(m) })
	if overBudget && len(down) > 0 {
		d.add(waitFor(fmt.Sprintf("unavailable pods, which use up maxUnavailable (%d)", maxUnavailable), down...))
	}
	return d
}
