package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// A generated name has the shape that the server would give it.
const suffixLength = 5

// batch is what became of some writes that were to be sent together.
type batch struct {
	results []Result
	// throttled is true if some were left out, because the rate limit had used up the pass's budget.
	throttled bool
	// seatless are the writes that were left out because no seat was free.
	seatless []plan.Write
}

// sendBatch sends writes together. They ask the rate limiter one at a time, so that an owner with a single write does not
// wait behind whole batches.
func (o *ownerState) sendBatch(ctx context.Context, runtime *Runtime, writes []plan.Write) (b batch) {
	var waited time.Duration
	var creates, others int
	for _, write := range writes {
		// Creates and other writes are counted apart, or many deletes would keep every create waiting.
		count := &others
		if write.Verb == plan.Create {
			count = &creates
		}
		if waited >= passBudget && *count >= smallBatch {
			b.throttled = true
			continue
		}
		result := Result{Write: write, generated: write.Generated(), cacheVersion: o.view.Version(write.Kind)}
		if result.generated {
			name, usable := o.nameFor(runtime, write, b.results)
			if !usable {
				continue
			}
			result.Write.Name = name
		}
		if result.giveSeatBack = o.seats.Take(write); result.giveSeatBack == nil {
			b.seatless = append(b.seatless, write)
			continue
		}
		defer result.giveSeatBack() // The write may never be sent.
		asked := runtime.Clock.Now()
		if runtime.throttle(ctx, write.Verb) != nil {
			return batch{}
		}
		waited += runtime.Clock.Since(asked)
		*count++
		result.Write.Body = bodyToSend(result.Write)
		b.results = append(b.results, result)
	}
	runtime.Together(len(b.results), func(i int) { b.results[i].send(ctx, runtime, o.view) })
	b.results = slices.DeleteFunc(b.results, func(result Result) bool { return errors.Is(result.Err, errNotSent) })
	for _, result := range b.results {
		o.seats.NoteSpeed(result.Write, result.took)
	}
	markIsolated(b.results)
	o.recordBatch(ctx, runtime, b.results)
	return b
}

// markIsolated marks the creates that failed while another of their kind was stored. A busy server or a flaky webhook does that,
// and the owner can go on. A cause that the server names, such as a quota that has just run out, would stop the next ones too.
func markIsolated(results []Result) {
	for i, failed := range results {
		if !isCreate(failed) || failed.Err == nil || object.CauseOfRefusal(failed.Err.Error()) != "" {
			continue
		}
		results[i].isolated = slices.ContainsFunc(results, func(other Result) bool { return storedCreate(other) && other.Write.Kind == failed.Write.Kind })
	}
}

func (r *Result) send(ctx context.Context, runtime *Runtime, view *informer.View) {
	defer r.giveSeatBack()
	r.Err = catching(func() (err error) {
		if view.Outdated() {
			return errNotSent // A watch broke while the write waited for the rate limit.
		}
		sentAt := runtime.Clock.Now()
		// Abandoning a write at shutdown would only turn a known outcome into an unknown one.
		r.reply, err = runtime.Client.Send(context.WithoutCancel(ctx), view.Namespace(), r.Write)
		r.took = runtime.Clock.Since(sentAt)
		if err == nil && r.Write.Verify != nil {
			r.altered = r.Write.Verify(r.reply)
		}
		return err
	})
}

// nameFor returns the name for a create that has only a generateName: the one reserved for its slot, or else a new one. We
// generate names in the server's place, so that we can look the object up if the reply is lost. usable is false if the
// reserved name must be read from the server first.
func (o *ownerState) nameFor(runtime *Runtime, write plan.Write, others []Result) (name string, usable bool) {
	for _, reserved := range o.unknown.reservations {
		inBatch := func(result Result) bool { return result.Write.Name == reserved.Name }
		sameSlot := reserved.planned.Generated() && reserved.Kind == write.Kind && reserved.planned.Slot == write.Slot
		if !sameSlot || slices.ContainsFunc(others, inBatch) {
			continue
		}
		// Sending the create without that read would be safe, but a create that fails with AlreadyExists is still charged to
		// the quota.
		if runtime.Clock.Since(reserved.absentAt) >= absenceTrustedFor {
			o.unknown.readNext(write.Kind, reserved.Name)
			return "", false
		}
		return reserved.Name, true
	}
	prefix := write.Body.GetGenerateName()
	return prefix[:min(len(prefix), plan.LongestPrefix)] + runtime.RandomString(suffixLength), true
}

// bodyToSend copies the body, since a plan may share it and encoding writes to it.
func bodyToSend(write plan.Write) object.API {
	if write.Body == nil {
		return nil
	}
	body := write.Body.DeepCopyObject().(object.API)
	body.SetName(write.Name)
	// The cache trims managedFields. Sending none makes the server keep its own.
	body.SetManagedFields(nil)
	return body
}
