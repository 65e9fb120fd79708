package rollout

import (
	"cmp"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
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

// withDueAbort returns the record of the outgoing rollout, after any abort that was due when the template changed, as in a pause.
// Otherwise the rejected revision could become the base, or be rolled out by a restart.
// Only a command or a recorded failure counts. The pods are not judged anew, since the spec that they ran under is gone.
func (m *machine) withDueAbort(r record) (record, []plan.Event) {
	if !r.underWay() && r.Phase != failed {
		return r, nil
	}
	before := m.outgoing(r).withBase(r.Base)
	switch {
	case before.abortIsGiven(r):
		r = before.abortedByCommand(r)
	case !before.abortsOnFailure(r):
		return r, nil
	case r.Phase == failed:
		r = before.toAborted(r)
	case r.Crash != "" && before.failsByCrash(r):
		r = before.toAborted(before.failing(crashed, before.whyCrashed)(r))
	case before.checkHasFailed(r):
		r = before.toAborted(before.failing(checkFailed, whyCheckFailed)(r))
	default:
		return r, nil
	}
	// RolloutAborted would be taken for the end of the rollout that is beginning.
	event := plan.Warning("EarlierRolloutAborted", "%s %s, so it does not become the last good revision%s",
		before.subject(), before.failureClause(r), bracketed(r.Failure.Cause))
	return before.observeAbort(r), []plan.Event{event}
}
