package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/cache"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/plan"
)

const (
	// landingTime is how long after its failure a write may still be stored.
	landingTime = apiclient.RequestTimeout + 5*time.Second
	// A reserved name is sent again only this soon after the server said that it is free.
	absenceLasts = time.Second
)

// doubts is what an owner does not know about its own writes.
type doubts struct {
	// toRead must be read from the server before the next plan, and justRead have been since the last.
	toRead, justRead []plan.Ref
	readFailures     int
	readAgainAt      time.Time

	reservations []reservation
	// lateUntil is set while a write of unknown outcome may still land.
	lateUntil time.Time
}

// reservation keeps a pod's name for its slot while a create of unknown outcome may still land.
// However often that create is sent again, only one pod can come of it.
type reservation struct {
	name, slot    string
	until, absent time.Time
}

func (d *doubts) readNext(kind object.Kind, name string) {
	if ref := (plan.Ref{Kind: kind, Name: name}); !slices.Contains(d.toRead, ref) {
		d.toRead = append(d.toRead, ref)
	}
}

func (d *doubts) noteUnknown(result Result, now time.Time) {
	d.lateUntil = now.Add(landingTime)
	if result.generated {
		d.endReservation(result.Write.Name)
		d.reservations = append(d.reservations, reservation{name: result.Write.Name, slot: result.Write.Slot, until: d.lateUntil})
	}
}

func (d *doubts) endReservation(name string) {
	d.reservations = slices.DeleteFunc(d.reservations, func(r reservation) bool { return r.name == name })
}

// endSeenReservations ends those whose name is taken. If a stranger has it, the slot gets a new one.
func (d *doubts) endSeenReservations(view *cache.View) {
	d.reservations = slices.DeleteFunc(d.reservations, func(r reservation) bool { return view.Peek(object.Pod, r.name) != nil })
}

func (d *doubts) absentJustNow(name string, now time.Time) bool {
	return slices.ContainsFunc(d.reservations, func(r reservation) bool { return r.name == name && now.Sub(r.absent) < absenceLasts })
}

func (d *doubts) reservedSlots() (slots []string) {
	for _, r := range d.reservations {
		slots = append(slots, r.slot)
	}
	return slots
}

func (d *doubts) nextExpiry() time.Time {
	at := d.lateUntil
	for _, r := range d.reservations {
		at = plan.Earliest(at, r.until)
	}
	return at
}

func (d *doubts) unsure() bool { return !d.lateUntil.IsZero() }

// resolveDoubts asks the server about every object whose state is in doubt. No plan is made until it has
// answered for all; until then the result says when to try again.
func (o *owner) resolveDoubts(ctx context.Context, runtime *Runtime) (retryAt time.Time, err error) {
	d, asked := &o.doubts, runtime.Clock.Now()
	if asked.Before(d.readAgainAt) {
		return d.readAgainAt, nil
	}
	for _, r := range d.reservations {
		if !asked.Before(r.until) {
			d.readNext(object.Pod, r.name)
		}
	}
	refs := d.toRead
	found, errs := make([]object.API, len(refs)), make([]error, len(refs))
	runtime.Together(len(refs), func(i int) {
		found[i], errs[i] = runtime.Client.Find(ctx, refs[i].Kind, o.key.Namespace, refs[i].Name)
	})
	d.toRead = nil
	now := runtime.Clock.Now()
	for i, ref := range refs {
		if errs[i] != nil {
			d.toRead, err = append(d.toRead, ref), fmt.Errorf("reading %s %s: %w", ref.Kind, ref.Name, errs[i])
			continue
		}
		d.justRead = append(d.justRead, ref)
		o.learn(ref, found[i])
		if ref.Kind == object.Pod {
			o.resolveReservation(ref.Name, found[i] != nil, asked, now)
		}
	}
	if err != nil {
		d.readFailures++
		d.readAgainAt = now.Add(plan.Doubling(firstRetry, longestReadRetry, d.readFailures))
		return d.readAgainAt, err
	}
	if d.readFailures = 0; !asked.Before(d.lateUntil) {
		d.lateUntil = time.Time{}
	}
	return time.Time{}, nil
}

func (o *owner) resolveReservation(name string, exists bool, asked, answered time.Time) {
	at := slices.IndexFunc(o.doubts.reservations, func(r reservation) bool { return r.name == name })
	if at < 0 {
		return
	}
	reserved := &o.doubts.reservations[at]
	reserved.absent = answered
	if exists {
		// Only the reply was lost, so there is no cause to back off.
		o.holds.lift(plan.Write{Verb: plan.Create, Kind: object.Pod, Slot: reserved.slot})
	}
	if exists || !asked.Before(reserved.until) {
		o.doubts.endReservation(name)
	}
}

// learn lays the result of a read over the cache. current is nil if the object does not exist.
func (o *owner) learn(ref plan.Ref, current object.API) {
	if current != nil {
		o.view.Saw(current)
	} else if stale := o.view.Peek(ref.Kind, ref.Name); stale != nil {
		o.view.Gone(ref.Kind, ref.Name, stale.GetUID(), stale.GetResourceVersion())
	}
}
