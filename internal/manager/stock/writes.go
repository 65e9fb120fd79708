package stock

import (
	"fmt"
	"maps"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// write is a change such as only a controller should make.
type write struct {
	// kind is the Definition.Owns of the controller whose work this is.
	kind object.Kind
	// manager is the field manager that made it.
	manager string
	verb    string
	key     object.Key
	// objectKind is the kind of the object that was written. It differs from kind for a child.
	objectKind object.Kind
	// at is when we saw it.
	at time.Time
}

func (w write) String() string {
	who := w.manager
	if who != object.StockManager {
		who = fmt.Sprintf("field manager %q, which acts as a controller manager,", who)
	}
	return fmt.Sprintf("%s %s %s %s", who, w.verb, w.objectKind, w.key)
}

// writeIn reports whether somebody else has done a controller's work in a change. old is nil for a creation.
func writeIn(old, next object.Object) (w write, found bool) {
	w = write{kind: object.KindOf(next), objectKind: object.KindOf(next), key: object.KeyOf(next)}
	switch {
	case isMirroredOrCustomSlice(next): // No controller of ours writes these.
	case old == nil:
		meta := object.MetaOf(next)
		if object.IsListing(next) {
			w.verb, w.manager = "created", meta.Creator
		} else if meta.Owner.Is(meta.Owner.Kind) {
			w.verb, w.manager, w.kind = "created", meta.Creator, meta.Owner.Kind
		}
	case object.IsListing(next):
		w.verb, w.manager = "changed", listingWriter(old.(object.API), next.(object.API))
	default:
		if before, hasMetadata := old.(metav1.Object); hasMetadata {
			w.verb, w.manager = "wrote the status of", statusWriter(before, next.(metav1.Object))
		}
	}
	return w, w.manager != "" && w.manager != object.OurManager
}

// TimeOfWrite returns when, by the server's clock, another manager made a change: the creation of next, or else its last
// write of the status. The server takes both times before its admission policies see the write. It is zero if nothing shows.
func TimeOfWrite(old, next object.Object) (at time.Time) {
	pod, isPod := next.(*slim.Pod)
	whole, hasMetadata := next.(metav1.Object)
	switch {
	case old == nil && isPod:
		return pod.Created.Time()
	case old == nil && hasMetadata:
		return whole.GetCreationTimestamp().Time
	case hasMetadata:
		for _, written := range object.StatusWrites(whole) {
			if written.After(at) {
				at = written
			}
		}
	}
	return at
}

// statusWriter returns the field manager that has changed the status, or "". Restoring managedFields is no such write: that request
// cannot change the status too, and if a relist shows both as one change, the restored entry is older than the object.
func statusWriter(old, next metav1.Object) (manager string) {
	for manager, written := range object.StatusWrites(next) {
		if before := maps.Collect(object.StatusWrites(old)); isNewWrite(before[manager], written, next) && !sameStatus(old, next) {
			return manager
		}
	}
	return ""
}

// isNewWrite reports whether the time of an entry has moved on, to one within the life of obj.
func isNewWrite(before, written time.Time, obj metav1.Object) bool {
	return written.After(before) && !written.Before(obj.GetCreationTimestamp().Time)
}

func sameStatus(a, b metav1.Object) bool {
	statusOf := func(obj metav1.Object) reflect.Value { return reflect.ValueOf(obj).Elem().FieldByName("Status") }
	return !statusOf(a).IsValid() || equality.Semantic.DeepEqual(statusOf(a).Interface(), statusOf(b).Interface())
}
