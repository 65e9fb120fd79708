package rollout

import (
	"cmp"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// transition takes a record from one of some phases to another, when it is due.
type transition struct {
	from []phase
	due  func(record) bool
	// take returns the record in its new phase.
	take func(record) record
	// event, if set, tells of the change from one record to the other.
	event func(before, after record) plan.Event
	// evenIfPaused is true for a transition that only takes note of something. A pause holds up all the others.
	evenIfPaused bool
}

// transitions is the whole machine. The first one that is due is taken.
//
//	Filling(step) -> Waiting(step) -> Filling(step+1) ... -> Complete
//	Filling, Waiting -> Failed -> Aborted
//	Failed, Aborted -retry-> Filling
//	Returning -> Complete
//
// Besides, an edit of the steps leads to Filling, as does the recovery of a rollout without steps, and any phase is
// Complete once somebody else has updated all pods.
func (m *machine) transitions() []transition {
	from := func(phases ...phase) []phase { return phases }
	return []transition{
		// To Complete, if somebody else has finished the rollout.
		{from: from(filling, waiting, failed, aborted), due: m.finishedByOthers, take: m.toComplete, evenIfPaused: true},

		// To Aborted.
		{from: from(filling, waiting, failed), due: m.abortIsGiven, take: m.abortedByCommand},
		{from: from(failed), due: m.abortsOnFailure, take: m.toAborted},

		// To Filling, as the user has asked for something else.
		{from: from(failed, aborted), due: m.retryIsGiven, take: m.retried, event: retriedEvent},
		{from: from(filling, waiting), due: m.edited, take: m.placedAnew, evenIfPaused: true},
		{from: from(failed), due: m.stepsCameOrWent, take: m.placedAnew},

		// To Failed.
		{from: from(filling, waiting), due: m.hasCrashed, take: m.failing(crashed, m.whyCrashed)},
		{from: from(waiting), due: m.isUnsteady, take: m.failing(unsteady, whyUnsteady)},
		{from: from(waiting), due: m.checkHasFailed, take: m.failing(checkFailed, whyCheckFailed)},
		{from: from(filling, waiting), due: m.isOverdue, take: m.failing(timedOut, m.whyUnavailable)},

		// Onward.
		{from: from(filling, waiting), due: m.promoteIsGiven, take: m.promoted, event: m.promotedEvent},
		{from: from(filling, waiting), due: m.waitIsSkipped, take: m.atNextStep, event: m.passedEvent},
		{from: from(filling), due: m.stepIsFull, take: m.toWaiting, evenIfPaused: true},
		{from: from(waiting), due: m.waitIsOver, take: m.atNextStep, event: m.passedEvent},
		{from: from(failed), due: m.hasRecovered, take: m.placedAnew},
		{from: from(filling, waiting, returning), due: m.isDone, take: m.toComplete, evenIfPaused: true},
	}
}

// advance takes transitions until none is due. It returns the record after them, and their events.
func (m *machine) advance(r record) (next record, events []plan.Event) {
	transitions := m.transitions()
	// No step needs more than three transitions. The bound keeps a forged record from looping for ever.
	for range 3 * (mostSteps + 3) {
		at := slices.IndexFunc(transitions, func(t transition) bool {
			return slices.Contains(t.from, r.Phase) && (t.evenIfPaused || !m.Paused) && t.due(r)
		})
		if at < 0 {
			break
		}
		before := r
		r = m.observe(transitions[at].take(r))
		if event := transitions[at].event; event != nil {
			events = append(events, event(before, r))
		}
	}
	if r.Phase != complete {
		r.Unchecked = m.isUnchecked(r)
	}
	return m.withOrdinals(r), events
}

// finishedByOthers reports whether all pods are updated although this rollout was never allowed that many.
// Stock does that while it has the cluster. The mere loss of the old pods, or a scale-down, does not look like it.
func (m *machine) finishedByOthers(r record) bool {
	// A ReplicaSet that an abort has just emptied still has its pods, so its size must agree with them.
	allUpdated := !m.hasOldPods() && min(m.Current.Size, count(m.Current.Pods, Pod.Active)) >= m.Wanted
	return allUpdated && m.Wanted > r.Position.Granted && slices.ContainsFunc(m.Current.Pods, m.available)
}

// isDone reports whether all pods are updated and available. Without pods nothing is proven, so a base stays until they come.
func (m *machine) isDone(r record) bool {
	// A crash during a pause fails the rollout only once it is resumed, so it must not complete before then.
	mayComplete := r.Phase == returning || (m.isPastSteps(r) && !m.hasCrashed(r))
	return mayComplete && m.isFull(r) && (m.Wanted > 0 || r.Base == "")
}

func (m *machine) toComplete(r record) record {
	return record{
		Phase: complete, Revision: r.Revision, Number: r.Number, Attempt: r.Attempt, Sequence: r.Sequence,
		Base: r.Base, Completed: withCompleted(r.Completed, r.Revision),
	}
}

// failing returns the transition to Failed for one reason.
func (m *machine) failing(reason failureReason, cause func(record) string) func(record) record {
	return func(r record) record {
		r.Failure, r.Crash = failure{Reason: reason, Cause: cause(r)}, ""
		if reason != checkFailed {
			r.Check = stepCheck{}
		}
		allowed, _ := m.size(r)
		r.Position.Kept = min(m.updated(r), allowed)
		r.Phase, r.Wait, r.Blocked, r.Commands = failed, wait{}, "", m.withoutEarlyRetry(r)
		r.Clock = clock{High: max(r.Clock.High, count(m.Current.Pods, m.available))}
		return r
	}
}

// hasRecovered reports whether a failed rollout without steps has made progress, which ends the failure as it does under stock.
func (m *machine) hasRecovered(r record) bool {
	progressed := count(m.Current.Pods, m.available) > r.Clock.High
	return r.Position.Steps == "" && (progressed || (m.Wanted > 0 && m.isFull(r)))
}

// stepsCameOrWent reports whether the steps annotation was added or removed. A mere edit does not end a failure.
func (m *machine) stepsCameOrWent(r record) bool { return m.takesSteps(r) != (r.Position.Steps != "") }

func (m *machine) abortsOnFailure(record) bool {
	return m.abortOnFailure && m.base.usable() && m.replacesPods()
}

func (m *machine) abortedByCommand(r record) record {
	cause := r.Failure.Cause
	if r.Phase != failed {
		r = m.failing(commanded, m.whyUnavailable)(r)
	}
	r.Failure = failure{Reason: commanded, Cause: cmp.Or(cause, r.Failure.Cause)}
	return m.toAborted(r)
}

func (m *machine) toAborted(r record) record {
	// If no pod has started, the cluster may be at fault. Such an abort must lose nothing, so each ordinal gets the revision that it had.
	neverStarted := !r.Served && !slices.ContainsFunc(m.Current.Pods, func(pod Pod) bool { return pod.Started })
	if r.Ordinals.Updated = ""; !neverStarted {
		r.Ordinals.Superseded = nil
	}
	r.Phase, r.Proven, r.Clock, r.Served = aborted, proven{}, clock{}, false
	r.Position.Kept, r.Position.Open = 0, false
	return r
}

// retried begins another attempt at the first step. The crashes of the one before do not count against it.
func (m *machine) retried(r record) record {
	kept := m.updated(r)
	if r.Phase == aborted {
		kept = 0
	}
	r.Attempt++
	r.Commands, r.Proven, r.Position.Steps = m.leftOver(r), proven{}, ""
	return m.placed(r, 1, kept)
}

func (m *machine) promoted(r record) record {
	r.Commands.Promoted = m.promote.value
	if m.promote.step == allSteps {
		r.Position.Steps = fullPromoted
		return m.atStep(r, len(m.schedule)+1)
	}
	return m.atNextStep(r)
}

func (m *machine) atNextStep(r record) record {
	r.Position.Away = m.scaledAway(r)
	return m.atStep(r, r.Position.Step+1)
}

func retriedEvent(_, after record) plan.Event {
	return plan.Normal("RolloutRetried", "Attempt %d of revision %d begins", after.Attempt, after.Number)
}

func (m *machine) promotedEvent(before, after record) plan.Event {
	var remark string
	if m.awaitsCheck(before) {
		remark = " before its check had passed"
	}
	return plan.Normal("RolloutPromoted", "Revision %d was promoted%s, and goes on to %s", after.Number, remark, m.stepSize(after))
}

func (m *machine) passedEvent(before, after record) plan.Event {
	return plan.Normal("RolloutStepPassed", "Revision %d has passed %s, and goes on to %s", after.Number, m.stepName(before), m.stepSize(after))
}
