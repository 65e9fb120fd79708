package feed

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions"
)

const (
	pollInterval = 5 * time.Millisecond
	retryDelay   = time.Second
	// The server sends a bookmark two seconds before a watch times out. Otherwise it sends one a minute.
	bookmarkTimeoutSeconds = 3
)

// errNoBookmark is no fault of the server's: the API promises no bookmarks, and without the watch cache none are sent.
var errNoBookmark = errors.New("the watch ended without a bookmark")

// WaitSynced waits for the first list. It fails only when ctx ends.
func (f *Feed) WaitSynced(ctx context.Context) error { return poll(ctx, f.Synced) }

// CatchUp waits until the store shows every write that the server had answered at since. Whoever takes over from
// another writer needs this, or it repeats the other's last writes. It fails only when ctx ends.
func (f *Feed) CatchUp(ctx context.Context, since time.Time) error {
	select {
	case f.catchingUp <- struct{}{}:
		defer func() { <-f.catchingUp }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		if err := poll(ctx, func() bool { return !f.sink.Stale() }); err != nil || f.isCurrent(since) {
			return err
		}
		err := f.reach(ctx, since)
		if err == nil {
			continue
		}
		if ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Cannot tell whether the cache is current; will retry", "resource", f.source.Resource())
		}
		select {
		case <-time.After(retryDelay):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// reach returns once the store has reached the server's present version, has been listed after since, or has gone stale.
func (f *Feed) reach(ctx context.Context, since time.Time) error {
	cached, asked := f.sink.Version(), time.Now()
	present, err := f.source.Version(ctx)
	if err != nil {
		return err
	}
	if versions.Older(present, cached) {
		f.sink.Invalidate() // The server was put back to a backup.
		return nil
	}
	version, err := f.lastChange(ctx, present)
	if errors.Is(err, errNoBookmark) || apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
		klog.FromContext(ctx).Info("No watch can tell whether the cache is current; listing again", "resource", f.source.Resource(), "reason", err)
		f.sink.Invalidate()
		return nil
	}
	if err != nil {
		return err
	}
	reached := func() bool { return !versions.Older(f.sink.Version(), version) }
	err = poll(ctx, func() bool { return reached() || f.sink.Stale() || f.isCurrent(since) })
	if reached() {
		f.noteCurrent(asked)
	}
	return err
}

func (f *Feed) isCurrent(since time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.currentAsOf.Before(since)
}

func (f *Feed) noteCurrent(asOf time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if asOf.After(f.currentAsOf) {
		f.currentAsOf = asOf
	}
}

// lastChange returns a version that the store's own watch will reach, and after which nothing changed up to present.
// The server's present version will not do: writes to other resources raise it, and an idle watch does not hear of those.
func (f *Feed) lastChange(ctx context.Context, present string) (string, error) {
	from := f.sink.Version()
	last := from
	if !versions.Older(last, present) {
		return last, nil
	}
	watcher, err := f.source.Watch(ctx, metav1.ListOptions{
		ResourceVersion: from, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(bookmarkTimeoutSeconds)),
	})
	if err != nil {
		return "", err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		obj, ok := event.Object.(object.API)
		if !ok {
			return "", apierrors.FromObject(event.Object)
		}
		version := obj.GetResourceVersion()
		if event.Type != watch.Bookmark {
			last = version
		}
		if !versions.Older(version, present) {
			return last, nil
		}
	}
	return "", cmp.Or(ctx.Err(), errNoBookmark)
}

func poll(ctx context.Context, done func() bool) error {
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) { return done(), nil })
}
