package object

import (
	"bytes"
	"iter"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Field managers, as the server records them in metadata.managedFields.
const (
	OurManager   = "workload-controller-manager"
	StockManager = "kube-controller-manager"
)

// SliceController is the managed-by label of the EndpointSlices that list a Service's pods. We use stock's value, so that each takes over the other's slices.
const SliceController = "endpointslice-controller.k8s.io"

// AnnotationPrefix begins the key of every annotation that is ours.
const AnnotationPrefix = OurManager + "/"

// MetricsPrefix begins the name of each metric that stock does not have.
const MetricsPrefix = "workload_controller_manager"

// longestRequest is how much older than the creationTimestamp the creator's managedFields entry can be. The server stamps
// the entry before admission, and the object after it.
const longestRequest = time.Minute

// TrimManagedFields drops the bulk of obj's managedFields, and keeps what Creator, StatusWrites and ListingWrite need.
func TrimManagedFields(obj metav1.Object) {
	if IsListing(obj) {
		obj.SetManagedFields(trimmedListingEntries(obj.GetManagedFields()))
		return
	}
	var kept []metav1.ManagedFieldsEntry
	hasCreator := Creator(obj) != ""
	for _, entry := range obj.GetManagedFields() {
		if (hasCreator && ownsSpec(entry)) || isOthersStatus(entry) {
			entry.FieldsV1 = nil
			kept = append(kept, entry)
		}
	}
	obj.SetManagedFields(kept)
}

// Creator returns the field manager that alone has written obj's spec since obj was created, or "". An object that came with
// the entries of its backup has none: either the restoring tool has an entry too, or the old entry is older than the object.
func Creator(obj metav1.Object) (creator string) {
	// For an EndpointSlice or an Endpoints every entry counts, since one without pods has only metadata.
	allCount := IsListing(obj)
	for _, entry := range obj.GetManagedFields() {
		if !allCount && !ownsSpec(entry) {
			continue
		}
		if (creator != "" && entry.Manager != creator) || predates(entry, obj) {
			return ""
		}
		creator = entry.Manager
	}
	return creator
}

// SentPreemptionPolicy reports whether a pod's creator has sent that field. Admission fills it in, so unless a template has it,
// the pod is a copy of another, as a restore or "kubectl replace --force" makes.
func SentPreemptionPolicy(pod metav1.Object) bool {
	return slices.ContainsFunc(pod.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "" && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:preemptionPolicy"`))
	})
}

// StatusWrites yields each field manager but ours that shows as a writer of obj's status, with the time of its last write.
func StatusWrites(obj metav1.Object) iter.Seq2[string, time.Time] {
	return func(yield func(string, time.Time) bool) {
		for _, entry := range obj.GetManagedFields() {
			if isOthersStatus(entry) && entry.Time != nil && !yield(entry.Manager, entry.Time.Time) {
				return
			}
		}
	}
}

// ownsSpec reports whether an entry shows a write of the spec. Stock's garbage collector and autoscaler have the same field
// manager as its workload controllers, but write only metadata and /scale.
func ownsSpec(entry metav1.ManagedFieldsEntry) bool {
	return entry.Subresource == "" && (entry.FieldsV1 == nil || bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec"`)))
}

func isOthersStatus(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager != OurManager && entry.Subresource == "status"
}

// predates reports whether an entry is too old to be about this incarnation of obj.
func predates(entry metav1.ManagedFieldsEntry, obj metav1.Object) bool {
	return entry.Time != nil && obj.GetCreationTimestamp().Sub(entry.Time.Time) > longestRequest
}
