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

// TrimManagedFields drops the bulk of obj's managedFields, and keeps what CreatedByStock and StockStatusTime need.
func TrimManagedFields(obj metav1.Object) {
	var kept []metav1.ManagedFieldsEntry
	for _, entry := range obj.GetManagedFields() {
		if isStockCreation(entry) || isStockStatus(entry) {
			entry.FieldsV1 = nil
			kept = append(kept, entry)
		}
	}
	obj.SetManagedFields(kept)
}

// CreatedByStock reports whether kube-controller-manager wrote obj's spec.
func CreatedByStock(obj metav1.Object) bool {
	for _, entry := range obj.GetManagedFields() {
		if isStockCreation(entry) {
			return true
		}
	}
	return false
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
func isStockCreation(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == StockManager && entry.Subresource == "" &&
		(entry.FieldsV1 == nil || bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec"`)))
}

func isStockStatus(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == StockManager && entry.Subresource == "status"
}
