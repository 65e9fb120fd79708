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

// AnnotationPrefix begins the key of every annotation that is ours.
const AnnotationPrefix = OurManager + "/"

// longestRequest bounds how far the time of a creator's entry, taken before admission, precedes the creationTimestamp.
const longestRequest = time.Minute

// TrimManagedFields drops the bulk of obj's managedFields, and keeps what CreatedByStock and StockStatusTime need.
func TrimManagedFields(obj metav1.Object) {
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

// CreatedByStock reports whether kube-controller-manager alone wrote obj's spec, and in this life of obj.
// An entry that came from a backup stands beside that of the tool that restored it, or is older than the object.
func CreatedByStock(obj metav1.Object) (byStock bool) {
	for _, entry := range obj.GetManagedFields() {
		if !ownsSpec(entry) {
			continue
		}
		if entry.Manager != StockManager || entry.Time != nil && obj.GetCreationTimestamp().Sub(entry.Time.Time) > longestRequest {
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

// The garbage collector and the autoscaler share stock's name, but write only metadata and /scale.
func ownsSpec(entry metav1.ManagedFieldsEntry) bool {
	return entry.Subresource == "" && (entry.FieldsV1 == nil || bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec"`)))
}

func isStockStatus(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == StockManager && entry.Subresource == "status"
}
