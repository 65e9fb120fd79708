// Package retry decides when an owner's failed writes are sent again. A pass asks Admit which of its writes may go,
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

// Owner is the retries of one owner. Only its pass may call the methods.
type Owner struct {
	lines    *Lines
	key      object.Key
	backoffs backoffs
	// generation is that of the spec which the last plan was made from.
	generation int64

	// These are about the pass between Admit and Close.
	planned []plan.Write
	sent    []Outcome
	hasTurn bool
}

// For returns the retries of an owner that has had no failure yet.
func (ls *Lines) For(key object.Key) *Owner { return &Owner{lines: ls, key: key} }

// Admission is what may be sent of a plan.
type Admission struct {
	// Writes have those with the fewest failures first.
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
	// Unsent is true if it comes from a read, and not from sending the write.
	Unsent bool
}

func (o Outcome) isCreate() bool { return o.Write.Verb == plan.Create }

// FailedCreate reports whether a create has left its planner without the object.
func (o Outcome) FailedCreate() bool { return o.isCreate() && (o.Err != nil || o.Altered != nil) }

// StopsCreates reports whether the owner's other creates would most likely fail too.
func (o Outcome) StopsCreates() bool { return o.FailedCreate() && !o.Isolated }

// Failures has the last reported error of each write that is still wanted.
func (o *Owner) Failures() []plan.Failure { return o.backoffs.failures() }

// Admit begins a pass. generation is that of the spec which p was made from.
func (o *Owner) Admit(p plan.Plan, generation int64, now time.Time) (a Admission) {
	if generation != o.generation {
		o.generation = generation
		o.backoffs.forgetRefusals() // The new spec may be what admission wanted.
	}
	a.PlanAgain = o.backoffs.keepOnlyFor(p, now)
	turn := o.lines.requestTurn(o.key, o.backoffs.firstRefusal(), now)
	if turn.early {
		o.backoffs.makeRefusalsDue(now)
	}
	o.planned, o.hasTurn = p.Writes, turn.granted
	a.Writes, a.RetryAt = o.backoffs.sendable(p.Writes, turn.granted, now)
	a.RetryAt = plan.Earliest(a.RetryAt, turn.at)
	if p.Status != nil {
		_, a.StatusRetryAt = o.backoffs.sendable([]plan.Write{*p.Status}, false, now)
	}
	return a
}

// Record takes in the outcomes of writes that were sent together.
func (o *Owner) Record(now time.Time, batch ...Outcome) {
	// A stored create ends the back-off of an isolated failure for the same slot, and that of no other failure.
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
		if !outcome.Unsent {
			o.sent = append(o.sent, outcome)
		}
	}
}

// Close ends a pass. waitsForSeat is true if some writes could not be sent for want of one. It reports whether the owner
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

// Leave is for a pass that has not got as far as Close. Nobody should wait behind an owner that cannot take its turn.
func (o *Owner) Leave() {
	o.planned, o.sent, o.hasTurn = nil, nil, false
	o.lines.leave(o.key)
}
