package simulation

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/disruption"
)

// manager is one life of the manager process: the real controllers, with a queue and watches that the script drives.
// It never runs out of workers.
type manager struct {
	*world
	loops  []*reconcile.Loop
	feeds  []*feed
	queue  []task
	timers []timer
	// running are the workers that are in a pass.
	running, idle []*worker
	steps         int
	crashed       bool
}

type task struct {
	loop *reconcile.Loop
	key  object.Key
}

type timer struct {
	task
	at time.Time
}

// worker runs passes as a coroutine, so that one can wait in a request while the script goes on.
type worker struct {
	*manager
	task
	origin origin
	// batch is set while requests are sent together.
	batch *departure

	resume func() (ended, ok bool)
	yield  func(ended bool) bool
	quit   func()
	// A pass that waits goes on no sooner than this time and this step.
	resumeAt   time.Time
	resumeStep int
}

func startManager(w *world) *manager {
	m := &manager{world: w}
	caches := &informer.Caches{}
	env := func() reconcile.Env {
		return reconcile.Env{Caches: caches.ForController(), Register: func(...metrics.Registerable) {}}
	}
	var loops []*reconcile.Loop
	for _, definition := range catalog.Workloads() {
		loops = append(loops, definition.New(env())...)
	}
	if len(w.services) > 0 {
		loops = append(loops, w.serviceLoops(env)...)
	}
	if len(w.budgets) > 0 {
		loops = append(loops, disruption.New(env())...)
	}
	for _, sink := range caches.Sinks() {
		m.feeds = append(m.feeds, &feed{sink: sink, broken: true})
	}
	m.loops = loops
	m.deliverAll()
	for _, loop := range loops {
		enqueue := func(key object.Key) { m.enqueue(task{loop, key}) }
		loop.Attach(enqueue)
		for _, key := range loop.Keys() {
			enqueue(key)
		}
	}
	return m
}

// stop kills the process. Passes run to their end, but no request of theirs gets through.
func (m *manager) stop() {
	m.crashed = true
	for _, k := range slices.Concat(m.running, m.idle) {
		k.quit()
	}
}

func (m *manager) enqueue(t task) {
	if !slices.Contains(m.queue, t) {
		m.queue = append(m.queue, t)
	}
}

func (m *manager) fireTimers() {
	m.timers = slices.DeleteFunc(m.timers, func(t timer) bool {
		due := !t.at.After(m.clock.Now())
		if due {
			m.enqueue(t.task)
		}
		return due
	})
}

// alarms returns all that waits for a time: timers, and passes in a slow request.
func (m *manager) alarms() []timer {
	alarms := slices.Clone(m.timers)
	for _, k := range m.running {
		alarms = append(alarms, timer{k.task, k.resumeAt})
	}
	return alarms
}

// work starts or continues one pass, until it ends or waits. It reports whether there was one.
func (m *manager) work() bool {
	m.fireTimers()
	free := where(m.queue, func(t task) bool {
		return !slices.ContainsFunc(m.running, func(k *worker) bool { return k.task == t })
	})
	due := where(m.running, func(k *worker) bool { return !m.clock.Now().Before(k.resumeAt) && (m.calm || m.steps >= k.resumeStep) })
	if len(free)+len(due) == 0 || m.crashed {
		return false
	}
	var k *worker
	if at := m.random.IntN(len(free) + len(due)); at < len(due) {
		k = due[at]
	} else {
		k = m.assign(free[at-len(due)])
	}
	if ended, _ := k.resume(); ended {
		m.running, m.idle = slices.DeleteFunc(m.running, func(other *worker) bool { return other == k }), append(m.idle, k)
	}
	return true
}

func (m *manager) assign(t task) *worker {
	if len(m.idle) == 0 {
		m.idle = append(m.idle, m.newWorker())
	}
	k := m.idle[len(m.idle)-1]
	m.idle, m.running = m.idle[:len(m.idle)-1], append(m.running, k)
	m.queue = slices.DeleteFunc(m.queue, func(queued task) bool { return queued == t })
	k.task, k.origin = t, origin{from: t.key, seen: m.seen(), began: m.clock.Now()}
	return k
}

func (m *manager) newWorker() *worker {
	k := &worker{manager: m}
	runtime := &reconcile.Runtime{
		Client: k, Events: k, Clock: m.clock, ServerMinor: func() int { return 34 }, Together: k.together,
		Answer: k.answer, Go: func(do func()) { do() },
		RandomString: func(int) string {
			m.names++
			return "x" + strconv.Itoa(m.names)
		},
	}
	ctx := klog.NewContext(context.Background(), klog.Logger{})
	k.resume, k.quit = iter.Pull(func(yield func(bool) bool) {
		k.yield = yield
		for more := true; more; more = yield(true) {
			m.schedule(k.task, k.loop.Pass(ctx, runtime, k.key))
		}
	})
	return k
}

// Event traces an event about a rollout. The others only repeat the writes.
func (k *worker) Event(_ apiruntime.Object, _, reason, message string) {
	k.abortAnnounced = k.abortAnnounced || reason == "RolloutAborted"
	if strings.HasPrefix(reason, "Rollout") || strings.HasPrefix(reason, "Steps") || reason == "InvalidAnnotation" {
		k.note("EVENT %s: %s", reason, message)
	}
}

func (m *manager) schedule(t task, next reconcile.Next) {
	if panicked, ok := errors.AsType[*panics.Error](next.Err); ok {
		m.fail("%v\n%s", panicked, panicked.Stack)
	}
	switch at := slices.IndexFunc(m.timers, func(waiting timer) bool { return waiting.task == t }); {
	case next.AtOnce:
		m.enqueue(t)
	case next.At.IsZero():
	case at >= 0:
		m.timers[at].at = plan.Earliest(m.timers[at].at, next.At) // As the workqueue does.
	default:
		m.timers = append(m.timers, timer{t, next.At})
	}
}
