// Package worker drives a reconcile.Loop with a workqueue and a pool of goroutines.
package worker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/util/workqueue"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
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
func (p Pool) Run(ctx context.Context) (writesMayLand bool) {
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

	running := &crew{Pool: p, queue: queue, stalls: stalls{last: map[object.Key]time.Time{}}}
	for range p.Workers {
		running.addWorker(ctx)
	}
	<-ctx.Done()
	queue.ShutDown()
	running.workers.Wait()
	return p.Loop.WritesMayLand()
}

// crew is a Pool while it runs.
type crew struct {
	Pool
	queue   workqueue.TypedDelayingInterface[object.Key]
	workers sync.WaitGroup
	stalls  stalls
}

// addWorker starts a worker. One that is replaced in the middle of a pass finishes that pass, and then ends.
func (c *crew) addWorker(ctx context.Context) {
	var replaced atomic.Bool
	client := &impatientClient{client: c.Runtime.Client, stalls: &c.stalls, replace: sync.OnceFunc(func() {
		replaced.Store(true)
		c.addWorker(ctx)
	})}
	runtime := *c.Runtime
	runtime.Client, runtime.Go = client, c.workers.Go
	c.workers.Go(func() {
		for !replaced.Load() {
			key, stopped := c.queue.Get()
			if stopped {
				return
			}
			if ctx.Err() == nil {
				client.key = key
				c.pass(ctx, &runtime, key)
			}
			c.queue.Done(key)
		}
	})
}

func (c *crew) pass(ctx context.Context, runtime *reconcile.Runtime, key object.Key) {
	logger := klog.FromContext(ctx).WithValues("object", klog.KRef(key.Namespace, key.Name))
	next := c.Loop.Pass(klog.NewContext(ctx, logger), runtime, key)

	if panicked, ok := errors.AsType[*panics.Error](next.Err); ok {
		c.Panics.WithLabelValues(c.Loop.Queue).Inc()
		logger.Error(panicked, "A pass panicked; other objects are not affected", "stack", panicked.Stack)
	} else if next.Err != nil && ctx.Err() == nil {
		logger.Error(next.Err, "Cannot plan; will retry")
	}
	switch {
	case next.AtOnce:
		c.queue.Add(key)
	case !next.At.IsZero():
		c.queue.AddAfter(key, time.Until(next.At))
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
