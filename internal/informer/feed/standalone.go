package feed

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// Standalone is a store with a feed of its own, for objects that the controllers' shared watches do not carry.
type Standalone[T informer.WholeItem] struct {
	store  *informer.Store[T]
	feed   *Feed
	listed chan struct{}
}

// NewStandalone returns a store of source's objects. trim, unless nil, drops from each what need not be kept.
// handle is told of every change, and of every object of every list. If it panics, that is logged and the change is skipped.
func NewStandalone[T informer.WholeItem](logger klog.Logger, source Source, trim func(T), handle func(informer.Change[T])) *Standalone[T] {
	caches := &informer.Caches{}
	store := informer.StoreOf(caches, informer.Shape[T]{
		Same: func(_, _ T) bool { return false },
		Convert: func(obj object.API) T {
			if trim != nil {
				trim(obj.(T))
			}
			return obj.(T)
		},
	})
	store.OnListAndChange(handle)
	caches.OnPanic(func(_ object.Kind, err *panics.Error) {
		logger.Error(err, "An event handler panicked; other objects are not affected", "resource", source.Resource(), "stack", err.Stack)
	})
	listed := make(chan struct{})
	caches.OnListed(sync.OnceFunc(func() { close(listed) }))
	return &Standalone[T]{store: store, feed: New(source, store.Sink, func() {}), listed: listed}
}

// Run feeds the store until ctx ends.
func (s *Standalone[T]) Run(ctx context.Context) { s.feed.Run(ctx) }

// Start is Run in the background. It returns once the handler has been told of the first list, and fails only when ctx ends.
func (s *Standalone[T]) Start(ctx context.Context) error {
	go s.Run(ctx)
	select {
	case <-s.listed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Unlisted says why the first list has not arrived, or is nil once it has.
func (s *Standalone[T]) Unlisted() error {
	if s.feed.Synced() {
		return nil
	}
	return cmp.Or(s.feed.Problem(), errors.New("waiting for a list of "+s.feed.source.Resource()))
}

// All returns every object as the watch last showed it.
func (s *Standalone[T]) All() []T { return s.store.All() }
