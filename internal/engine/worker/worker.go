package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// Pool is the workers of one loop.
type Pool struct {
	Loop    *reconcile.Loop
	Runtime *reconcile.Runtime
	Workers int
	// Panics counts the passes that panicked, by queue.
	Panics *metrics.CounterVec
}

// Run runs a pass for every owner, and then for those that are woken, until ctx ends and the writes in flight are answered.
// It reports whether a write of unknown outcome may still land.
func (p Pool) Run(ctx context.Context) (writesMayLand bool) {
	queue := NewQueue(p.Loop.Queue, func(key object.Key) string { return key.Namespace })
	// Attach before listing, or a change between the two would be missed.
	detach := p.Loop.Attach(queue.Add)
	defer detach()
	queue.addBacklog(p.Loop.Keys())

	recentStalls := &stalls{last: map[string]time.Time{}}
	queue.run(ctx, p.Workers, func(worker workerControls) func(object.Key) {
		client := &impatientClient{client: p.Runtime.Client, stalls: recentStalls, replace: worker.replace}
		runtime := *p.Runtime
		runtime.Client, runtime.Questions.Go = client, worker.spawn
		return func(key object.Key) { p.pass(ctx, queue, &runtime, key) }
	})
	return p.Loop.WritesMayLand()
}

// pass runs one pass, and queues the owner again for the time that the pass asks for.
func (p Pool) pass(ctx context.Context, queue *Queue[object.Key], runtime *reconcile.Runtime, key object.Key) {
	logger := klog.FromContext(ctx).WithValues("object", klog.KRef(key.Namespace, key.Name))
	next := p.Loop.Pass(klog.NewContext(ctx, logger), runtime, key)

	if panicked, ok := errors.AsType[*panics.Error](next.Err); ok {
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
