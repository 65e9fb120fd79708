package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/ask"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/retry"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/seats"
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

	unknown     unknownWrites
	retries     *retry.Owner
	questions   *ask.Questions
	seats       *seats.User
	statusTimer statusTimer
	// staleStores are the optional stores that the last plan needed and found stale.
	staleStores []*informer.Sink

	continued bool
	created   []plan.Ref
	replies   []object.API
	notices   []plan.Event
	// createsPerBatch and othersPerBatch are how many writes the next batch may have, and 0 at the start of a burst.
	createsPerBatch, othersPerBatch int
}

// passEnd is how a pass ended.
type passEnd int

const (
	// postponed means that no plan was applied, because something must be read or listed first.
	postponed passEnd = iota
	applied
	ownerGone
)

func (o *ownerState) pass(ctx context.Context, runtime *Runtime) (Next, passEnd) {
	began := runtime.Clock.Now()
	readAgainAt, err := o.readUnknown(ctx, runtime)
	if !readAgainAt.IsZero() {
		return Next{At: readAgainAt, Err: err}, postponed
	}
	o.view.Settle(o.unknown.readNext)
	if len(o.unknown.toRead) > 0 || o.loop.caches.Stale(o.key.Namespace) {
		return Next{AtOnce: true}, postponed
	}
	o.unknown.endSeenReservations(o.view)

	now := runtime.Clock.Now()
	p, exists := o.planner.plan(Pass{View: o.view, Feedback: o.feedback(), Now: now, ServerMinor: runtime.ServerMinor(), staleStores: &o.staleStores})
	switch {
	case !exists:
		return Next{}, ownerGone
	case len(o.staleStores) > 0, !o.loop.caches.Covers(o.key.Namespace):
		return Next{AtOnce: true}, postponed
	}
	if runtime.Screen != nil {
		if p.Plan, err = runtime.Screen(ctx, Owner{o.loop.Kind, o.key, p.generation}, p.Plan); err != nil {
			return Next{At: now.Add(screenRetry), Err: err}, postponed
		}
	}
	o.continued, o.created, o.replies, o.unknown.justRead = true, nil, nil, nil
	o.questions.Want(ctx, runtime.Questions, runtime.Clock, p.Questions)
	o.sendNotices(ctx, runtime, p.Notices)
	results, next := o.carryOut(ctx, runtime, p, now)
	p.report(Report{Plan: p.Plan, Results: results, Began: began, Ended: runtime.Clock.Now()})

	next.At = plan.Earliest(next.At, plan.Earliest(p.WakeAt, o.unknown.nextExpiry()))
	if o.view.Ahead() {
		next.At = plan.Earliest(next.At, now.Add(aheadRecheck))
	}
	return next, applied
}

// carryOut sends those of a plan's writes whose time has come, and says when the others need a pass.
func (o *ownerState) carryOut(ctx context.Context, runtime *Runtime, p planned, now time.Time) ([]Result, Next) {
	if len(p.Writes) == 0 && p.Status == nil {
		o.seats.ForgetSpeed()
	}
	due := o.retries.Begin(p.Plan, p.generation, now)
	writes, statusAt := due.Writes, o.statusTimer.schedule(p.Plan, len(due.Writes) > 0, now)
	if statusIsDue := p.Status != nil && !now.Before(statusAt); statusIsDue {
		if statusAt = due.StatusRetryAt; statusAt.IsZero() {
			writes = append([]plan.Write{*p.Status}, writes...)
		}
	}
	// A routine status must not wait for a long pass, so the pass stops when it is due. A more urgent status does not stop
	// the pass, because whoever is waiting for that status is waiting for these writes too.
	var stopAt time.Time
	if p.Urgency == plan.Routine {
		stopAt = statusAt
	}
	results, acted := o.apply(ctx, runtime, writes, stopAt)
	o.statusTimer.lastPassTook = runtime.Clock.Since(now)
	usedTurn := o.retries.Close(o.seats.IsWaiting(), runtime.Clock.Now())
	return results, Next{AtOnce: acted || due.PlanAgain || usedTurn, At: plan.Earliest(due.RetryAt, statusAt), Err: firstPanic(results)}
}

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
			klog.FromContext(ctx).Info(notice.LogAs, "owner", o.describe(), "reason", notice.Reason, "detail", notice.Message)
		}
	}
	o.notices = notices
}

func (o *ownerState) feedback() plan.Feedback {
	slots, names := o.unknown.reserved()
	return plan.Feedback{
		Continued: o.continued, Failures: o.retries.Failures(), Reserved: slots, MayLand: names,
		Reads: o.unknown.justRead, Created: o.created, Replies: o.replies, Answers: o.questions.Answers(),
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
