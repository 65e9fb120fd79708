package stock

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

type endpoints = corev1.Endpoints //nolint:staticcheck // Deprecated, but still served and read.

// isMirroredOrCustomSlice is true of an EndpointSlice that is not the work of the controller that we replace.
func isMirroredOrCustomSlice(obj object.Object) bool {
	slice, isSlice := obj.(*discoveryv1.EndpointSlice)
	return isSlice && slice.Labels[discoveryv1.LabelManagedBy] != object.SliceController
}

// listingWriter returns the field manager that has changed the addresses or ports of an EndpointSlice or an Endpoints, or "".
func listingWriter(old, next object.API) string {
	switch after := next.(type) {
	case *discoveryv1.EndpointSlice:
		before := old.(*discoveryv1.EndpointSlice)
		return cmp.Or(
			fieldWriter(old, next, object.SliceEndpoints, before.Endpoints, after.Endpoints),
			fieldWriter(old, next, object.SlicePorts, before.Ports, after.Ports))
	case *endpoints:
		return fieldWriter(old, next, object.EndpointsSubsets, old.(*endpoints).Subsets, after.Subsets)
	}
	return ""
}

// fieldWriter returns the field manager whose entry has changed along with a field. A patch by stock's garbage
// collector moves the time of that same entry, and so does a restore of managedFields, but neither changes the field.
func fieldWriter[T any](old, next object.API, field object.ListingField, before, after []T) string {
	manager, written := object.ListingWrite(next, field)
	lastManager, lastWritten := object.ListingWrite(old, field)
	if lastManager != manager {
		lastWritten = time.Time{}
	}
	if isNewWrite(lastWritten, written, next) && !equality.Semantic.DeepEqual(before, after) {
		return manager
	}
	return ""
}
