package plan

import (
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Feedback tells a planner what became of its earlier plans for this owner. A restart empties it.
//
// A planner goes on listing the writes that it wants, failed or not. They are retried under a back-off.
type Feedback struct {
	// Continued is false in the owner's first pass. An empty Failures then does not mean that earlier writes succeeded.
	Continued bool
	// Failures has the last error of each write that is still wanted and has not succeeded since.
	Failures []Failure
	// Reserved has the Write.Slot of each create with a generated name whose outcome is unknown. Its object may still
	// appear.
	Reserved []string
	// MayLand names the objects that may still appear because their create has an unknown outcome, even if no plan wants
	// them now.
	MayLand []Ref
	// Reads lists the objects that the server was asked about since the previous plan.
	Reads []Ref
	// Created lists the objects that the previous plan created under names of its own choice. They may be gone already.
	Created []Ref
	// Replies has the server's replies to those writes of the previous plan that no store will show, such as to a scale.
	Replies []object.API
	// Answers has the answers that have arrived so far to the previous plan's questions.
	Answers map[Question]Answer
}

// Ref names an object in the owner's namespace.
type Ref struct {
	Kind object.Kind
	Name string
}

// Failure is a write that the server refused, or did not answer.
type Failure struct {
	Verb Verb
	Kind object.Kind
	// Target is the write's name, or else its slot.
	Target  string
	Err     error
	RetryAt time.Time
}

// Failed returns a failure of a write with that verb and kind, or nil.
func (f Feedback) Failed(verb Verb, kind object.Kind) *Failure {
	for i, failure := range f.Failures {
		if failure.Verb == verb && failure.Kind == kind {
			return &f.Failures[i]
		}
	}
	return nil
}

// mostFailuresSkipped keeps a plan small even if every one of two billion writes is refused.
const mostFailuresSkipped = 16 * MaxListed

// MaxCreates is how many creates a planner should list if each has its own name or slot, such as a node.
// Failed creates raise the limit, or enough refused ones would keep all later ones out of every plan.
func (f Feedback) MaxCreates() int {
	failed := 0
	for _, failure := range f.Failures {
		if failure.Verb == Create {
			failed++
		}
	}
	// The limit grows in steps of MaxListed. A create that is new to the plan is tried at once, so steps of one would make each failure set off the next.
	return MaxListed + min(failed-failed%MaxListed, mostFailuresSkipped)
}

// MayLandBeside returns an object of kind, other than the named one, that may yet be created, or "".
func (f Feedback) MayLandBeside(kind object.Kind, name string) string {
	for _, ref := range f.MayLand {
		if ref.Kind == kind && ref.Name != name {
			return ref.Name
		}
	}
	return ""
}

// JustRead reports whether the object was read from the server since the previous plan. If so, the pass sees it as the
// server had it, and if the pass does not see it, it does not exist.
func (f Feedback) JustRead(kind object.Kind, name string) bool {
	return slices.Contains(f.Reads, Ref{Kind: kind, Name: name})
}

// JustCreated reports whether the server confirmed the previous plan's creation of an object.
func (f Feedback) JustCreated(kind object.Kind, name string) bool {
	return slices.Contains(f.Created, Ref{Kind: kind, Name: name})
}
