package steps

import (
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// progress is what is stored on a revision, as JSON. Later releases must be able to read it.
type progress struct {
	// Of names the revision. "kubectl rollout undo" and stock between them copy the annotation to others, where it is void.
	Of string `json:"of"`
	// Good is the number that the revision had when it was last seen complete, or found serving in place of one that was.
	Good int64 `json:"good,omitempty"`

	// Revision is the number of the rollout that all the rest is about. A revision that is used again gets a higher one.
	Revision  int64     `json:"revision,omitempty"`
	Attempt   int64     `json:"attempt,omitempty"`
	RetriedAt time.Time `json:"retriedAt,omitzero"`
	// From names the last good revision.
	From string `json:"from,omitempty"`

	// Steps is the digest of the schedule that Step counts in. It is empty if no steps apply, and Skipped may say why.
	Steps   string `json:"steps,omitempty"`
	Skipped skip   `json:"skipped,omitempty"`
	Step    int    `json:"step,omitempty"`
	// Limit is how many pods may be updated, or nil for all. Granted is the highest that it has been.
	Limit   *int64 `json:"limit,omitempty"`
	Granted int64  `json:"granted,omitempty"`
	// NoRoom is true if there has never been room for an updated pod beside an old one.
	NoRoom bool `json:"noRoom,omitempty"`
	// Promoted is the last promote annotation that was obeyed, and Full true if that ended the steps.
	Promoted string `json:"promoted,omitempty"`
	Full     bool   `json:"full,omitempty"`

	// Wanted is the number of pods that Hold and Clock were brought up to date for.
	Wanted   int64     `json:"wanted,omitempty"`
	Hold     *hold     `json:"hold,omitempty"`
	Clock    clock     `json:"clock,omitzero"`
	PausedAt time.Time `json:"pausedAt,omitzero"`
	Failure  *failure  `json:"failure,omitempty"`
}

// hold is a step whose pods have all been available.
type hold struct {
	// Step is the step as it was written, so that an edit of another one does not restart the wait.
	Step string `json:"step"`
	// Since is when the wait began, and zero while a pod that was available is not.
	Since time.Time `json:"since,omitzero"`
	// IdleSince is set while a timed wait stands still, as scaling has left no updated pod to watch.
	IdleSince time.Time `json:"idleSince,omitzero"`
	// Available counts the pods that the wait relies on. Each had turned ready by ReadyBy, which is by the nodes' clocks.
	// So one that was replaced, or unready for a moment, is missed even if no manager was running then.
	Available int64     `json:"available,omitempty"`
	ReadyBy   slim.Time `json:"readyBy,omitempty"`
	// Restarts has the restarts from before the first wait, by podKey. A pod that is not listed had at most OtherRestarts.
	Restarts      map[string]int32 `json:"restarts,omitempty"`
	OtherRestarts int32            `json:"otherRestarts,omitempty"`
}

// clock is the progress deadline's. It is zero while that does not run.
type clock struct {
	Since time.Time `json:"since"`
	// Ready is how many updated pods were ready then. More than that is progress.
	Ready int64 `json:"ready,omitempty"`
}

type failure struct {
	Reason failureReason `json:"reason"`
	// Cause is in the cluster's words, and outlasts the pods that it is about.
	Cause string `json:"cause,omitempty"`
}

type failureReason string

const (
	timedOut  failureReason = "TimedOut"
	restarted failureReason = "Restarted"
	commanded failureReason = "AbortCommand"
)

// progressOf returns what is stored on a revision. Whatever cannot be read counts as nothing.
func progressOf(revision *Revision) progress {
	value, found := revision.Annotations[optin.Progress]
	var p progress
	if !found || json.Unmarshal([]byte(value), &p) != nil || p.Of != revision.Name || p.Step < 0 || p.Limit != nil && *p.Limit < 0 {
		return progress{}
	}
	return p
}

// encode returns the annotation's value for the named revision, or "" if there is nothing to store.
func (p progress) encode(name string) string {
	if p.Good == 0 && p.Revision == 0 {
		return ""
	}
	p.Of = name
	value, _ := json.Marshal(p) // Only a time beyond the year 9999 could fail.
	return string(value)
}

func (p progress) stepped() bool { return p.Steps != "" }

func (p progress) failedBy(reason failureReason) bool {
	return p.Failure != nil && p.Failure.Reason == reason
}

func (p progress) waiting() bool {
	return p.Hold != nil && !p.Hold.Since.IsZero() && p.Hold.IdleSince.IsZero()
}

// namedBy reports whether a command is meant for this attempt.
func (p progress) namedBy(a address) bool { return a.revision == p.Revision && a.attempt == p.Attempt }

func (p progress) limitedTo(pods int64) progress {
	p.Limit, p.Granted = &pods, max(p.Granted, pods)
	return p
}

// withoutSteps lets the rollout go on to all pods.
func (p progress) withoutSteps() progress {
	if p.stepped() {
		p.Clock = clock{}
	}
	p.Steps, p.Step, p.Limit, p.Granted, p.NoRoom, p.Full, p.Hold = "", 0, nil, 0, false, false, nil
	return p
}

// MarkedAborted reports whether the annotations of a ReplicaSet show that its rollout was aborted. It is only for
// explaining a deletion: they may be out of date, which only the Deployment's planner can tell.
func MarkedAborted(set metav1.Object) bool {
	annotations := set.GetAnnotations()
	if mark := annotations[optin.FailedRevision]; mark != "" && mark == annotations[rules.RevisionKey] {
		return true
	}
	failure := progressOf(&Revision{Name: set.GetName(), Annotations: annotations}).Failure
	return failure != nil && (failure.Reason == commanded || optin.Switch(&plan.Plan{}, set, optin.AbortOnFailure))
}
