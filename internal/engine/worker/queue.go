// Package worker has the one worker loop: a workqueue, and the goroutines that take keys from it.
// A Pool runs the passes of a reconcile.Loop on it, and a RetryQueue any function that returns an error.
package worker

import (
	"context"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/util/workqueue"
)

// Queue is a workqueue in which namespaces take turns, and changes go before the backlog of the first list.
type Queue[K comparable] struct {
	workqueue.TypedDelayingInterface[K]
	storage *order[K]
}

// NewQueue returns a queue that has name in metrics, or no metrics if name is empty.
// With a nil namespaceOf, keys come out in their order of arrival. The queue has a goroutine until it is shut down.
func NewQueue[K comparable](name string, namespaceOf func(K) string) *Queue[K] {
	if namespaceOf == nil {
		namespaceOf = func(K) string { return "" }
	}
	storage := &order[K]{namespaceOf: namespaceOf, inBacklog: map[K]bool{}}
	return &Queue[K]{storage: storage, TypedDelayingInterface: workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[K]{
		Name:  name,
		Queue: workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[K]{Name: name, Queue: storage}),
	})}
}

func (q *Queue[K]) addBacklog(keys []K) {
	q.storage.setFilling(true)
	defer q.storage.setFilling(false)
	for _, key := range keys {
		q.Add(key)
	}
}

// workerControls are what a handler can ask of the worker that runs it.
type workerControls struct {
	// replace starts another worker, once however often it is called. This worker finishes its key, and then ends.
	replace func()
	// spawn starts a goroutine that the loop waits for before it returns.
	spawn func(func())
}

// run hands each key to one of the workers, each of which gets its own handler from newHandler.
// When ctx ends it shuts the queue down, and returns once the handlers have.
func (q *Queue[K]) run(ctx context.Context, workers int, newHandler func(workerControls) func(K)) {
	var running sync.WaitGroup
	var startWorker func()
	startWorker = func() {
		var replaced atomic.Bool
		handle := newHandler(workerControls{spawn: running.Go, replace: sync.OnceFunc(func() {
			replaced.Store(true)
			startWorker()
		})})
		running.Go(func() {
			for !replaced.Load() {
				key, stopped := q.Get()
				if stopped {
					return
				}
				if ctx.Err() == nil {
					handle(key)
				}
				q.Done(key)
			}
		})
	}
	for range workers {
		startWorker()
	}
	<-ctx.Done()
	q.ShutDown()
	running.Wait()
}
