package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	// passBudget is how long a pass goes on starting batches. Then its owner goes to the back of the queue.
	passBudget = 100 * time.Millisecond
	// Batches grow beyond modestWidth only while our rate limit lets them through at once. When it does not,
	// every write that we queue there is one more that a small owner waits behind.
	modestWidth = 4
	fullWidth   = plan.MaxWrites

	// A generated name has the shape that the server would give it.
	suffixLength = 5
)

// apply sends writes in batches, until the budget is spent. It reports whether there is something new to plan from.
func (o *owner) apply(ctx context.Context, runtime *Runtime, writes []plan.Write) (results []Result, acted bool) {
	acted = len(writes) > 0
	var creates, others []plan.Write
	for _, write := range o.checked(ctx, runtime, writes) {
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
		o.width = max(o.width, 1)
		batch := slices.Concat(take(&others, max(o.width, modestWidth)), take(&creates, o.width))
		sent := o.sendBatch(ctx, runtime, batch)
		if len(sent) == 0 {
			break // Reserved names must be read first. Nothing has shown that a wider batch would do.
		}
		results = append(results, sent...)
		o.adjustWidth(sent)
		if slices.ContainsFunc(sent, failedCreate) {
			// The rest would fail alike, and each failure costs the server and the user's quota.
			creates, o.width = nil, 0
		}
	}
	// Slow start begins anew with each burst, and not with each pass of a long one.
	if len(creates)+len(others) == 0 && len(writes) < plan.MaxWrites {
		o.width = 0
	}
	return results, acted
}

// adjustWidth ignores the time that the server took: behind a slow webhook, only wide batches get anywhere.
func (o *owner) adjustWidth(batch []Result) {
	throttled := slices.ContainsFunc(batch, func(result Result) bool { return result.throttled >= passBudget })
	if o.width < modestWidth || !throttled {
		o.width = min(2*o.width, fullWidth)
	} else {
		o.width = max(o.width/2, modestWidth)
	}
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

func (o *owner) sendBatch(ctx context.Context, runtime *Runtime, batch []plan.Write) []Result {
	var results []Result
	for _, write := range batch {
		result := Result{Write: write, generated: write.Generated(), cacheVersion: o.view.Version(write.Kind)}
		if result.generated {
			name, usable := o.nameFor(runtime, write, results)
			if !usable {
				continue
			}
			result.Write.Name = name
		}
		result.Write.Body = bodyToSend(result.Write)
		results = append(results, result)
	}
	runtime.Together(len(results), func(i int) { results[i].send(ctx, runtime, o.view.Namespace()) })
	results = slices.DeleteFunc(results, func(result Result) bool { return errors.Is(result.Err, errNotSent) })
	o.record(ctx, runtime, results)
	return results
}

func (r *Result) send(ctx context.Context, runtime *Runtime, namespace string) {
	r.throttled, r.Err = runtime.request(ctx, r.Write.Verb, func() (err error) {
		// Abandoning a write at shutdown would only turn a known outcome into an unknown one.
		r.reply, err = runtime.Client.Send(context.WithoutCancel(ctx), namespace, r.Write)
		if err == nil && r.Write.Verify != nil {
			r.altered = r.Write.Verify(r.reply)
		}
		return err
	})
}

// nameFor chooses a name as the server would. We choose it so that we can ask for it if the reply is lost.
func (o *owner) nameFor(runtime *Runtime, write plan.Write, batch []Result) (name string, usable bool) {
	for _, reserved := range o.unknown.reservations {
		inBatch := func(result Result) bool { return result.Write.Name == reserved.Name }
		if !reserved.generated || reserved.Kind != write.Kind || reserved.slot != write.Slot || slices.ContainsFunc(batch, inBatch) {
			continue
		}
		// Resending blindly would be safe, but a 409 is charged to the quota.
		if runtime.Clock.Since(reserved.absent) >= absenceLasts {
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
