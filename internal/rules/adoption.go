package rules

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Adoption is an owner's children and the orphans around it, sorted by what should become of them.
type Adoption[T object.Object] struct {
	// Owned are the children that match.
	Owned []T
	// Adopt and Release are the patches that settle the rest. Plan no other write while there is
	// something to adopt: the count of children is about to change.
	Adopt, Release []plan.Write
}

// Adopt sorts candidates, as a store's ChildrenAndOrphans returns them. belongs says whether one should be owner's.
func Adopt[T object.Object](owner metav1.Object, candidates []T, belongs func(T) bool) Adoption[T] {
	adoption := Adoption[T]{Owned: make([]T, 0, len(candidates))}
	for _, candidate := range candidates {
		meta := object.MetaOf(candidate)
		ours, wanted := meta.Owner.UID == owner.GetUID(), belongs(candidate)
		adoptable := meta.Owner.UID == "" && !meta.Deleting
		switch {
		case ours && wanted:
			adoption.Owned = append(adoption.Owned, candidate)
		case owner.GetDeletionTimestamp() != nil:
			// An owner that is being deleted neither adopts nor releases.
		case ours:
			adoption.Release = append(adoption.Release, plan.PatchObject(candidate, plan.Changes{RemoveOwner: owner.GetUID()}))
		case adoptable && wanted:
			adopt := plan.PatchObject(candidate, plan.Changes{AddOwner: new(object.ControllerRef(owner))})
			// An orphaning delete of the owner may not be in our cache yet. Adopting now would hand
			// the garbage collector the very children that the user meant to keep.
			adopt.IfOwnerAlive = true
			adoption.Adopt = append(adoption.Adopt, adopt)
		}
	}
	return adoption
}

// Writes returns the adoptions and releases.
func (a Adoption[T]) Writes() []plan.Write {
	return slices.Concat(a.Adopt, a.Release)
}

// Matching returns the usual test of whether a child belongs: its labels match selector.
func Matching[T object.Object](selector labels.Selector) func(T) bool {
	return func(child T) bool { return selector.Matches(object.MetaOf(child).Labels) }
}

// OrNothing wraps the conversion of a workload's selector. If the selector is invalid or selects everything, it returns
// one that selects nothing, since the owner could not tell its own children from other objects.
func OrNothing(selector labels.Selector, err error) labels.Selector {
	if err != nil || selector.Empty() {
		return labels.Nothing()
	}
	return selector
}
