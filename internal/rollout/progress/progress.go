// Package progress is what users are told of a rollout, by explain, the commands and the metrics.
package progress

import (
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// Phase is what a rollout is doing.
type Phase string

// The phases. A failed rollout stays where it is, and an aborted one goes back.
const (
	Complete    Phase = "Complete"
	Progressing Phase = "Progressing"
	Held        Phase = "Held"
	Blocked     Phase = "Blocked"
	Failed      Phase = "Failed"
	Aborted     Phase = "Aborted"
)

// Report is where the rollout of an owner's template stands.
type Report struct {
	Phase Phase
	// Revision and Attempt are what a command must name.
	Revision, Attempt int64
	// Step counts from 1, and is Steps+1 for the implied last one. It is 0 if no step applies, or the steps cannot be read.
	Step, Steps int
	// Limited is true while our annotations keep the template from some pods. Size is how many of the Wanted pods may have the template.
	Limited      bool
	Size, Wanted int64
	// Until is when the wait of a held rollout ends, and zero if it does not end by itself.
	Until  time.Time
	Paused bool
	// Deferred is true while a pause keeps the rollout of the template from beginning. Another template could still get its number.
	Deferred bool
	// Unrecorded is true until the controller has stored the rollout's beginning. A promotion that comes before that is not obeyed.
	Unrecorded bool
	// LastGood names the ReplicaSet or ControllerRevision that an abort goes back to, if there is one.
	LastGood string
	// Summary is the state of the rollout in one clause. Cause is what the cluster said of a failure or a block.
	Summary, Cause string
	// Condition is the type of the rollout's condition in the workload's status, if any.
	Condition string
	// Failure completes a sentence about the revision, if it has failed or was aborted.
	Failure string
	// Check is the check of this step once it has begun, or the one that has failed the rollout. It may be nil.
	Check *Check
	// AwaitsCheck is true while the step is held for its check.
	AwaitsCheck bool
	// CanaryPods counts the updated pods that have the canary label.
	CanaryPods int

	// Promotable is true if a promotion would let the rollout go on.
	Promotable bool
	// Pending is the command that was given and is yet to be obeyed. Promoted is the value of the last promotion that was obeyed.
	Pending, Promoted string
	// LeftOver has the values of commands that are not obeyed, as they were there before they could apply.
	LeftOver []string
}

// Check is where the check of a step stands.
type Check struct {
	// Job is "" while the check cannot run. JobExists is false before it is created and after it is deleted, or if Jobs cannot be seen.
	Job       string `json:"job,omitempty"`
	JobExists bool   `json:"jobExists"`
	// Verdict is Passed, Failed or "".
	Verdict string `json:"verdict,omitempty"`
	// Cause is why it has failed, or why it has been undecided since UndecidedSince.
	Cause          string    `json:"cause,omitempty"`
	UndecidedSince time.Time `json:"undecidedSince,omitzero"`
}

func (r *Report) String() string { return r.Summary }

// In returns the report in a plan, or nil. Only a preview has one for a workload in which our annotations have no say.
func In(p plan.Plan) *Report {
	report, _ := p.Progress.(*Report)
	return report
}

// Notable reports whether our annotations have a say: the rollout has steps, is kept from some pods, has failed or is blocked.
func (r *Report) Notable() bool {
	return r.Step > 0 || r.Limited || r.Phase == Failed || r.Phase == Blocked
}
