// Package worker drives a reconcile.Loop with a workqueue and a pool of goroutines.
package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/reconcile"
)

// Pool is how one loop is run.
type Pool struct {
	Loop    *reconcile.Loop
	Runtime *reconcile.Runtime
	Workers int
	// Panics counts the passes that panicked, by queue.
	Panics *metrics.CounterVec
}

// Run passes over every owner, and then over those that are woken, until ctx ends and the writes in flight are answered.
// It reports whether a write of unknown outcome may still land.
func (p Pool) Run(ctx context.Context) (unsure bool) {
	storage := &order{inBacklog: map[object.Key]bool{}}
	queue := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[object.Key]{
		Name:  p.Loop.Queue,
		Queue: workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[object.Key]{Name: p.Loop.Queue, Queue: storage}),
	})
	// Attach before listing, or a change between the two would be missed.
	detach := p.Loop.Attach(queue.Add)
	defer detach()
	keys := p.Loop.Keys()
	storage.fill(func() {
		for _, key := range keys {
			queue.Add(key)
		}
	})

	var workers sync.WaitGroup
	for range p.Workers {
		workers.Go(func() {
			for key, stopped := queue.Get(); !stopped; key, stopped = queue.Get() {
				if ctx.Err() == nil {
					p.pass(ctx, queue, key)
				}
				queue.Done(key)
			}
		})
	}
	<-ctx.Done()
	queue.ShutDown()
	workers.Wait()
	return p.Loop.Unsure()
}

func (p Pool) pass(ctx context.Context, queue workqueue.TypedDelayingInterface[object.Key], key object.Key) {
	logger := klog.FromContext(ctx).WithValues("object", klog.KRef(key.Namespace, key.Name))
	next := p.Loop.Pass(klog.NewContext(ctx, logger), p.Runtime, key)

	if panicked, ok := errors.AsType[*reconcile.PanicError](next.Err); ok {
		p.Panics.WithLabelValues(p.Loop.Queue).Inc()
		logger.Error(panicked, "A pass panicked; other objects are not affected", "stack", panicked.Stack)
	} else if next.Err != nil && ctx.Err() == nil {
		logger.Error(next.Err, "Cannot plan; will retry")
	}
	switch {
	case next.AtOnce:
		queue.Add(key)
	case !next.At.IsZero():
		queue.AddAfter(key, time.Until(next.At))
	}
}

// Together runs the requests of one batch at once.
func Together(n int, do func(i int)) {
	if n == 1 {
		do(0)
		return
	}
	var requests sync.WaitGroup
	for i := range n {
		requests.Go(func() { do(i) })
	}
	requests.Wait()
}
