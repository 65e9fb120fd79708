package worker

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

const firstRetry = 20 * time.Millisecond

// ErrWaiting asks for a retry although nothing has failed. It is for a wait whose end no watch event will announce.
var ErrWaiting = errors.New("waiting")

// RetryQueue is the worker loop for code that has no planner: a key is synced until that succeeds.
type RetryQueue[K comparable] struct {
	*Queue[K]
	backoff workqueue.TypedRateLimiter[K]
}

// NewRetryQueue returns a queue in which the back-off of a failing key doubles up to longestRetry. name is as for NewQueue.
func NewRetryQueue[K comparable](name string, longestRetry time.Duration) *RetryQueue[K] {
	return &RetryQueue[K]{
		Queue:   NewQueue[K](name, nil),
		backoff: workqueue.NewTypedItemExponentialFailureRateLimiter[K](firstRetry, longestRetry),
	}
}

// Run calls sync for each key until ctx ends, and then shuts the queue down. A panic counts as a failure of that key alone.
func (q *RetryQueue[K]) Run(ctx context.Context, workers int, sync func(context.Context, K) error) {
	handle := func(key K) { q.syncOrRetry(ctx, key, sync) }
	q.run(ctx, workers, func(workerControls) func(K) { return handle })
}

func (q *RetryQueue[K]) syncOrRetry(ctx context.Context, key K, sync func(context.Context, K) error) {
	var err error
	panicked := panics.Catch(func() { err = sync(ctx, key) })
	switch logger := klog.FromContext(ctx); {
	case panicked != nil:
		logger.Error(panicked, "A worker panicked; other objects are not affected", "object", key, "stack", panicked.Stack)
	case err == nil || ctx.Err() != nil:
		q.backoff.Forget(key)
		return
	case errors.Is(err, ErrWaiting) || apierrors.IsConflict(err):
		logger.V(2).Info("Will check again", "object", key, "reason", err)
	default:
		logger.Error(err, "Will retry", "object", key)
	}
	q.AddAfter(key, q.backoff.When(key))
}
