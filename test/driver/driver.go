// Package driver runs the real controllers against test/apimodel, with no goroutine and in virtual time.
// It has a manager's queue, timers and watches. The caller, a transcript or the simulation, says when each of them moves.
package driver

import (
	"context"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/ask"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// ServerMinor is the N of the version 1.N that the controllers take the server for.
const ServerMinor = 34

// Driver is one life of the manager process.
type Driver struct {
	Loops []*reconcile.Loop
	Feeds []*Feed
	// Queue has each task once, oldest first.
	Queue  []Task
	Timers []Timer
}

// Task is a pass that is to be run.
type Task struct {
	// Controller is the alias that --controllers takes.
	Controller string
	Loop       *reconcile.Loop
	Key        object.Key
}

// Timer queues a task at a later time.
type Timer struct {
	Task
	At time.Time
}

// Start builds the controllers, which must have planners, fills their stores and queues every owner.
func Start(server *apimodel.Server, controllers []catalog.Definition) *Driver {
	d, caches := &Driver{}, &informer.Caches{}
	var aliases []string
	for _, controller := range controllers {
		for _, loop := range controller.New(reconcile.Env{Caches: caches.ForController(), Register: func(...metrics.Registerable) {}}) {
			d.Loops, aliases = append(d.Loops, loop), append(aliases, controller.Alias)
		}
	}
	for _, sink := range caches.Sinks() {
		d.Feeds = append(d.Feeds, &Feed{server: server, sink: sink, broken: true})
	}
	d.DeliverAll()
	for i, loop := range d.Loops {
		enqueue := func(key object.Key) { d.enqueue(Task{aliases[i], loop, key}) }
		loop.Attach(enqueue)
		for _, key := range loop.Keys() {
			enqueue(key)
		}
	}
	return d
}

// DeliverAll brings every store up to date.
func (d *Driver) DeliverAll() {
	for _, feed := range d.Feeds {
		for feed.Behind() {
			feed.Deliver(math.MaxInt)
		}
	}
}

func (d *Driver) enqueue(task Task) {
	if !slices.Contains(d.Queue, task) {
		d.Queue = append(d.Queue, task)
	}
}

// FireTimers queues the tasks whose time has come.
func (d *Driver) FireTimers(now time.Time) {
	d.Timers = slices.DeleteFunc(d.Timers, func(timer Timer) bool {
		due := !timer.At.After(now)
		if due {
			d.enqueue(timer.Task)
		}
		return due
	})
}

// Pass takes a task from the queue and runs it. It returns an error if the pass panicked, or did not get as far as writing.
func (d *Driver) Pass(task Task, runtime *reconcile.Runtime) error {
	d.Queue = slices.DeleteFunc(d.Queue, func(queued Task) bool { return queued == task })
	next := task.Loop.Pass(klog.NewContext(context.Background(), klog.Logger{}), runtime, task.Key)
	switch at := slices.IndexFunc(d.Timers, func(timer Timer) bool { return timer.Task == task }); {
	case next.AtOnce:
		d.enqueue(task)
	case next.At.IsZero():
	case at >= 0:
		d.Timers[at].At = plan.Earliest(d.Timers[at].At, next.At) // As client-go's workqueue does.
	default:
		d.Timers = append(d.Timers, Timer{task, next.At})
	}
	return next.Err
}

// Network is how a pass reaches the server. It may print requests, delay them or lose them.
type Network interface {
	reconcile.Client
	reconcile.EventRecorder
	// Answer and Together are described in ask.Backend and reconcile.Runtime.
	Answer(ctx context.Context, namespace string, question plan.Question) (runtime.Object, error)
	Together(n int, do func(i int))
	RandomString(n int) string
}

// NewRuntime returns a runtime in which a question is answered before the pass that asks it ends.
func NewRuntime(network Network, now clock.PassiveClock) *reconcile.Runtime {
	return &reconcile.Runtime{
		Client: network, Events: network, Together: network.Together, RandomString: network.RandomString,
		Questions: ask.Backend{Answer: network.Answer, Go: func(do func()) { do() }},
		Clock:     now, ServerMinor: func() int { return ServerMinor },
	}
}
