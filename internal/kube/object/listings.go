package object

import (
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ListingField is a field of an EndpointSlice or an Endpoints, by its key in managedFields. These kinds have no spec or status.
type ListingField string

// The fields that say where a Service's traffic goes. Each is an atomic list, so it belongs to whoever changed it last.
const (
	SliceEndpoints   ListingField = "f:endpoints"
	SlicePorts       ListingField = "f:ports"
	EndpointsSubsets ListingField = "f:subsets"
)

// IsListing reports whether obj is an EndpointSlice or an Endpoints.
func IsListing(obj Object) bool {
	kind, _ := LookupKind(obj)
	return kind == EndpointSlice || kind == Endpoints
}

// ListingWrite returns the field manager that last changed field, and when it last wrote obj. The manager is "" if it is ours.
func ListingWrite(obj metav1.Object, field ListingField) (manager string, at time.Time) {
	for _, entry := range obj.GetManagedFields() {
		if entry.Manager == OurManager || entry.Time == nil {
			continue
		}
		if _, owns := listingFieldsIn(entry)[field]; owns {
			return entry.Manager, entry.Time.Time
		}
	}
	return "", time.Time{}
}

// trimmedListingEntries returns no more than Creator and ListingWrite need.
func trimmedListingEntries(entries []metav1.ManagedFieldsEntry) (kept []metav1.ManagedFieldsEntry) {
	for _, entry := range entries {
		if entry.Manager == OurManager {
			entry.FieldsV1 = nil
		} else {
			fields, _ := json.Marshal(listingFieldsIn(entry)) // A map of strings to nothing cannot fail.
			entry.FieldsV1 = metav1.NewFieldsV1(string(fields))
		}
		kept = append(kept, entry)
	}
	return kept
}

// listingFieldsIn decodes the entry, since a label may have the name of a field.
func listingFieldsIn(entry metav1.ManagedFieldsEntry) map[ListingField]struct{} {
	var fields map[ListingField]struct{}
	if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
		return nil
	}
	delete(fields, "f:metadata")
	delete(fields, "f:addressType")
	return fields
}
