package statefulset

import (
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// planOrdered is the OrderedReady policy. It works on the lowest wanted ordinal that has no serving pod.
// If there is none it removes surplus pods, and only when those are gone does it update.
func (s *snapshot) planOrdered(cooldown rules.Cooldown) (d decision) {
	d = s.removeUnavailableGoingBack()
	for m := range s.wantedOrdinals() {
		if m.missing() {
			d.add(s.createUnlessBlocked(m.ordinal))
			return d
		}
		d.add(s.maintain(m, cooldown))
		if !s.serving(m) {
			d.add(s.replaceOrAwait(m))
			return d
		}
	}
	if len(s.surplus) > 0 {
		d.add(s.removeHighestSurplus())
	} else {
		d.add(s.planUpdate())
	}
	return d
}

func (s *snapshot) createUnlessBlocked(ordinal int64) decision {
	if wait, blocked := s.blocked(ordinal); blocked {
		return wait
	}
	return s.create(ordinal)
}

// replaceOrAwait deals with the pod that all others are waiting for. Stuck pods are replaced one at a time.
func (s *snapshot) replaceOrAwait(m member) decision {
	switch {
	case s.unavailableAndGoesBack(m):
		return decision{} // planOrdered has deleted it.
	case s.stuck(m) && !slices.ContainsFunc(s.wanted, member.Deleting):
		return s.remove(m, rules.StuckPod, "it is outdated and not ready, and blocks the update that would replace it")
	case m.Active():
		const what = "this pod to become available, since OrderedReady does nothing else until then"
		return decision{waits: []plan.Wait{{What: what, Pods: []string{m.Name}, Outdated: s.unreadyAndOutdated(m)}}}
	default:
		// The pod is terminating or has ended, and maintain has dealt with it.
		return decision{}
	}
}

// removeHighestSurplus scales down by one pod. If that pod is not serving, it normally waits until the surplus pods below it are.
func (s *snapshot) removeHighestSurplus() decision {
	highest := len(s.surplus) - 1
	// A pod that has ended never becomes available, so two of them would wait for each other for ever.
	firstDown := slices.IndexFunc(s.surplus, func(m member) bool { return !s.serving(m) && !m.Terminal() })
	switch victim := s.surplus[highest]; {
	case victim.Deleting():
		return waitFor("the highest surplus pod to finish terminating", victim.Name)
	case s.serving(victim), victim.Terminal(), s.stuck(victim), s.unavailableAndGoesBack(victim), firstDown == highest:
		return s.remove(victim, rules.ScaleDown, "it has the highest ordinal that is no longer wanted")
	default:
		return waitFor("one of these surplus pods to become available, since OrderedReady removes only the lowest that is not",
			s.surplus[firstDown].Name, victim.Name)
	}
}
