package housekeeping

import (
	"context"

	"k8s.io/client-go/rest"
)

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
