package stock

import (
	"fmt"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// write is one change that was made in stock's name. at is when we saw it.
type write struct {
	what string
	at   time.Time
}

// writeIn returns the kind whose stock controller made a change, and what it did. old is nil for a creation.
func writeIn(old, next object.Object) (kind object.Kind, what string) {
	describe := func(verb string) string {
		return fmt.Sprintf("%s %s %s", verb, object.KindOf(next), object.KeyOf(next))
	}
	if object.IsListing(next) {
		if verb := listingWriteIn(old, next); verb != "" {
			return object.KindOf(next), describe(verb)
		}
		return "", ""
	}
	if old == nil {
		if meta := object.MetaOf(next); meta.ByStock && meta.Owner.Is(meta.Owner.Kind) {
			return meta.Owner.Kind, describe("created")
		}
		return "", ""
	}
	if before, hasMetadata := old.(metav1.Object); hasMetadata && stockWroteStatus(before, next.(metav1.Object)) {
		return object.KindOf(next), describe("wrote the status of")
	}
	return "", ""
}

// stockWroteStatus tells a write from a restore of managedFields. The request that puts those back cannot change
// the status too. If a new list shows both as one change, the entry still dates from before the object.
func stockWroteStatus(old, next metav1.Object) bool {
	return isNewWrite(object.StockStatusTime(old), object.StockStatusTime(next), next) && !sameStatus(old, next)
}

// isNewWrite reports whether the time of stock's entry has moved on, to one within the life of obj.
func isNewWrite(before, written time.Time, obj metav1.Object) bool {
	return written.After(before) && !written.Before(obj.GetCreationTimestamp().Time)
}

func sameStatus(a, b metav1.Object) bool {
	statusOf := func(obj metav1.Object) reflect.Value { return reflect.ValueOf(obj).Elem().FieldByName("Status") }
	return !statusOf(a).IsValid() || equality.Semantic.DeepEqual(statusOf(a).Interface(), statusOf(b).Interface())
}
