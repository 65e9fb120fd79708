package rollout

import (
	"cmp"
	"slices"
)

// outgoing returns the machine for the recorded rollout, after the template has changed.
func (m *machine) outgoing(last record) *machine {
	before := *m
	before.settings = m.under(last.Terms)
	before.Current = *cmp.Or(m.old(last.Revision), new(Gone(last.Revision, nil)))
	before.Current.Number = last.Number
	before.Old = slices.DeleteFunc(slices.Clone(m.Old), func(old Revision) bool { return old.is(last.Revision) })
	if incoming := m.Current; incoming.Exists {
		if incoming.Untried {
			incoming.Number = 0 // The revision gets its new number once its rollout begins.
		}
		before.Old = append(before.Old, incoming)
	}
	return &before
}

// beforePause returns the machine for the recorded rollout, if the template has changed during a pause, and else nil.
// No rollout begins until the workload is resumed, so the one before still decides the pods.
func (m *machine) beforePause(last *record) *machine {
	if !m.Paused || last == nil || m.Current.is(last.Revision) || !m.follows(last) {
		return nil
	}
	if before := m.outgoing(*last); !before.isOutOfDate(*last) {
		return before
	}
	return nil
}

// withDueAbort returns the record of the outgoing rollout, after any abort that a pause or the lack of a manager has held up.
// Otherwise the rejected revision could become the base, or be rolled out by a restart.
func (m *machine) withDueAbort(last record) record {
	if !last.underWay() && last.Phase != failed {
		return last
	}
	before := m.outgoing(last).withBase(last.Base)
	next, _ := before.takeDue(last, func(t transition) bool { return t.evenIfOutgoing })
	if next.Phase != aborted {
		return last
	}
	return next
}
