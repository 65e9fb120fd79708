// Package reconcile runs one pass for one owner: observe, plan, apply. It is written once for all kinds,
// starts no goroutine of its own, and reaches the world only through a Runtime.
package reconcile

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-base/metrics"
	"k8s.io/utils/clock"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/ask"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/seats"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// Env is what a controller is built from.
type Env struct {
	Caches *informer.Caches
	// Register publishes metrics. Those of a manager that serves none stay unregistered, and do nothing.
	Register func(...metrics.Registerable)
	// Seats are shared by the controllers of one manager. If it is nil, each loop has its own.
	Seats *seats.Seats
}

// Runtime is everything through which a pass reaches the outside world. A standby manager has none.
type Runtime struct {
	Client Client
	Events EventRecorder
	Clock  clock.PassiveClock
	// RandomString returns n characters for a generated name.
	RandomString func(n int) string
	// Together calls do for 0 to n-1, in any order or at once, and returns when all have.
	Together  func(n int, do func(i int))
	Questions ask.Backend
	// Throttle, if set, waits for the rate limit before each request. It fails only when ctx ends.
	Throttle func(ctx context.Context, verb plan.Verb) error
	// ServerMinor returns the N of the API server's version 1.N.
	ServerMinor func() int
	// Screen, if set, returns the part of a plan that may be carried out. After an error, the owner is planned again later.
	Screen func(ctx context.Context, owner Owner, p plan.Plan) (plan.Plan, error)
}

// Owner is the object that a plan was made for, as it was observed.
type Owner struct {
	Kind object.Kind
	Key  object.Key
	// Generation is 0 if the store does not keep it for this kind.
	Generation int64
}

func (r *Runtime) request(ctx context.Context, verb plan.Verb, send func() error) error {
	if err := r.throttle(ctx, verb); err != nil {
		return err
	}
	return catching(send)
}

// throttle waits for the rate limit. If ctx ends first, the error is errNotSent.
func (r *Runtime) throttle(ctx context.Context, verb plan.Verb) error {
	if r.Throttle != nil && r.Throttle(ctx, verb) != nil {
		return errNotSent
	}
	return nil
}

// catching turns a panic in send into its error, so that the other requests of a batch are still recorded.
func catching(send func() error) (err error) {
	if panicked := panics.Catch(func() { err = send() }); panicked != nil {
		return panicked
	}
	// The server's error may quote the whole object, and goes into events and conditions.
	return excerpt.OfError(err)
}

var errNotSent = errors.New("not sent: the controller is stopping, or must list again")

// WriteTimeout is how long a Client must let the server work on a write, and no longer.
const WriteTimeout = 30 * time.Second

// EventRecorder sends Kubernetes events.
type EventRecorder interface {
	Event(about runtime.Object, eventType, reason, message string)
}

// Client is the API server.
type Client interface {
	Send(ctx context.Context, namespace string, write plan.Write) (object.API, error)
	Find(ctx context.Context, kind object.Kind, namespace, name string) (object.API, error)
	List(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) (string, error)
}

// Pass is what a controller gets in order to observe one owner.
type Pass struct {
	View        *informer.View
	Feedback    plan.Feedback
	Now         time.Time
	ServerMinor int
	// Preview is true if the plan is only to be shown, which is when its Findings are worth their cost.
	Preview bool

	// staleStores is where Needs notes a stale store. It is nil in a preview.
	staleStores *[]*informer.Sink
}

// Needs says that this owner's plan depends on one of the controller's optional stores.
// While that store is stale, the plan is dropped and the owner waits.
func (p Pass) Needs(store *informer.Sink) {
	if sink := store.In(p.View.Namespace()); p.staleStores != nil && sink.Stale() {
		*p.staleStores = append(*p.staleStores, sink)
	}
}

// Spec describes one kind of owner O, whose planner remembers an M from one pass to the next.
type Spec[O informer.Item, M any] struct {
	// Queue names the workqueue in metrics.
	Queue  string
	Owners *informer.Store[O]
	// StatusWindow, if set, is how long routine status changes are gathered, in place of just under a second.
	StatusWindow time.Duration
	// Wants, if set, picks the owners that need a pass at all.
	Wants func(O) bool
	// Plan observes, and calls the planner. The memory is zero in an owner's first pass and after a restart.
	Plan func(pass Pass, owner O, memory M) (plan.Plan, M)
	// Check, if set, returns warnings about the owner itself, which join the notices of each plan.
	Check func(O) []plan.Event
	// Report, if set, is told what each pass did, for metrics. owner and memory are those that Plan was given and returned.
	Report func(owner O, memory M, report Report)
	// Forget, if set, is told when no more reports will come about an owner: it is gone or unwanted, or the controller has stopped.
	Forget func(owner object.Key)
}

// NoMemory is the memory of a planner that needs none.
type NoMemory struct{}

// Report is what one pass did.
type Report struct {
	Plan plan.Plan
	// Results has the writes that were sent, status among them.
	Results []Result
	// Began and Ended enclose the pass.
	Began, Ended time.Time
}

// Result is the outcome of one write.
type Result struct {
	// Write has its generated name filled in.
	Write plan.Write
	Err   error

	generated bool
	reply     object.API
	// altered is the error of Write.Verify, if admission changed the created object.
	altered error
	// cacheVersion is the resourceVersion that the cache had reached when the write was sent.
	cacheVersion string
	// isolated is true for a create whose failure says nothing about the owner's others: see markIsolated.
	isolated bool
	// took is how long the server took to answer.
	took time.Duration
	// giveSeatBack is called once the server has answered.
	giveSeatBack func()
}

// Next says when an owner needs its next pass, if no event asks for one sooner.
type Next struct {
	// AtOnce is set when the pass has replies to plan from.
	AtOnce bool
	At     time.Time
	// Err is set if the pass could not get as far as writing, or panicked.
	Err error
}
