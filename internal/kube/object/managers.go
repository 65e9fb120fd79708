package object

import (
	"bytes"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Field managers, as the server records them in metadata.managedFields.
const (
	OurManager   = "workload-controller-manager"
	StockManager = "kube-controller-manager"
)

// SliceController is the managed-by label of the EndpointSlices that list a Service's pods. It is stock's, so that either side knows the other's.
const SliceController = "endpointslice-controller.k8s.io"

// AnnotationPrefix begins the key of every annotation that is ours.
const AnnotationPrefix = OurManager + "/"

// MetricsPrefix begins the name of each metric that stock does not have.
const MetricsPrefix = "workload_controller_manager"

// longestRequest is how much older than the creationTimestamp the creator's managedFields entry can be. The server stamps
// the entry before admission, and the object after it.
const longestRequest = time.Minute

// TrimManagedFields drops the bulk of obj's managedFields, and keeps what CreatedByStock and StockStatusTime need, or their
// counterparts for a listing.
func TrimManagedFields(obj metav1.Object) {
	if IsListing(obj) {
		obj.SetManagedFields(trimmedListingEntries(obj.GetManagedFields()))
		return
	}
	var kept []metav1.ManagedFieldsEntry
	byStock := CreatedByStock(obj)
	for _, entry := range obj.GetManagedFields() {
		if byStock && ownsSpec(entry) || isStockStatus(entry) {
			entry.FieldsV1 = nil
			kept = append(kept, entry)
		}
	}
	obj.SetManagedFields(kept)
}

// CreatedByStock reports whether kube-controller-manager, and nobody else, has written obj's spec since obj was created. An
// object that was restored from a backup does not count: either the restoring tool has an entry too, or stock's entry is
// older than the object.
func CreatedByStock(obj metav1.Object) (byStock bool) {
	for _, entry := range obj.GetManagedFields() {
		if !ownsSpec(entry) {
			continue
		}
		if !isStock(entry) || predates(entry, obj) {
			return false
		}
		byStock = true
	}
	return byStock
}

// StockStatusTime is when kube-controller-manager last wrote obj's status, or zero if no such write shows.
func StockStatusTime(obj metav1.Object) time.Time {
	for _, entry := range obj.GetManagedFields() {
		if isStockStatus(entry) && entry.Time != nil {
			return entry.Time.Time
		}
	}
	return time.Time{}
}

// ownsSpec reports whether an entry shows a write of the spec. Stock's garbage collector and autoscaler have the same field
// manager as its workload controllers, but write only metadata and /scale.
func ownsSpec(entry metav1.ManagedFieldsEntry) bool {
	return entry.Subresource == "" && (entry.FieldsV1 == nil || bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec"`)))
}

func isStockStatus(entry metav1.ManagedFieldsEntry) bool {
	return isStock(entry) && entry.Subresource == "status"
}

func isStock(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == StockManager }

// predates reports whether an entry is too old to be about this incarnation of obj.
func predates(entry metav1.ManagedFieldsEntry, obj metav1.Object) bool {
	return entry.Time != nil && obj.GetCreationTimestamp().Sub(entry.Time.Time) > longestRequest
}
