package rollout

import (
	"encoding/json"
	"reflect"
	"slices"
	"time"
)

// recordVersion is the stored format that this release writes. migrate.go reads the earlier ones.
const recordVersion = 3

// phase is the state of the machine.
type phase string

const (
	// filling waits for the pods of a step, or for all pods once no step is left.
	filling phase = "Filling"
	// waiting is at a step whose pods have all been available, until its time is over or it is promoted.
	waiting  phase = "Waiting"
	complete phase = "Complete"
	// failed stays at the pods that it has. Without steps, it goes on trying.
	failed phase = "Failed"
	// aborted keeps all pods on the base.
	aborted phase = "Aborted"
	// returning gives all pods a revision that completed before. It has no base, and cannot fail.
	returning phase = "Returning"
)

// record is the state of a workload's latest rollout. It is stored as JSON, which later releases must be able to read.
// It is passed by value, and its slices and maps are replaced but never changed.
type record struct {
	Version int `json:"version"`
	// Of names the revision that holds this copy. kubectl and stock copy annotations to other objects, where it is void.
	Of string `json:"of"`
	// Sequence rises with each change. Of a workload's copies, the one with the highest Sequence counts.
	Sequence int64 `json:"sequence"`

	Phase phase `json:"phase"`
	// Revision names what is rolled out. Commands address it by Number and Attempt.
	Revision string `json:"revision"`
	Number   int64  `json:"number"`
	Attempt  int64  `json:"attempt"`
	// Base names the revision that the other pods keep, and that an abort goes back to.
	Base string `json:"base,omitempty"`
	// Completed names the revisions that completed and were not undone since, oldest first. Going back to one is a return.
	Completed []string `json:"completed,omitempty"`

	Terms    *terms     `json:"terms,omitempty"`
	Position position   `json:"position,omitzero"`
	Ordinals assignment `json:"ordinals,omitzero"`
	Commands spent      `json:"commands,omitzero"`

	// Wait is set in the phase Waiting, and Failure in Failed and Aborted.
	Wait    wait    `json:"wait,omitzero"`
	Failure failure `json:"failure,omitzero"`
	// Check is set in the phase Waiting, and after a failure that it has caused.
	Check stepCheck `json:"check,omitzero"`
	// Unchecked is true until the rollout is past its last check, so that its pods being available proves nothing.
	// It is stored because a later failure or edit clears Check.
	Unchecked bool `json:"unchecked,omitempty"`
	// Crash is the cause of a crash that has yet to fail the rollout. A pause or a lost write can put that off until the proof is gone.
	Crash string `json:"crash,omitempty"`
	// Served is true once an updated pod has been available.
	Served bool `json:"served,omitempty"`
	// Blocked is why the rollout cannot move, once that has lasted for a deadline's length.
	Blocked string `json:"blocked,omitempty"`

	// Proven and Clock are the evidence. They change with every pod, so storing them may wait for evidenceDelay.
	Proven proven `json:"proven,omitzero"`
	Clock  clock  `json:"clock,omitzero"`
}

// failure is why a rollout has failed.
type failure struct {
	Reason failureReason `json:"reason"`
	// Cause is in the cluster's words, and outlasts the pods that it is about.
	Cause string `json:"cause,omitempty"`
	// Template is the digest of an aborted template without its restartedAt, by which a restart of it is recognised.
	Template string `json:"template,omitempty"`
	// Restarted is true if there has been such a restart.
	Restarted bool `json:"restarted,omitempty"`
}

type failureReason string

const (
	timedOut    failureReason = "TimedOut"
	crashed     failureReason = "Restarted"
	unsteady    failureReason = "Unsteady"
	checkFailed failureReason = "CheckFailed"
	commanded   failureReason = "AbortCommand"
)

// stopwatch adds up the times in which it runs. The zero stopwatch stands still at 0.
type stopwatch struct {
	// Since is when it was last started, and zero while it stands still. Before is what it had counted until then.
	Since  time.Time     `json:"since,omitzero"`
	Before time.Duration `json:"before,omitempty"`
}

func (s stopwatch) running() bool { return !s.Since.IsZero() }

func (s stopwatch) runIf(run bool, now time.Time) stopwatch {
	switch {
	case run == s.running():
		return s
	case run:
		return stopwatch{Since: now, Before: s.Before}
	default:
		return stopwatch{Before: s.Before + max(0, now.Sub(s.Since))}
	}
}

// reaches is when the stopwatch will have counted length, or zero if it stands still.
func (s stopwatch) reaches(length time.Duration) time.Time {
	if !s.running() {
		return time.Time{}
	}
	return s.Since.Add(length - s.Before)
}

// underWay reports whether the rollout is moving toward its revision, and can fail.
func (r record) underWay() bool { return r.Phase == filling || r.Phase == waiting }

// decodeRecord reads the copy on the named revision. Anybody may have written the annotation, so its values are checked too.
func decodeRecord(value, holder string) (r record, valid bool) {
	if json.Unmarshal([]byte(value), &r) != nil || r.Version != recordVersion || r.Of != holder {
		return record{}, false
	}
	knownPhase := slices.Contains([]phase{filling, waiting, complete, failed, aborted, returning}, r.Phase)
	inRange := r.Sequence > 0 && r.Number >= 0 && r.Attempt > 0 &&
		r.Position.Step >= 0 && r.Position.Step <= mostSteps+2 && r.Position.Kept >= 0
	return r, knownPhase && inRange
}

// encode returns the copy for the named revision.
func (r record) encode(holder string) string {
	r.Version, r.Of = recordVersion, holder
	value, _ := json.Marshal(r) // Only a time beyond the year 9999 could fail.
	return string(value)
}

// same reports whether two records are equal apart from Version and Of. It relies on empty lists being nil, and on times being in UTC.
func (r record) same(other record) bool {
	r.Version, r.Of = other.Version, other.Of
	return reflect.DeepEqual(r, other)
}

func (r record) withoutEvidence() record {
	r.Proven, r.Clock = proven{}, clock{}
	return r
}
