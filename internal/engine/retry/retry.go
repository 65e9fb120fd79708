// Package retry decides when an owner's failed writes are sent again. A pass asks Begin which of its writes may go,
// tells Record what became of each batch, and ends with Close.
//
// Each write has a back-off of its own (backoffs.go). Creates that admission refuses also take turns with those of
// other owners (lines.go), and creates that it alters back off for longer (altered.go).
package retry

import (
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Owner holds the back-offs of one owner. Only that owner's pass may call the methods.
type Owner struct {
	lines    *Lines
	key      object.Key
	backoffs backoffs
	// generation is the owner's metadata.generation as the last plan saw it.
	generation int64

	// These fields describe the running pass, from Begin to Close.
	planned []plan.Write
	sent    []Outcome
	hasTurn bool
}

// For returns the retries of an owner that has had no failure yet.
func (ls *Lines) For(key object.Key) *Owner { return &Owner{lines: ls, key: key} }

// Due is the part of a plan that may be sent now.
type Due struct {
	// Writes are sorted with the fewest failures first.
	Writes []plan.Write
	// RetryAt is when another write is due, and StatusRetryAt when the status is. Each is zero if nothing waits for a time.
	RetryAt, StatusRetryAt time.Time
	// PlanAgain is true if the plan may still reflect a failure that no longer matters, say in a condition.
	PlanAgain bool
}

// Outcome is what became of one write.
type Outcome struct {
	// Write is as the plan had it.
	Write plan.Write
	// Err is why it was not stored. Reported is true if the planner is to be told of that.
	Err      error
	Reported bool
	// Altered is the error of Write.Verify, if admission changed what was stored.
	Altered error
	// Isolated is true of a create that failed while another of its kind was stored, and so says nothing about the rest.
	Isolated bool
	// FromRead is true if the outcome was learnt from a read, and not from sending the write.
	FromRead bool
}

func (o Outcome) isCreate() bool { return o.Write.Verb == plan.Create }

// FailedCreate reports whether a create has left its planner without the object.
func (o Outcome) FailedCreate() bool { return o.isCreate() && (o.Err != nil || o.Altered != nil) }

// StopsCreates reports whether the owner's other creates would most likely fail too.
func (o Outcome) StopsCreates() bool { return o.FailedCreate() && !o.Isolated }

// Failures has the last reported error of each write that is still wanted.
func (o *Owner) Failures() []plan.Failure { return o.backoffs.failures() }

// Begin starts a pass. generation is the owner's metadata.generation as p saw it.
func (o *Owner) Begin(p plan.Plan, generation int64, now time.Time) (due Due) {
	if generation != o.generation {
		o.generation = generation
		o.backoffs.forgetRefusals() // The new spec may be what admission wanted.
	}
	due.PlanAgain = o.backoffs.keepOnlyFor(p, now)
	turn := o.lines.requestTurn(o.key, o.backoffs.firstRefusal(), now)
	if turn.early {
		o.backoffs.makeRefusalsDue(now)
	}
	o.planned, o.hasTurn = p.Writes, turn.granted
	due.Writes, due.RetryAt = o.backoffs.sendable(p.Writes, turn.granted, now)
	due.RetryAt = plan.Earliest(due.RetryAt, turn.at)
	if p.Status != nil {
		_, due.StatusRetryAt = o.backoffs.sendable([]plan.Write{*p.Status}, false, now)
	}
	return due
}

// Record takes in the outcomes of writes that were sent together.
func (o *Owner) Record(now time.Time, batch ...Outcome) {
	// The order matters: a success ends the back-off of an isolated failure for the same slot, but must not end that of any other failure.
	for _, outcome := range batch {
		if outcome.Isolated {
			o.backoffs.add(outcome, now)
		}
	}
	for _, outcome := range batch {
		if outcome.Err == nil && outcome.Altered == nil {
			o.backoffs.endAfterSuccess(outcome.Write)
		}
	}
	for _, outcome := range batch {
		if outcome.Altered != nil {
			o.backoffs.addAltered(outcome.Write, outcome.Altered, now)
		} else if outcome.Err != nil && !outcome.Isolated {
			o.backoffs.add(outcome, now)
		}
		if !outcome.FromRead {
			o.sent = append(o.sent, outcome)
		}
	}
}

// Close ends a pass. waitsForSeat is true if some writes found no free seat. Close reports whether the owner
// has used up a turn, and so must plan again to get back in line.
func (o *Owner) Close(waitsForSeat bool, now time.Time) (planAgain bool) {
	planned, sent, hadTurn := o.planned, o.sent, o.hasTurn
	o.planned, o.sent, o.hasTurn = nil, nil, false
	o.backoffs.paceRefusals(sent, now)
	o.backoffs.spreadFailures(sent, planned)
	switch tried := slices.ContainsFunc(sent, Outcome.isCreate); {
	case !hadTurn:
		return false
	case !tried && waitsForSeat:
		o.lines.keepTurn(o.key)
		return false
	default:
		o.lines.endTurn(o.key, tried && !slices.ContainsFunc(sent, Outcome.FailedCreate))
		return true
	}
}

// Leave ends a pass that did not reach Close. The owner leaves its line, so that nobody waits behind an owner that cannot take its turn.
func (o *Owner) Leave() {
	o.planned, o.sent, o.hasTurn = nil, nil, false
	o.lines.leave(o.key)
}
