package statefulset

import (
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// planParallel is the Parallel policy, under which no pod waits for another to be created or removed.
func (s *snapshot) planParallel(cooldown rules.Cooldown) (d decision) {
	for _, m := range slices.Backward(s.surplus) {
		d.add(s.remove(m, rules.ScaleDown, "its ordinal is no longer wanted"))
	}
	for _, m := range s.wanted {
		d.add(s.maintain(m, cooldown))
	}
	d.add(s.createAllMissing())
	d.add(s.planUpdate())
	return d
}

// createAllMissing works on as many missing pods as one pass should. Those that another
// object blocks do not count towards that limit, so that they cannot starve the rest.
func (s *snapshot) createAllMissing() (d decision) {
	started, most := 0, s.feedback.MaxCreates()
	for m := range s.wantedOrdinals() {
		if !m.missing() {
			continue
		}
		if wait, blocked := s.blocked(m.ordinal); blocked {
			d.add(wait)
			continue
		}
		d.add(s.create(m.ordinal))
		started++
		if started == most {
			break
		}
	}
	return d
}
