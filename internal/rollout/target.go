package rollout

import "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/intervals"

// Course says which revision a Target moves the pods to.
type Course int

const (
	// Free leaves the pods to the strategy: the workload has not opted in, or its rollout is complete.
	Free Course = iota
	// ToAll gives all pods the revision. Until they have it, the base may serve beside it.
	ToAll
	// Return gives all pods the revision. The others were undone, and get no new pod.
	Return
	// Split gives some pods the revision, and keeps the others on the base.
	Split
	// Back takes the revision from all pods, as it was aborted. They get the base, or what Ordinals has for them.
	Back
)

// Target is what a strategy moves toward. The zero Target gives all pods the workload's template.
type Target struct {
	Course Course
	// Revision names the revision that is rolled out. It is the current one, unless the template has changed during a pause.
	Revision string
	// Base is "" if there is no base that pods can be made from. Under Split and Back, the running
	// old pods then stay as they are, and missing ones are made from Revision.
	Base string
	// BaseTwins name other revisions with the template of Base. Their pods need not be replaced.
	BaseTwins []string
	// Under Split, Updated pods are to have the revision and Rest the base. They add up to one more than is wanted if the canary is a surge.
	Updated, Rest int64
	// Provisional is true until the beginning of the rollout is stored. No pod may be replaced before that.
	Provisional bool
	// ReplacesUnavailable is true if a pod that is to get another revision need not wait for its turn while it is unavailable.
	ReplacesUnavailable bool
	// Ordinals lists, by revision name, the ordinals that have been given a revision other than the base. No ordinal is listed twice.
	Ordinals map[string]intervals.Set
}

// Limited reports whether the revision is kept from some pods.
func (t Target) Limited() bool { return t.Course == Split || t.Course == Back }

// RevisionOf names the revision that an ordinal has been given, or else the base.
func (t Target) RevisionOf(ordinal int) string {
	for name, ordinals := range t.Ordinals {
		if ordinals.Has(ordinal) {
			return name
		}
	}
	return t.Base
}

// target allows no more than both the present record and the next one do.
func (m *machine) target(present, next record) Target {
	t := Target{Revision: m.Current.Name}
	if present.Phase == complete {
		return t
	}
	t.ReplacesUnavailable = m.hasSteps || m.abortOnFailure || present.Phase == aborted
	if m.base.usable() {
		t.Base, t.BaseTwins = m.base.Name, m.base.Twins
	}
	if m.Ordinals != nil && present.Phase != returning {
		t.Ordinals = m.agreedOrdinals(present, next)
	}
	presentSize, presentAll := m.size(present)
	nextSize, nextAll := m.size(next)
	if next.Phase == aborted {
		// Pods go back once the abort is stored. Until then they stay.
		nextSize = m.updated(present)
	}
	switch {
	case present.Phase == aborted:
		t.Course = Back
		return t
	case present.Phase == returning:
		t.Course = Return
		return t
	case presentAll && (nextAll || (m.Strategy == Recreate && nextSize > 0)):
		t.Course = ToAll
	default:
		t.Course, t.Updated = Split, min(presentSize, nextSize)
	}
	if !m.Interchangeable {
		// A scale-down shrinks the step, but must not replace a serving pod just to take it back to the base.
		t.Updated = max(t.Updated, m.Current.Size)
	}
	if t.Rest = max(0, m.Wanted-t.Updated); !m.hasReplacedBase(present) {
		t.Rest = max(t.Rest, min(m.Wanted, 1))
	}
	return t
}
