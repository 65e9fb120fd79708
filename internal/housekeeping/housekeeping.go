// Package housekeeping is what the controllers below it share. They do for a cluster without stock what its
// workloads take for granted: collect garbage, empty namespaces, supply ServiceAccounts and release claims.
//
// Their caches hold metadata only, last for one term and serve to wake them. What they destroy, they first check with the server.
package housekeeping

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

const (
	firstRetry = 20 * time.Millisecond
	lastRetry  = 30 * time.Second
)

// ErrWaiting asks for another look later, at something that is no failure and whose end no event will tell of.
var ErrWaiting = errors.New("waiting")

// Queue holds the keys that need a look.
type Queue[K comparable] struct {
	workqueue.TypedRateLimitingInterface[K]
}

// NewQueue returns a queue that has name in metrics. Work shuts it down.
func NewQueue[K comparable](name string) Queue[K] {
	backOff := workqueue.NewTypedItemExponentialFailureRateLimiter[K](firstRetry, lastRetry)
	return Queue[K]{workqueue.NewTypedRateLimitingQueueWithConfig(backOff, workqueue.TypedRateLimitingQueueConfig[K]{Name: name})}
}

// Work runs the watchers, and calls look for each key until it succeeds. It returns when ctx has ended and they all have.
func (q Queue[K]) Work(ctx context.Context, workers int, look func(context.Context, K) error, watchers ...*Watcher) {
	var running sync.WaitGroup
	for _, watcher := range watchers {
		running.Go(func() { watcher.RunWithContext(ctx) })
	}
	for range workers {
		running.Go(func() {
			for key, stopped := q.Get(); !stopped; key, stopped = q.Get() {
				if ctx.Err() == nil {
					q.handle(ctx, key, look)
				}
				q.Done(key)
			}
		})
	}
	<-ctx.Done()
	q.ShutDown()
	running.Wait()
}

func (q Queue[K]) handle(ctx context.Context, key K, look func(context.Context, K) error) {
	var err error
	panicked := confine(klog.FromContext(ctx), key, func() { err = look(ctx, key) })
	switch {
	case panicked: // It has been logged.
	case err == nil || ctx.Err() != nil:
		q.Forget(key)
		return
	case errors.Is(err, ErrWaiting) || apierrors.IsConflict(err):
		klog.FromContext(ctx).V(2).Info("Will look again", "object", key, "reason", err)
	default:
		klog.FromContext(ctx).Error(err, "Will retry", "object", key)
	}
	q.AddRateLimited(key)
}

// IgnoreNotFound is for a request whose aim is met if its object is gone.
func IgnoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
