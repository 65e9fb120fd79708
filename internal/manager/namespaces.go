package manager

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// namespaceWatch is the feeds of one namespace, for a manager with Options.OnlyWatchedNamespaces.
type namespaceWatch struct {
	feeds map[object.Kind]*feed.Feed
	// ctx ends when the feeds are to stop.
	ctx context.Context
}

// namespaceWatches has the watch of each namespace that the controllers run.
type namespaceWatches struct {
	mu     sync.Mutex
	byName map[string]namespaceWatch
}

// WatchNamespace fills the caches with one namespace, and so lets the controllers run it, until ctx ends. Then it drops
// that namespace's objects. Whoever ran it before must have stopped. Calls for one namespace must not overlap.
func (m *Manager) WatchNamespace(ctx context.Context, namespace string) {
	watch := namespaceWatch{feeds: map[object.Kind]*feed.Feed{}, ctx: ctx}
	for _, sink := range m.caches.AddNamespace(namespace) {
		watch.feeds[sink.Kind()] = m.newFeed(sink)
	}
	defer m.caches.RemoveNamespace(namespace)
	defer m.namespaces.add(namespace, watch)()

	ctx = klog.NewContext(ctx, klog.FromContext(ctx).WithValues("namespace", namespace))
	var feeds sync.WaitGroup
	for _, f := range watch.feeds {
		feeds.Go(func() { f.Run(ctx) })
	}
	feeds.Wait()
}

func (w *namespaceWatches) add(namespace string, watch namespaceWatch) (remove func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.byName[namespace] = watch
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.byName, namespace)
	}
}

// feedsOf returns every feed of a kind: one, or one for each watched namespace.
func (m *Manager) feedsOf(kind object.Kind) (feeds []*feed.Feed) {
	if f := m.feeds[kind]; f != nil {
		return []*feed.Feed{f}
	}
	m.namespaces.mu.Lock()
	defer m.namespaces.mu.Unlock()
	for _, namespace := range slices.Sorted(maps.Keys(m.namespaces.byName)) {
		feeds = append(feeds, m.namespaces.byName[namespace].feeds[kind])
	}
	return feeds
}

// catchUp waits until the stores of a kind show what was written in a namespace before since, or until ctx ends.
// A namespace that is not watched has nothing to catch up on, as its next watch will begin with a list.
func (m *Manager) catchUp(ctx context.Context, kind object.Kind, namespace string, since time.Time) {
	if f := m.feeds[kind]; f != nil {
		_ = f.CatchUp(ctx, since)
		return
	}
	m.namespaces.mu.Lock()
	watch, watched := m.namespaces.byName[namespace]
	m.namespaces.mu.Unlock()
	if watched {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(watch.ctx, cancel)()
		_ = watch.feeds[kind].CatchUp(ctx, since)
	}
}
