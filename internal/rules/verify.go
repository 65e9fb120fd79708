package rules

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// SameOwner checks that the child still has its controller.
func SameOwner(sent, stored object.API) error {
	want, got := object.OwnerOf(sent), object.OwnerOf(stored)
	if got.UID != want.UID || got.Name != want.Name || !got.Is(want.Kind) {
		return fmt.Errorf("has lost its owner reference to %s %s", want.Kind, want.Name)
	}
	return nil
}

// Adoptable is like SameOwner, but accepts a child with no controller at all, which its owner will adopt.
func Adoptable(sent, stored object.API) error {
	if object.OwnerOf(stored).UID == "" {
		return nil
	}
	return SameOwner(sent, stored)
}

// SelectedBy checks that the child's labels match its owner's selector, if that is usable.
func SelectedBy(selector labels.Selector) plan.Check {
	return func(_, stored object.API) error {
		got := labels.Set(stored.GetLabels())
		if _, usable := selector.Requirements(); usable && !selector.Matches(got) {
			return fmt.Errorf("has the labels {%s}, which do not match the selector {%s}", got, selector)
		}
		return nil
	}
}

// SameLabelAmong checks that the child has kept key, or else one of the labels that would stand in for it.
func SameLabelAmong(key string, standIns ...string) plan.Check {
	return func(sent, stored object.API) error {
		kept := func(key string) bool {
			value, set := sent.GetLabels()[key]
			return set && stored.GetLabels()[key] == value
		}
		if !kept(key) && !slices.ContainsFunc(standIns, kept) {
			return fmt.Errorf("has lost the label %s=%s", key, sent.GetLabels()[key])
		}
		return nil
	}
}

// SameNode checks that a pod is still bound or pinned to the node that it was made for.
func SameNode(sent, stored object.API) error {
	if want := slim.PodOf(sent).Node; slim.PodOf(stored).Node != want {
		return fmt.Errorf("has lost the node affinity that ties it to node %s", want)
	}
	return nil
}

// SameIndex checks that a pod of an Indexed Job still has the annotations with its index and the failures of that index.
func SameIndex(sent, stored object.API) error {
	switch want, got := slim.PodOf(sent).Index, slim.PodOf(stored).Index; {
	case got == nil || got.Completion != want.Completion:
		return fmt.Errorf("has lost the annotation %s=%d", batchv1.JobCompletionIndexAnnotation, want.Completion)
	case *got != *want:
		return fmt.Errorf("has lost the annotations that count the failures of index %d", want.Completion)
	}
	return nil
}
