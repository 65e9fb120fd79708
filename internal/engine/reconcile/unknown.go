package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/retry"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions"
)

const (
	// landingTime is how long after its failure a write may still be stored.
	landingTime = WriteTimeout + 5*time.Second
	// A reserved name is sent again only this soon after the server said that it is free.
	absenceTrustedFor = time.Second

	firstReadRetry   = 250 * time.Millisecond
	longestReadRetry = 5 * time.Second
)

// unknownWrites tracks an owner's writes whose outcome is unknown, and the reads that will settle them.
type unknownWrites struct {
	// toRead lists the objects to read from the server before the next plan, and justRead those that were read since the last.
	toRead, justRead []plan.Ref
	readFailures     int
	readAgainAt      time.Time

	reservations []reservation
	// lateUntil is the time up to which a write of unknown outcome may still land, and zero if there is no such write.
	lateUntil time.Time
}

// reservation is the name of an object whose create may still land. This is its whole life:
//
//  1. A create ends with a timeout, a 5xx or a broken connection. Its name is reserved, and read from the server.
//  2. While the name is absent, plans are told of it, so that they give its room to nobody else.
//  3. If we generated the name, the next create for the same slot uses it again, right after a read has found it absent.
//     So however many of these creates land, the server stores one object and refuses the others.
//  4. The reservation ends when a create of that name succeeds, when a read or the cache shows the name, or when a read
//     finds it absent although landingTime had passed: the server gives up on a request before then.
//
// It outlasts a hold-back of the controller, but not the process.
type reservation struct {
	plan.Ref
	// planned is the create as its plan had it, and so without the name if we generated that.
	planned plan.Write
	// until is when the create can no longer land, and absentAt is when a read last found no such object.
	until, absentAt time.Time
}

func (u *unknownWrites) readNext(kind object.Kind, name string) {
	if ref := (plan.Ref{Kind: kind, Name: name}); !slices.Contains(u.toRead, ref) {
		u.toRead = append(u.toRead, ref)
	}
}

func (u *unknownWrites) noteUnknown(result Result, now time.Time) {
	u.lateUntil = now.Add(landingTime)
	if write := result.Write; write.Verb == plan.Create {
		u.endReservation(write.Ref())
		u.reservations = append(u.reservations, reservation{Ref: write.Ref(), planned: result.planned(), until: u.lateUntil})
	}
}

func (u *unknownWrites) endReservation(ref plan.Ref) {
	u.reservations = slices.DeleteFunc(u.reservations, func(r reservation) bool { return r.Ref == ref })
}

// endSeenReservations ends the reservations whose name now exists. If the object is someone else's, the slot's next create
// gets a new name.
func (u *unknownWrites) endSeenReservations(view *informer.View) {
	u.reservations = slices.DeleteFunc(u.reservations, func(r reservation) bool { return view.Peek(r.Kind, r.Name) != nil })
}

// reserved returns the slots of the reserved names that we generated, and all of the names.
func (u *unknownWrites) reserved() (slots []string, names []plan.Ref) {
	for _, r := range u.reservations {
		names = append(names, r.Ref)
		if r.planned.Generated() {
			slots = append(slots, r.planned.Slot)
		}
	}
	return slots, names
}

func (u *unknownWrites) nextExpiry() time.Time {
	at := u.lateUntil
	for _, r := range u.reservations {
		at = plan.Earliest(at, r.until)
	}
	return at
}

func (u *unknownWrites) mayLand() bool { return !u.lateUntil.IsZero() }

// readUnknown asks the server about every object whose state we do not know. No plan is made until it has
// answered for all; until then the result says when to try again.
func (o *ownerState) readUnknown(ctx context.Context, runtime *Runtime) (retryAt time.Time, err error) {
	u, asked := &o.unknown, runtime.Clock.Now()
	if asked.Before(u.readAgainAt) {
		return u.readAgainAt, nil
	}
	for _, r := range u.reservations {
		if !asked.Before(r.until) {
			u.readNext(r.Kind, r.Name)
		}
	}
	refs := u.toRead
	reads := make([]read, len(refs))
	for i, ref := range refs {
		reads[i] = read{ref: ref, before: o.view.Peek(ref.Kind, ref.Name)}
	}
	runtime.Together(len(refs), func(i int) { reads[i].send(ctx, runtime, o.view.Namespace()) })
	u.toRead = nil
	now := runtime.Clock.Now()
	for i, ref := range refs {
		if reads[i].err != nil {
			u.toRead, err = append(u.toRead, ref), fmt.Errorf("reading %s %s: %w", ref.Kind, ref.Name, reads[i].err)
			continue
		}
		u.justRead = append(u.justRead, ref)
		o.resolveReservation(ctx, runtime, reads[i], asked)
		o.recordRead(reads[i])
	}
	if err != nil {
		u.readFailures++
		u.readAgainAt = now.Add(plan.Doubling(firstReadRetry, longestReadRetry, u.readFailures))
		return u.readAgainAt, err
	}
	u.readFailures = 0
	if !asked.Before(u.lateUntil) {
		u.lateUntil = time.Time{}
	}
	return time.Time{}, nil
}

func (o *ownerState) resolveReservation(ctx context.Context, runtime *Runtime, answer read, asked time.Time) {
	at := slices.IndexFunc(o.unknown.reservations, func(r reservation) bool { return r.Ref == answer.ref })
	if at < 0 {
		return
	}
	reserved := &o.unknown.reservations[at]
	reserved.absentAt = runtime.Clock.Now()
	if answer.current != nil {
		o.recordFound(ctx, runtime, reserved.planned, answer.current)
	}
	if answer.current != nil || !asked.Before(reserved.until) {
		o.unknown.endReservation(answer.ref)
	}
}

// recordFound treats an object that a read has found as the lost reply to its create.
func (o *ownerState) recordFound(ctx context.Context, runtime *Runtime, planned plan.Write, found object.API) {
	outcome := retry.Outcome{Write: planned, FromRead: true}
	if planned.Verify != nil {
		outcome.Altered = planned.Verify(found)
	}
	if outcome.Altered != nil {
		o.reportAltered(ctx, runtime, planned, outcome.Altered)
	}
	o.retries.Record(runtime.Clock.Now(), outcome)
}

// read is the outcome of reading one object from the server.
type read struct {
	ref plan.Ref
	// before is what the view showed before the read was sent, and current what the server had. Either may be nil.
	before  object.Object
	current object.API
	err     error
}

func (r *read) send(ctx context.Context, runtime *Runtime, namespace string) {
	r.err = runtime.request(ctx, plan.Read, func() (err error) {
		r.current, err = runtime.Client.Find(ctx, r.ref.Kind, namespace, r.ref.Name)
		return err
	})
}

// recordRead enters the result of a read into the ledger, so that plans see it before the cache does.
func (o *ownerState) recordRead(r read) {
	switch {
	case r.current != nil:
		if r.before != nil && versions.Older(r.current.GetResourceVersion(), r.before.GetResourceVersion()) {
			o.loop.caches.InvalidateAll() // The server's versions have gone back.
		}
		o.view.Saw(r.current)
	case r.before != nil:
		// Only what we saw before we asked is gone. The cache may by now show an object that was stored after the answer.
		o.view.Gone(r.ref.Kind, r.ref.Name, r.before.GetUID(), r.before.GetResourceVersion())
	}
}
