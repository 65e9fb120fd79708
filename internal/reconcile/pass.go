package reconcile

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/cache"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/plan"
)

const (
	defaultStatusWindow = time.Second
	// An urgent status waits only for other writes, whose replies would outdate it at once, and for no longer than this.
	urgentWindow = 100 * time.Millisecond
)

// owner is all that is remembered about one owner between its passes.
type owner struct {
	key     object.Key
	kind    object.Kind
	planner planner
	view    *cache.View

	doubts doubts
	holds  holds
	// admissionChanged is the one field that an event handler sets.
	admissionChanged atomic.Bool

	continued bool
	created   []plan.Ref
	notices   []plan.Event
	// statusWindow is how long ordinary status changes are gathered.
	statusWindow time.Duration
	// statusDueSince is when a status that is still unwritten was first planned.
	statusDueSince time.Time
	// width is how many creates the next batch may hold.
	width int
}

func (o *owner) pass(ctx context.Context, runtime *Runtime) (next Next, exists bool) {
	began := runtime.Clock.Now()
	if retryAt, err := o.resolveDoubts(ctx, runtime); !retryAt.IsZero() {
		return Next{At: retryAt, Err: err}, true
	}
	o.view.Settle()
	o.doubts.endSeenReservations(o.view)
	if o.admissionChanged.Swap(false) {
		o.holds.forgiveRefusals()
	}

	now := runtime.Clock.Now()
	p, exists := o.planner.plan(Pass{View: o.view, History: o.history(), Now: now, ServerMinor: runtime.ServerMinor})
	if !exists {
		return Next{}, false
	}
	o.continued, o.created, o.doubts.justRead = true, nil, nil
	for _, notice := range p.Notices {
		if !slices.Contains(o.notices, notice) {
			o.send(runtime, notice)
		}
	}
	o.notices = p.Notices

	forgotFailure := o.holds.keepOnlyFor(p)
	writes, retryAt := o.holds.free(p.Writes, now)
	status, statusAt := o.statusToWrite(p, len(writes) == 0, now)
	results, acted := o.apply(ctx, runtime, append(status, writes...))
	o.planner.report(Report{Plan: p, Results: results, Began: began, Ended: runtime.Clock.Now()})

	next = Next{AtOnce: acted || forgotFailure}
	for _, at := range []time.Time{p.WakeAt, retryAt, statusAt, o.doubts.nextExpiry()} {
		next.At = plan.Earliest(next.At, at)
	}
	if o.view.Ahead() {
		next.At = plan.Earliest(next.At, now.Add(aheadRecheck))
	}
	return next, true
}

func (o *owner) history() plan.History {
	return plan.History{
		Continued: o.continued, Failures: o.holds.failures(), Reserved: o.doubts.reservedSlots(),
		Reads: o.doubts.justRead, Created: o.created,
	}
}

// statusToWrite returns the plan's status write if its time has come, or else when to plan it again.
func (o *owner) statusToWrite(p plan.Plan, nothingElse bool, now time.Time) ([]plan.Write, time.Time) {
	if p.Status == nil {
		o.statusDueSince = time.Time{}
		return nil, time.Time{}
	}
	if o.statusDueSince.IsZero() {
		o.statusDueSince = now
	}
	due := o.statusDueSince.Add(o.statusWindow)
	switch {
	case p.Urgent && nothingElse:
		due = now
	case p.Urgent:
		due = o.statusDueSince.Add(urgentWindow)
	}
	if now.Before(due) {
		return nil, due
	}
	return o.holds.free([]plan.Write{*p.Status}, now)
}

func (o *owner) send(runtime *Runtime, event plan.Event) {
	runtime.Events.Event(&corev1.ObjectReference{
		APIVersion: o.kind.GroupVersion().String(), Kind: string(o.kind),
		Namespace: o.key.Namespace, Name: o.key.Name, UID: o.key.UID,
	}, event.Type, event.Reason, event.Message)
}
