// Package housekeeping is what the garbage collector and namespace deletion share. Both work on every resource
// that the server offers, and so have no planner.
//
// Their caches only tell them what to work on. Before they delete anything, they check with the server.
package housekeeping

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// LongestRetry limits the back-off of an object whose sync keeps failing.
const LongestRetry = 30 * time.Second

// Object is the metadata of an object of any kind.
type Object = metav1.PartialObjectMetadata

// IgnoreNotFound returns nil for a NotFound error, and any other error as it is.
func IgnoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// Runner runs a controller that has no planner until ctx ends, and fails only if it cannot start.
// A write that lands after it has returned must do no harm, as nobody waits for it.
type Runner func(ctx context.Context, options RunOptions) error

// RunOptions are what a Runner works with.
type RunOptions struct {
	// Watching is the identity that lists and watches, and Acting the one that writes.
	Watching, Acting *rest.Config
	Workers          int
	// CountPodDeletion, if set, is called for each pod that is deleted by name.
	CountPodDeletion func(reason string)
}
