package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

const (
	// passBudget is how long a pass goes on starting batches. Then its owner goes to the back of the queue.
	passBudget = 100 * time.Millisecond
	// A pass with at most fewWrites left gets finishBudget instead. Stopping just short of the end would cost another pass and another status write.
	fewWrites    = 16
	finishBudget = 500 * time.Millisecond
	// However long the rate limit makes a batch wait, it sends up to smallBatch creates and as many other writes.
	smallBatch   = 4
	largestBatch = 32
)

// unsent are the writes of a pass that have yet to be sent.
type unsent struct{ creates, others []plan.Write }

func (u *unsent) len() int { return len(u.creates) + len(u.others) }

func (u *unsent) add(writes ...plan.Write) {
	for _, write := range writes {
		if write.Verb == plan.Create {
			u.creates = append(u.creates, write)
		} else {
			u.others = append(u.others, write)
		}
	}
}

func (u *unsent) budget() time.Duration {
	if u.len() <= fewWrites {
		return finishBudget
	}
	return passBudget
}

// apply sends writes in batches until the budget is spent, or until stopAt if that is set. acted is true if there is something new to plan from.
func (o *ownerState) apply(ctx context.Context, runtime *Runtime, writes []plan.Write, stopAt time.Time) (results []Result, acted bool) {
	var left unsent
	for _, write := range o.checkPreconditions(ctx, runtime, writes) {
		if write.Verb == plan.Read {
			o.unknown.readNext(write.Kind, write.Name)
		} else {
			left.add(write)
		}
	}
	began, cutShort := runtime.Clock.Now(), false
	var b batch
	hasTime := func() bool { return runtime.Clock.Now().Before(plan.Earliest(began.Add(left.budget()), stopAt)) }
	maySend := func() bool { return ctx.Err() == nil && !o.view.Outdated() && hasTime() }
	for left.len() > 0 && !cutShort && maySend() {
		o.createsPerBatch, o.othersPerBatch = max(o.createsPerBatch, 1), max(o.othersPerBatch, smallBatch)
		b = o.sendBatch(ctx, runtime, slices.Concat(take(&left.others, o.othersPerBatch), take(&left.creates, o.createsPerBatch)))
		results = append(results, b.results...)
		left.add(b.seatless...)
		// A batch has no results if the controller is stopping, no seat is free, or reserved names must be read first.
		cutShort = len(b.results) == 0 || b.throttled
		o.sizeNextBatch(b)
		if slices.ContainsFunc(b.results, stopsCreates) {
			// The remaining creates would most likely fail too, and each failure costs the server work and is charged to the
			// user's quota.
			left.creates = nil
		}
	}
	// The next batch starts at one create again only when the owner has no more work. A plan of MaxListed probably has more
	// to follow, and a create that failed is planned again.
	sentAll := !cutShort && left.len() == 0
	moreToFollow := len(writes) >= plan.MaxListed || slices.ContainsFunc(results, failedCreate)
	if sentAll && !moreToFollow {
		o.createsPerBatch, o.othersPerBatch = 0, 0
	}
	o.seats.EndPass(b.seatless)
	onlyWaits := len(b.seatless) > 0 && len(results)+len(o.unknown.toRead) == 0
	return results, len(writes) > 0 && !onlyWaits
}

// sizeNextBatch sizes the next batch by the results of b. How long the server took does not count, because behind a slow webhook only
// large batches make progress.
func (o *ownerState) sizeNextBatch(b batch) {
	if len(b.results) == 0 {
		return
	}
	stored := 0
	for _, result := range b.results {
		if storedCreate(result) {
			stored++
		}
	}
	o.othersPerBatch *= 2
	switch {
	case slices.ContainsFunc(b.results, stopsCreates):
		o.createsPerBatch = 0
	case slices.ContainsFunc(b.results, failedCreate):
		// If the batch was too wide for the server, this settles just above what it takes. If failures come by chance, it still grows.
		o.createsPerBatch = stored + stored/4 + 1
	case stored > 0:
		o.createsPerBatch *= 2
	}
	widest := largestBatch
	if b.throttled {
		widest = min(widest, 2*len(b.results)) // A batch that was cut short has shown little of how a wider one would fare.
	}
	o.createsPerBatch, o.othersPerBatch = min(o.createsPerBatch, widest), min(o.othersPerBatch, widest)
}

func isCreate(result Result) bool     { return result.Write.Verb == plan.Create }
func failedCreate(result Result) bool { return result.outcome().FailedCreate() }
func storedCreate(result Result) bool { return isCreate(result) && !failedCreate(result) }
func stopsCreates(result Result) bool { return result.outcome().StopsCreates() }

func take(writes *[]plan.Write, n int) []plan.Write {
	n = min(n, len(*writes))
	taken := (*writes)[:n]
	*writes = (*writes)[n:]
	return taken
}
