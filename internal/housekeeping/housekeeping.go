// Package housekeeping is what the garbage collector and namespace deletion share. Both work on every resource
// that the server offers, and so have no planner.
//
// Their caches only tell them what to work on. Before they delete anything, they check with the server.
package housekeeping

import (
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LongestRetry limits the back-off of an object whose sync keeps failing.
const LongestRetry = 30 * time.Second

// Object is the metadata of an object of any kind.
type Object = metav1.PartialObjectMetadata

// IgnoreNotFound is for a request whose aim is met if its object is gone.
func IgnoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
