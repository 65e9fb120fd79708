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

const (
	// passBudget is how long a pass goes on starting batches. Then its owner goes to the back of the queue.
	passBudget = 100 * time.Millisecond
	// smallBatch is how many of its creates, and of its other writes, a batch sends however long our rate limit makes them wait.
	smallBatch   = 4
	largestBatch = plan.MaxWrites

	// A generated name has the shape that the server would give it.
	suffixLength = 5
)

// apply sends writes in batches, until the budget is spent. It reports whether there is something new to plan from.
func (o *ownerState) apply(ctx context.Context, runtime *Runtime, writes []plan.Write) (results []Result, acted bool) {
	acted = len(writes) > 0
	var creates, others []plan.Write
	for _, write := range o.checkPreconditions(ctx, runtime, writes) {
		switch write.Verb {
		case plan.Read:
			o.unknown.readNext(write.Kind, write.Name)
		case plan.Create:
			creates = append(creates, write)
		default:
			others = append(others, write)
		}
	}
	deadline := runtime.Clock.Now().Add(passBudget)
	for len(creates)+len(others) > 0 && ctx.Err() == nil && !o.view.Outdated() && runtime.Clock.Now().Before(deadline) {
		o.createsPerBatch, o.othersPerBatch = max(o.createsPerBatch, 1), max(o.othersPerBatch, smallBatch)
		batch := slices.Concat(take(&others, o.othersPerBatch), take(&creates, o.createsPerBatch))
		sent, throttled := o.sendBatch(ctx, runtime, batch)
		if len(sent) == 0 {
			break // We are stopping, or reserved names must be read first. Nothing has shown that a wider batch would do.
		}
		results = append(results, sent...)
		// How long the server took does not count, because behind a slow webhook only large batches make progress.
		o.othersPerBatch = min(2*o.othersPerBatch, largestBatch)
		if slices.ContainsFunc(sent, isCreate) {
			o.createsPerBatch = min(2*o.createsPerBatch, largestBatch)
		}
		if slices.ContainsFunc(sent, failedCreate) {
			// The remaining creates would most likely fail too, and each failure costs the server work and is charged to the
			// user's quota.
			creates, o.createsPerBatch = nil, 0
		}
		if throttled {
			// A batch that was cut short has shown little of how a wider one would fare.
			o.createsPerBatch, o.othersPerBatch = min(o.createsPerBatch, 2*len(sent)), min(o.othersPerBatch, 2*len(sent))
			return results, acted
		}
	}
	// The next batch starts at one create again only when the owner has no more work. A plan of MaxWrites probably has more
	// to follow.
	if len(creates)+len(others) == 0 && len(writes) < plan.MaxWrites {
		o.createsPerBatch, o.othersPerBatch = 0, 0
	}
	return results, acted
}

func failedCreate(result Result) bool {
	return result.Write.Verb == plan.Create && (result.Err != nil || result.altered != nil)
}

func take(writes *[]plan.Write, n int) []plan.Write {
	n = min(n, len(*writes))
	taken := (*writes)[:n]
	*writes = (*writes)[n:]
	return taken
}

// sendBatch sends writes together. throttled is true if it left some out, because the rate limit had used up the pass's budget.
// They ask the limiter one at a time, so that an owner with a single write does not wait behind whole batches.
func (o *ownerState) sendBatch(ctx context.Context, runtime *Runtime, batch []plan.Write) (results []Result, throttled bool) {
	var waited time.Duration
	var creates, others int
	for _, write := range batch {
		// Each sort has its own share, or many deletes would keep every create waiting.
		ofItsSort := &others
		if write.Verb == plan.Create {
			ofItsSort = &creates
		}
		if waited >= passBudget && *ofItsSort >= smallBatch {
			throttled = true
			continue
		}
		result := Result{Write: write, generated: write.Generated(), cacheVersion: o.view.Version(write.Kind)}
		if result.generated {
			name, usable := o.nameFor(runtime, write, results)
			if !usable {
				continue
			}
			result.Write.Name = name
		}
		asked := runtime.Clock.Now()
		if runtime.throttle(ctx, write.Verb) != nil {
			return nil, false
		}
		waited += runtime.Clock.Since(asked)
		*ofItsSort++
		result.Write.Body = bodyToSend(result.Write)
		results = append(results, result)
	}
	runtime.Together(len(results), func(i int) { results[i].send(ctx, runtime, o.view) })
	results = slices.DeleteFunc(results, func(result Result) bool { return errors.Is(result.Err, errNotSent) })
	o.record(ctx, runtime, results)
	return results, throttled
}

func (r *Result) send(ctx context.Context, runtime *Runtime, view *informer.View) {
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
func (o *ownerState) nameFor(runtime *Runtime, write plan.Write, batch []Result) (name string, usable bool) {
	for _, reserved := range o.unknown.reservations {
		inBatch := func(result Result) bool { return result.Write.Name == reserved.Name }
		if !reserved.planned.Generated() || reserved.Kind != write.Kind || reserved.planned.Slot != write.Slot || slices.ContainsFunc(batch, inBatch) {
			continue
		}
		// Sending the create without that read would be safe, but a create that fails with AlreadyExists is still charged to
		// the quota.
		if runtime.Clock.Since(reserved.absent) >= absenceTrustedFor {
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
	// The cache trims these. Sending none makes the server keep its own.
	body.SetManagedFields(nil)
	return body
}
