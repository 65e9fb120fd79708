package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// ownerState is all that the engine remembers about one owner between its passes.
type ownerState struct {
	loop    *Loop
	key     object.Key
	planner planner
	view    *informer.View

	unknown   unknownWrites
	backoffs  backoffs
	questions questions
	seats     seatUser
	// statusDue is when the status is to be written, and zero while the stored one is up to date.
	statusDue time.Time
	// lastApplyTook is for how long the last pass was sending, and saw no change.
	lastApplyTook time.Duration
	// generation is that of the spec which the last plan was made from.
	generation int64
	// staleStores are the optional stores that the last plan needed and found stale.
	staleStores []*informer.Sink

	continued bool
	created   []plan.Ref
	replies   []object.API
	notices   []plan.Event
	// createsPerBatch and othersPerBatch are how many writes the next batch may have, and 0 at the start of a burst.
	createsPerBatch, othersPerBatch int
}

// progress is how far a pass got.
type progress int

const (
	// postponed means that no plan was applied, because something must be read or listed first.
	postponed progress = iota
	applied
	ownerGone
)

func (o *ownerState) pass(ctx context.Context, runtime *Runtime) (Next, progress) {
	began := runtime.Clock.Now()
	readAgainAt, err := o.readUnknown(ctx, runtime)
	if !readAgainAt.IsZero() {
		return Next{At: readAgainAt, Err: err}, postponed
	}
	o.view.Settle(o.unknown.readNext)
	if len(o.unknown.toRead) > 0 || o.loop.caches.Stale() {
		return Next{AtOnce: true}, postponed
	}
	o.unknown.endSeenReservations(o.view)

	now := runtime.Clock.Now()
	p, exists := o.planner.plan(Pass{View: o.view, Feedback: o.feedback(), Now: now, ServerMinor: runtime.ServerMinor(), staleStores: &o.staleStores})
	switch {
	case !exists:
		return Next{}, ownerGone
	case len(o.staleStores) > 0:
		return Next{AtOnce: true}, postponed
	}
	if p, err = runtime.screen(ctx, Owner{o.loop.Kind, o.key, o.planner.generation()}, p); err != nil {
		return Next{At: now.Add(screenRetry), Err: err}, postponed
	}
	o.continued, o.created, o.replies, o.unknown.justRead = true, nil, nil, nil
	o.ask(ctx, runtime, p.Questions)
	o.sendNotices(ctx, runtime, p.Notices)
	if generation := o.planner.generation(); generation != o.generation {
		o.generation = generation
		o.backoffs.forgetRefusals() // The new spec may be what admission wanted.
	}

	if len(p.Writes) == 0 && p.Status == nil {
		o.seats.forgetSpeed()
	}
	forgotFailure := o.backoffs.keepOnlyFor(p, now)
	turn := o.loop.refused.requestTurn(o.key, o.backoffs.firstRefusal(), now)
	o.backoffs.makeDueIfEarly(turn, now)
	writes, retryAt := o.backoffs.sendable(p.Writes, turn.granted, now)
	status, statusAt := o.statusToWrite(p, len(writes) > 0, now)
	stopAt := statusAt
	if p.Urgency != plan.Routine {
		stopAt = time.Time{} // Whoever waits for it is also waiting for these writes.
	}
	results, acted := o.apply(ctx, runtime, append(status, writes...), stopAt)
	o.lastApplyTook = runtime.Clock.Since(now)
	o.backoffs.paceRefusals(results, runtime.Clock.Now())
	o.backoffs.spreadFailures(results, p.Writes)
	turnEnded := turn.granted && o.finishTurn(results)
	o.planner.report(Report{Plan: p, Results: results, Began: began, Ended: runtime.Clock.Now()})

	next := Next{AtOnce: acted || forgotFailure || turnEnded, Err: firstPanic(results)}
	for _, at := range []time.Time{p.WakeAt, retryAt, turn.at, statusAt, o.unknown.nextExpiry()} {
		next.At = plan.Earliest(next.At, at)
	}
	if o.view.Ahead() {
		next.At = plan.Earliest(next.At, now.Add(aheadRecheck))
	}
	return next, applied
}

// finishTurn ends the turn of an owner whose creates were refused. If they have found no seat, it keeps the turn and reports false.
func (o *ownerState) finishTurn(results []Result) (ended bool) {
	tried := slices.ContainsFunc(results, isCreate)
	if !tried && o.seats.isWaiting() {
		o.loop.refused.keepTurn(o.key)
		return false
	}
	o.loop.refused.endTurn(o.key, tried && !slices.ContainsFunc(results, failedCreate))
	return true
}

func isCreate(result Result) bool { return result.Write.Verb == plan.Create }

func firstPanic(results []Result) error {
	for _, result := range results {
		if panicked, ok := errors.AsType[*panics.Error](result.Err); ok {
			return panicked
		}
	}
	return nil
}

// sendNotices sends the notices that the previous plan did not have.
func (o *ownerState) sendNotices(ctx context.Context, runtime *Runtime, notices []plan.Event) {
	if slices.Equal(o.notices, notices) {
		return
	}
	sent := sets.New(o.notices...)
	for _, notice := range notices {
		if sent.Has(notice) {
			continue
		}
		o.sendEvent(runtime, notice)
		if notice.LogAs != "" {
			o.logNotice(ctx, notice)
		}
	}
	o.notices = notices
}

func (o *ownerState) feedback() plan.Feedback {
	slots, names := o.unknown.reserved()
	return plan.Feedback{
		Continued: o.continued, Failures: o.backoffs.failures(), Reserved: slots, MayLand: names,
		Reads: o.unknown.justRead, Created: o.created, Replies: o.replies, Answers: o.questions.answers(),
	}
}

func (o *ownerState) sendEvent(runtime *Runtime, event plan.Event) {
	kind, key := o.loop.Kind, o.key
	if event.About != (plan.Ref{}) {
		kind, key = event.About.Kind, object.Key{Namespace: o.view.Namespace(), Name: event.About.Name, UID: event.AboutUID}
	}
	runtime.Events.Event(&corev1.ObjectReference{
		APIVersion: kind.GroupVersion().String(), Kind: string(kind), Namespace: key.Namespace, Name: key.Name, UID: key.UID,
	}, event.Type, event.Reason, excerpt.Of(event.Message))
}
