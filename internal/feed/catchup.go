package feed

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
)

const (
	pollInterval = 5 * time.Millisecond
	retryDelay   = time.Second
	// The server sends a bookmark two seconds before a watch times out. Otherwise it sends one a minute.
	bookmarkTimeoutSeconds = 3
)

// WaitSynced waits for the first list. It fails only when ctx ends.
func (f *Feed) WaitSynced(ctx context.Context) error { return f.waitFor(ctx, 1) }

// CatchUp waits until the store shows every write that the server had answered when the call began.
// Whoever takes over from another writer needs this, or it repeats the other's last writes.
// It fails only when ctx ends.
func (f *Feed) CatchUp(ctx context.Context) error {
	if err := f.WaitSynced(ctx); err != nil {
		return err
	}
	// The target is taken once. Where bookmarks lag, a new one for each try would never be reached.
	var present string
	return wait.PollUntilContextCancel(ctx, retryDelay, true, func(ctx context.Context) (_ bool, err error) {
		var version uint64
		if present == "" {
			present, err = f.client.Version(ctx, f.Kind())
		}
		if err == nil {
			version, err = f.lastChange(ctx, present)
		}
		if err != nil {
			klog.FromContext(ctx).Error(err, "Cannot tell whether the cache is current; will retry", "resource", f.Kind().Resource())
			return false, nil
		}
		return true, f.waitFor(ctx, version)
	})
}

// lastChange returns a version that the store's own watch will reach, and after which nothing changed up to present.
// The server's present version will not do: writes to other resources raise it, and an idle watch does not hear of those.
func (f *Feed) lastChange(ctx context.Context, present string) (uint64, error) {
	from := f.sink.Version()
	last, target := object.Version(from), object.Version(present)
	if last >= target {
		return last, nil
	}
	watcher, err := f.client.Watch(ctx, f.Kind(), metav1.ListOptions{
		ResourceVersion: from, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(bookmarkTimeoutSeconds)),
	})
	if err != nil {
		return 0, err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		obj, ok := event.Object.(object.API)
		if !ok {
			return 0, apierrors.FromObject(event.Object)
		}
		version := object.Version(obj.GetResourceVersion())
		if event.Type != watch.Bookmark {
			last = version
		}
		if version >= target {
			return last, nil
		}
	}
	return 0, errors.New("the watch ended without a bookmark")
}

func (f *Feed) waitFor(ctx context.Context, version uint64) error {
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) {
		return object.Version(f.sink.Version()) >= version, nil
	})
}
