package steps

import (
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// rollout is all that Decide goes by. Nothing changes it once it is built: its methods return a new progress.
type rollout struct {
	*Facts
	settings
	now time.Time

	// stored is the current revision's progress. begun is true if it is about this rollout, and not an earlier use of the revision.
	stored progress
	begun  bool
	// from is the last good revision, or nil. room is the most pods that a step can update beside it.
	from *Revision
	room int64
}

// Decide says what the workload's pods should be. It adds to p the events, the waits and the state of the rollout.
//
// The writes of a plan may land in any order or not at all. So a step is passed, a command obeyed or a failure acted on only
// by the pass that finds it stored: until then the target is that of the progress as it stands.
func Decide(p *plan.Plan, f *Facts, now time.Time) Verdict {
	r := &rollout{Facts: f, settings: readSettings(p, f), now: now.UTC(), stored: progressOf(&f.Current)}
	r.begun = r.stored.Revision > 0 && r.stored.Revision == f.Current.Number
	if r.complete() {
		return r.conclude(p)
	}
	if r.from = r.lastGood(); r.from != nil {
		r.room = f.Room(r.from)
	}
	if r.standsAside() {
		p.Rollout = r.describeUntracked()
		return Verdict{AbortOnFailure: r.abortOnFailure, Released: r.begun && r.stored.stepped(), Notes: r.note(progress{Good: r.stored.Good})}
	}

	present := r.withSchedule(r.withTimeoutOfCondition(r.resume()))
	next, events := r.advance(present)
	v := Verdict{
		Target: r.target(present, next), LastGood: present.From, Notes: r.note(r.worthStoring(next), events...),
		AbortOnFailure: r.abortOnFailure, Failed: present.Failure != nil, RetriedAt: present.RetriedAt,
		Stepped: present.stepped(), Released: r.begun && r.stored.stepped() && !present.stepped(),
	}
	if present.Failure != nil && (present.stepped() || present.failedBy(commanded)) {
		v.Failure = r.failureClause(present) + causeSuffix(present)
	}
	if r.from != nil && !r.byCondition() && (r.from != r.best(goodAs) || progressOf(r.from).Good == 0) {
		// It was found serving. The mark makes a return to it skip the steps, and keeps it for the next template.
		v.Notes[r.from.Name] = Note{value: progress{Good: r.from.Number}.encode(r.from.Name)}
	}
	r.report(p, present, v.Target)
	p.Wake(r.nextCheck(next))
	return v
}

// byCondition is true of a Deployment without steps. Its condition and its own marks hold most of what there is to know.
func (r *rollout) byCondition() bool { return r.Deployment != nil && r.digest == "" }

// complete reports whether the rollout is over. Scaling, or the loss of a pod, does not reopen one that is.
func (r *rollout) complete() bool {
	switch {
	case r.stored.Good > 0 && r.stored.Good == r.Current.Number:
		return true
	case !r.Complete || r.Wanted == 0:
		return false
	case !r.begun || r.stored.Limit == nil || r.digest == "":
		return true
	default:
		// The loss of the old pods' nodes must not end the steps. But stock may have finished the rollout while it had the cluster.
		return r.Current.Pods > r.stored.Granted || r.Deployment != nil && r.Deployment.Finished
	}
}

func (r *rollout) conclude(p *plan.Plan) Verdict {
	done := progress{Good: r.stored.Good}
	if r.hasSteps || r.optedIn && r.Deployment == nil {
		done.Good = r.Current.Number
	}
	p.Rollout = r.describeComplete()
	return Verdict{AbortOnFailure: r.abortOnFailure, Notes: r.note(done)}
}

// standsAside reports whether there is no rollout to follow: none is asked for, users delete the pods, or there are no pods yet.
func (r *rollout) standsAside() bool {
	return !r.optedIn || !r.replacesPods() || !r.begun && !r.byCondition() && r.Wanted == 0 && !r.hasOldPods()
}

func (r *rollout) replacesPods() bool { return r.Strategy == RollingUpdate || r.Strategy == Recreate }

// resume returns the stored progress, or that of a rollout that begins now.
func (r *rollout) resume() progress {
	p := r.stored
	if !r.begun {
		p = progress{Good: r.stored.Good, Revision: r.Current.Number, Attempt: 1}
	}
	p.From = ""
	if r.from != nil {
		p.From = r.from.Name
	}
	return p
}

// withTimeoutOfCondition follows a Deployment's condition while no steps apply. Progress can clear a timeout there.
func (r *rollout) withTimeoutOfCondition(p progress) progress {
	switch {
	case r.Deployment == nil, p.stepped(), p.failedBy(commanded):
	case !r.abortOnFailure, !r.Deployment.TimedOut, p.Attempt > 1 && !r.Deployment.TimedOutAt.After(p.RetriedAt):
		p.Failure = nil
	case p.Failure == nil:
		p.Failure = &failure{Reason: timedOut, Cause: r.whyUnavailable()}
	}
	return p
}

// worthStoring leaves out what a Deployment without steps can tell from its condition.
func (r *rollout) worthStoring(p progress) progress {
	if r.byCondition() && p.Attempt == 1 && !p.failedBy(commanded) && (p.Failure == nil || p.Failure.Cause == "") {
		return progress{Good: p.Good}
	}
	return p
}

// note returns the notes that store p on the current revision, which are none if it is there already.
func (r *rollout) note(p progress, events ...plan.Event) map[string]Note {
	notes := map[string]Note{}
	value, stored := p.encode(r.Current.Name), r.Current.Annotations[optin.Progress]
	if value != stored && (r.optedIn || r.stored.Revision > 0) {
		notes[r.Current.Name] = Note{value: value, Events: events}
	}
	return notes
}

func (r *rollout) aborted(p progress) bool {
	return r.from != nil && p.Failure != nil && (r.abortOnFailure || p.failedBy(commanded))
}

// target allows no more than both the stored progress and the next one do.
func (r *rollout) target(present, next progress) Target {
	if r.aborted(present) {
		return Target{Old: present.From, Aborted: true}
	}
	limit, limited := r.room, false
	within := func(pods *int64) {
		if pods != nil {
			limit, limited = min(limit, *pods), true
		}
	}
	within(next.Limit)
	switch {
	case r.from == nil, r.byCondition(), present.Skipped != "":
		return Target{}
	case r.begun && present.stepped():
		within(r.stored.Limit)
	case !r.begun && r.Current.Exists && r.Current.Pods <= r.room:
		// No old pod goes before the last good revision is stored, as those pods may be all that tells which it is.
		within(&r.Current.Pods)
	}
	if next.Failure != nil && r.listed(next) {
		within(new(r.size(next.Step)))
	}
	if !limited {
		return Target{}
	}
	return Target{Old: present.From, Updated: limit, Provisional: !r.begun}
}
