// Package feed keeps a store in step with the API server.
package feed

import (
	"context"
	"math"
	"time"

	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/cache"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
)

// Feed lists and watches one kind.
type Feed struct {
	client *apiclient.Client
	sink   cache.Sink
}

// New returns the feed of sink.
func New(client *apiclient.Client, sink cache.Sink) *Feed {
	return &Feed{client: client, sink: sink}
}

// Kind is what the feed watches.
func (f *Feed) Kind() object.Kind { return f.sink.Kind() }

// Synced reports whether the first list has arrived.
func (f *Feed) Synced() bool { return f.sink.Version() != "" }

// Run feeds the store until ctx ends. The first list is no older than the call.
func (f *Feed) Run(ctx context.Context) {
	logger := klog.FromContext(ctx)
	source := &toolscache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}
	toolscache.NewReflectorWithOptions(source, nil, reflectorStore{f.sink}, toolscache.ReflectorOptions{
		Name:            f.Kind().Resource(),
		TypeDescription: string(f.Kind()),
		Logger:          &logger,
		Clock:           interruptibleClock{done: ctx.Done()},
		// The default cap of 30 s would leave us blind for up to a minute after the server is back.
		Backoff: &wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 1, Cap: 4 * time.Second, Steps: math.MaxInt32},
	}).RunWithContext(ctx)
}

// list serves where the server cannot stream. It shrinks objects as they come: the reflector would ask for
// version "0", which ignores the page size, and would hold every whole object until the end.
func (f *Feed) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	list := &metainternalversion.List{}
	keep := func(obj object.API) { list.Items = append(list.Items, shrunk{f.sink.Shrink(obj)}) }
	var err error
	if f.Kind() == object.Pod {
		if list.ResourceVersion, err = f.client.StreamPods(ctx, keep); err == nil {
			return list, nil
		}
		// One reply may take longer than the server allows.
		klog.FromContext(ctx).V(2).Info("Cannot list all pods at once; will read pages", "err", err)
		list.Items = nil
	}
	list.ResourceVersion, err = f.client.List(ctx, f.Kind(), metav1.NamespaceAll, metav1.ListOptions{}, keep)
	return list, err
}

func (f *Feed) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	watcher, err := f.client.Watch(ctx, f.Kind(), options)
	// The reflector retries this one error in silence.
	if utilnet.IsConnectionRefused(err) {
		klog.FromContext(ctx).Error(err, "Cannot reach the API server; will retry", "resource", f.Kind().Resource())
	}
	return watcher, err
}

// interruptibleClock cuts short the one back-off in which the reflector does not look at its context.
type interruptibleClock struct {
	clock.RealClock
	done <-chan struct{}
}

func (c interruptibleClock) After(d time.Duration) <-chan time.Time {
	elapsed := make(chan time.Time)
	go func() {
		defer close(elapsed)
		select {
		case <-time.After(d):
		case <-c.done:
		}
	}()
	return elapsed
}
