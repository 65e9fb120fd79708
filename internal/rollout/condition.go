package rollout

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The types of our conditions. They are those of kstatus, through which Flux and Helm 4 read a workload.
const (
	reconciling = "Reconciling"
	stalled     = "Stalled"
)

const (
	reasonFilling = "Filling"
	reasonHeld    = "Held"
	reasonBlocked = "Blocked"
	reasonFailed  = "Failed"
	reasonAborted = "Aborted"
)

// Condition is a condition in a workload's status. Ours are True for as long as they are there.
type Condition struct {
	Type, Reason, Message string
	// Since is its lastTransitionTime.
	Since metav1.Time
}

// Ours reports whether the machine writes this condition. Another controller may use the same types.
func (c Condition) Ours() bool {
	switch c.Type {
	case reconciling:
		return c.Reason == reasonFilling || c.Reason == reasonHeld || c.Reason == reasonBlocked
	case stalled:
		return c.Reason == reasonFailed || c.Reason == reasonAborted
	default:
		return false
	}
}

// WithCondition returns a workload's conditions with wanted in place of ours. It returns stored itself if nothing would change.
func WithCondition[C any](stored []C, wanted Condition, read func(C) Condition, write func(Condition) C) []C {
	replaced := func(c C) bool { return read(c).Ours() || (wanted.Ours() && read(c).Type == wanted.Type) }
	if !wanted.Ours() && !slices.ContainsFunc(stored, replaced) {
		return stored
	}
	others := slices.DeleteFunc(slices.Clone(stored), replaced)
	if !wanted.Ours() {
		return others
	}
	if at := slices.IndexFunc(stored, func(c C) bool { return read(c).Type == wanted.Type }); at >= 0 {
		if wanted.Since = read(stored[at]).Since; wanted == read(stored[at]) && len(stored) == len(others)+1 {
			return stored
		}
	}
	return append(others, write(wanted))
}
