package steps

import (
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// advance returns the progress after the commands, the pods and the time have had their say, and the events of that change.
func (r *rollout) advance(p progress) (progress, []plan.Event) {
	if r.Paused {
		return r.paused(p), nil
	}
	p = r.resumed(p)
	switch {
	case r.obeys(p, Abort):
		return r.failed(p, commanded, r.whyUnavailable()), nil
	case r.obeys(p, Retry):
		p = r.retried(p)
		return p, []plan.Event{plan.Normal("RolloutRetried", "Attempt %d of revision %d begins", p.Attempt, p.Revision)}
	case p.Failure != nil, r.Deployment != nil && !p.stepped():
		return p, nil
	case r.Wanted == 0 && r.hasOldPods() && r.obeys(p, PromoteFull):
		return r.promoted(p) // A DaemonSet that is meant to fit no node has no other way to be rid of its pods.
	case r.Wanted == 0:
		p.Hold, p.Clock = nil, clock{}
		return p, nil
	}
	if cause, found := r.restartIn(p.Hold); found {
		return r.failed(p, restarted, cause), nil
	}
	if r.obeys(p, Promote) || r.obeys(p, PromoteFull) {
		return r.promoted(p)
	}
	if r.listed(p) {
		p = r.withHold(p.limitedTo(r.size(p.Step)))
		p.NoRoom = p.NoRoom && r.room == 0
		if r.waitIsOver(p) {
			next := r.atStep(p, p.Step+1)
			return next, []plan.Event{plan.Normal("RolloutStepPassed", "Revision %d has passed %s, and goes on to %s", p.Revision, r.stepName(p), r.stepSize(next))}
		}
	}
	p = r.withClock(p)
	if expiry := r.expiry(p); !expiry.IsZero() && !r.now.Before(expiry) {
		return r.failed(p, timedOut, r.whyUnavailable()), nil
	}
	return p, nil
}

// obeys reports whether a command is given for this attempt, has yet to be obeyed, and can be.
func (r *rollout) obeys(p progress, command Command) bool {
	switch command {
	case Abort:
		return p.namedBy(r.abort) && r.from != nil && !r.aborted(p)
	case Retry:
		return p.namedBy(r.retry) && p.Failure != nil
	default:
		step := int64(p.Step)
		if command == PromoteFull {
			step = allSteps
		}
		return p.namedBy(r.promote) && r.promote.step == step && r.promoteValue != p.Promoted && p.Limit != nil && p.Failure == nil
	}
}

// paused stops the clocks. The limit still follows the number of replicas, but a step that is not full grows no further.
func (r *rollout) paused(p progress) progress {
	if !p.stepped() || p.Failure != nil {
		return p
	}
	if p.PausedAt.IsZero() {
		p.PausedAt = r.now
	}
	switch p.Clock = (clock{}); {
	case r.listed(p) && p.Hold != nil:
		return p.limitedTo(r.size(p.Step))
	case r.listed(p):
		return p.limitedTo(min(r.size(p.Step), r.Current.Pods))
	default:
		return p
	}
}

// resumed takes the length of a pause out of the wait.
func (r *rollout) resumed(p progress) progress {
	if !p.PausedAt.IsZero() && p.waiting() {
		moved := *p.Hold
		moved.Since = moved.Since.Add(max(0, r.now.Sub(p.PausedAt)))
		p.Hold = &moved
	}
	p.PausedAt = time.Time{}
	return p
}

// failed keeps a stepped rollout at the pods that it has. One without steps goes on, unless it is aborted.
func (r *rollout) failed(p progress, reason failureReason, cause string) progress {
	if p.Failure != nil && p.Failure.Cause != "" {
		cause = p.Failure.Cause
	}
	p.Failure, p.Hold, p.Clock = &failure{Reason: reason, Cause: cause}, nil, clock{}
	switch {
	case p.Limit != nil:
		return p.limitedTo(min(*p.Limit, r.Current.Pods))
	case p.stepped() && r.Current.Pods <= r.room:
		return p.limitedTo(r.Current.Pods)
	default:
		return p
	}
}

func (r *rollout) retried(p progress) progress {
	next := progress{
		Good: p.Good, Revision: p.Revision, Attempt: p.Attempt + 1, RetriedAt: r.now, From: p.From,
		Granted: max(p.Granted, r.Current.Pods),
	}
	if !p.stepped() && (r.digest == "" || r.skipReason() != "") {
		return next
	}
	return r.placed(next, 0)
}

func (r *rollout) promoted(p progress) (progress, []plan.Event) {
	next := p
	next.Promoted, next.Full = r.promoteValue, r.promote.step == allSteps
	if next.Full {
		next = r.atStep(next, len(r.schedule)+1)
	} else {
		next = r.atStep(next, p.Step+1)
	}
	return next, []plan.Event{plan.Normal("RolloutPromoted", "Revision %d was promoted, and goes on to %s", p.Revision, r.stepSize(next))}
}

// nextCheck is when the passing of time alone will change something, or zero.
func (r *rollout) nextCheck(p progress) time.Time {
	if r.Paused {
		return time.Time{}
	}
	at := r.expiry(p)
	if end := r.endOfWait(p); end.After(r.now) {
		at = plan.Earliest(at, end)
	}
	return at
}
