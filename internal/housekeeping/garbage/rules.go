package garbage

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
)

// ownerState is what is known of one owner of an object.
type ownerState int

const (
	// unknown is an owner about which the server could not be asked, or did not answer.
	unknown ownerState = iota
	present
	// leaving is an owner that is being deleted in the foreground, and waits for its dependents.
	leaving
	gone
)

// verdict is what to do with an object. The zero verdict leaves it alone.
type verdict struct {
	// deleteWith, if set, is the policy to delete it with.
	deleteWith metav1.DeletionPropagation
	// keepOnly, if not empty, replaces its owners.
	keepOnly []metav1.OwnerReference
}

// verdictFor decides what to do with an object, given the state of each of its owners.
func verdictFor(obj *housekeeping.Object, owners []ownerState, hasDependents bool) verdict {
	if len(owners) == 0 || slices.Contains(owners, unknown) {
		return verdict{}
	}
	var kept []metav1.OwnerReference
	for i, owner := range owners {
		if owner == present {
			kept = append(kept, obj.OwnerReferences[i])
		}
	}
	switch {
	case len(kept) == len(owners):
		return verdict{}
	case len(kept) > 0:
		return verdict{keepOnly: kept}
	// A policy in the request replaces the one that the object's finalizers ask for.
	case slices.Contains(obj.Finalizers, metav1.FinalizerOrphanDependents):
		return verdict{deleteWith: metav1.DeletePropagationOrphan}
	case slices.Contains(obj.Finalizers, metav1.FinalizerDeleteDependents), hasDependents && slices.Contains(owners, leaving):
		return verdict{deleteWith: metav1.DeletePropagationForeground}
	}
	return verdict{deleteWith: metav1.DeletePropagationBackground}
}

// ownerStateIn reads the server's answer to a GET of an owner's name.
func ownerStateIn(found *housekeeping.Object, err error, owner metav1.OwnerReference) ownerState {
	switch {
	case isObjectNotFound(err, owner.Name):
		return gone
	case err != nil || found.UID == "":
		return unknown
	case found.UID != owner.UID:
		return gone
	case inForeground(found):
		return leaving
	}
	return present
}

// isObjectNotFound tells "no such object" from the 404 of a proxy, or of a server that does not have the resource just now.
func isObjectNotFound(err error, name string) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) &&
		status.ErrStatus.Details != nil && status.ErrStatus.Details.Name == name
}

func inForeground(obj *housekeeping.Object) bool {
	return obj.DeletionTimestamp != nil && slices.Contains(obj.Finalizers, metav1.FinalizerDeleteDependents)
}

func orphaning(obj *housekeeping.Object) bool {
	return obj.DeletionTimestamp != nil && slices.Contains(obj.Finalizers, metav1.FinalizerOrphanDependents)
}

// mayOwn reports whether the namespaces allow the ownership: a reference never reaches into another namespace.
func mayOwn(owner, dependent *housekeeping.Object) bool {
	return owner.Namespace == "" || owner.Namespace == dependent.Namespace
}

func refersTo(dependent, owner *housekeeping.Object) bool {
	return slices.ContainsFunc(dependent.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == owner.UID })
}

func blocks(dependent, owner *housekeeping.Object) bool {
	return mayOwn(owner, dependent) && slices.ContainsFunc(dependent.OwnerReferences, func(ref metav1.OwnerReference) bool {
		return ref.UID == owner.UID && ptr.Deref(ref.BlockOwnerDeletion, false)
	})
}
