package stock

import (
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

type endpoints = corev1.Endpoints //nolint:staticcheck // Deprecated, but still served and read.

// listingWriteIn returns what stock's controller of that kind did to an EndpointSlice or an Endpoints, or "". old is nil for a creation.
func listingWriteIn(old, next object.Object) (verb string) {
	switch slice, isSlice := next.(*discoveryv1.EndpointSlice); {
	case isSlice && slice.Labels[discoveryv1.LabelManagedBy] != object.SliceController:
		return ""
	case old == nil && object.ListingCreatedByStock(next.(object.API)):
		return "created"
	case old != nil && stockChangedListing(old.(object.API), next.(object.API)):
		return "changed"
	}
	return ""
}

func stockChangedListing(old, next object.API) bool {
	switch after := next.(type) {
	case *discoveryv1.EndpointSlice:
		before := old.(*discoveryv1.EndpointSlice)
		return stockChanged(old, next, object.SliceEndpoints, before.Endpoints, after.Endpoints) ||
			stockChanged(old, next, object.SlicePorts, before.Ports, after.Ports)
	case *endpoints:
		return stockChanged(old, next, object.EndpointsSubsets, old.(*endpoints).Subsets, after.Subsets)
	}
	return false
}

// stockChanged reports whether a field changed along with stock's entry for it. A patch by stock's garbage
// collector moves the time of that same entry, and so does a restore of managedFields, but neither changes the field.
func stockChanged[T any](old, next object.API, field object.ListingField, before, after []T) bool {
	return isNewWrite(object.StockListingTime(old, field), object.StockListingTime(next, field), next) && !equality.Semantic.DeepEqual(before, after)
}
