// Package feed keeps a store in step with the API server.
package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

const (
	// client-go's cap of 30 s would leave the store stale for up to a minute after the server is back.
	firstRetry   = 250 * time.Millisecond
	longestRetry = 4 * time.Second
	// A watch that lasted this long shows that the trouble before it is over.
	healthyWatch = time.Minute
	// stuckAfter is how long our own stores and handlers may take over one event or list. The largest cluster's list takes a few seconds.
	stuckAfter = 15 * time.Second
)

// Feed lists and watches one Source.
type Feed struct {
	source Source
	sink   *informer.Sink
	// connected is called for each new watch.
	connected func()
	// catchingUp holds a token while somebody is in CatchUp, so that the others can use the result.
	catchingUp chan struct{}

	mu sync.Mutex
	// currentAsOf is a time before which the store has missed no write.
	currentAsOf time.Time
	problem     error
	// busySince is when the sink was given what it is now taking in, and zero while the feed waits for the server.
	busySince time.Time
	endWatch  context.CancelCauseFunc
}

// New returns a feed that fills sink from source. It calls connected whenever it opens a watch.
func New(source Source, sink *informer.Sink, connected func()) *Feed {
	f := &Feed{source: source, sink: sink, connected: connected, catchingUp: make(chan struct{}, 1), endWatch: func(error) {}}
	sink.OnInvalidate(func() { f.listAgain(nil) })
	return f
}

// listAgain ends the present list or watch. cause is nil if it has not failed.
func (f *Feed) listAgain(cause error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.endWatch(cause)
}

// Kind is what the feed watches.
func (f *Feed) Kind() object.Kind { return f.sink.Kind() }

// Synced reports whether the first list has arrived.
func (f *Feed) Synced() bool { return f.sink.Version() != "" }

// Problem says why the store is not being kept up to date, or is nil.
func (f *Feed) Problem() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if busy := time.Since(f.busySince); !f.busySince.IsZero() && busy >= stuckAfter {
		return fmt.Errorf("the watch of %s has been stuck in this process for %s", f.source.Resource(), busy.Round(time.Second))
	}
	return f.problem
}

// deliver calls a method of the sink, and lets Problem see how long that takes.
func (f *Feed) deliver(toSink func()) {
	f.setBusySince(time.Now())
	defer f.setBusySince(time.Time{})
	toSink()
}

func (f *Feed) setBusySince(since time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.busySince = since
}

func (f *Feed) setProblem(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.problem = nil
	if err != nil {
		f.problem = fmt.Errorf("cannot list and watch %s: %w", f.source.Resource(), err)
	}
}

// Run feeds the store until ctx ends. After any break in the watch, the store is stale until it has been listed again:
// the server may have been put back to a backup meanwhile, and a watch would never say so.
func (f *Feed) Run(ctx context.Context) {
	retries := newBackoff()
	for {
		began := time.Now()
		var err error
		if panicked := panics.Catch(func() { err = f.listAndWatch(ctx) }); panicked != nil {
			err = fmt.Errorf("%w\n%s", panicked, panicked.Stack)
		}
		if ctx.Err() != nil {
			return
		}
		f.sink.Invalidate()
		if err != nil && !errors.Is(err, context.Canceled) {
			f.setProblem(err)
			klog.FromContext(ctx).Error(err, messageFor(err), "resource", f.source.Resource())
		}
		if time.Since(began) > healthyWatch {
			retries = newBackoff()
		}
		select {
		case <-time.After(retries.Step()):
		case <-ctx.Done():
		}
	}
}

func messageFor(err error) string {
	if utilnet.IsConnectionRefused(err) {
		return "Cannot reach the API server; will retry"
	}
	return "Cannot list and watch; will retry"
}

func newBackoff() *wait.Backoff {
	return &wait.Backoff{Duration: firstRetry, Factor: 2, Jitter: 1, Cap: longestRetry, Steps: math.MaxInt32}
}

// listAndWatch uses a new reflector each time, which knows no earlier version and so lists the present.
func (f *Feed) listAndWatch(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	f.mu.Lock()
	f.endWatch = cancel
	f.mu.Unlock()

	began, logger := time.Now(), klog.FromContext(ctx)
	source := &toolscache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}
	store := reflectorStore{sink: f.sink, deliver: f.deliver, listed: func() { f.noteCurrent(began) }}
	err := toolscache.NewReflectorWithOptions(source, nil, store, toolscache.ReflectorOptions{
		Name: f.source.Resource(), TypeDescription: f.source.Resource(), Logger: &logger,
		Clock: interruptibleClock{done: ctx.Done()}, Backoff: newBackoff(),
	}).ListAndWatchWithContext(ctx)
	return cmp.Or(context.Cause(ctx), err)
}

// list is used where a watch sends no initial events. It ignores the reflector's options, which ask for version "0":
// that may be out of date, and ignores the page size. Objects are shrunk as they arrive, to save memory.
func (f *Feed) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	items, version, err := f.source.List(ctx, func(obj object.API) runtime.Object { return shrunk{f.sink.Shrink(obj)} })
	return &metainternalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: version}, Items: items}, err
}

func (f *Feed) watch(ctx context.Context, options metav1.ListOptions) (watcher watch.Interface, err error) {
	if options.SendInitialEvents == nil {
		err = f.checkResumable(ctx)
	}
	if err == nil {
		watcher, err = f.source.Watch(ctx, options)
	}
	switch {
	case err == nil:
		f.setProblem(nil)
		f.connected()
	case utilnet.IsConnectionRefused(err):
		// The reflector would retry in silence, and then go on from where it was.
		f.listAgain(err)
	case apierrors.IsTooManyRequests(err):
		// The reflector retries this in silence too. A new list would only add to the load.
		f.setProblem(err)
	}
	return watcher, err
}

// checkResumable asks for the server's version, since a watch from a version in the future gets no error and no events.
func (f *Feed) checkResumable(ctx context.Context) error {
	present, err := f.source.Version(ctx)
	if err != nil {
		return err
	}
	resumable := f.sink.CanResume(present)
	if !resumable {
		klog.FromContext(ctx).Info("The API server's versions have gone back, as after a restore from a backup; listing again", "resource", f.source.Resource())
		return context.Canceled
	}
	return nil
}

// interruptibleClock cuts short the one back-off in which the reflector ignores its context.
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
