package simulation

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/record"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/cache"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/reconcile"
)

// manager is one life of the manager process: the real controllers, with a queue and watches that the script drives.
type manager struct {
	*world
	sinks []cache.Sink
	// seen is how much of the server's log each cache has been told.
	seen    map[object.Kind]int
	queue   []task
	timers  []timer
	running []task
	// seenAtStart is seen as it was when the running pass began.
	seenAtStart map[object.Kind]int
	crashed     bool
}

type task struct {
	loop *reconcile.Loop
	key  object.Key
}

type timer struct {
	task
	at time.Time
}

func startManager(w *world) *manager {
	m := &manager{world: w, seen: map[object.Kind]int{}}
	env := reconcile.Env{Caches: &cache.Caches{}, Register: func(...metrics.Registerable) {}}
	var loops []*reconcile.Loop
	for _, definition := range catalog.Workloads() {
		loops = append(loops, definition.New(env)...)
	}
	m.sinks = env.Caches.Sinks()
	for _, sink := range m.sinks {
		m.relist(sink)
	}
	for _, loop := range loops {
		enqueue := func(key object.Key) { m.enqueue(task{loop, key}) }
		loop.Attach(enqueue)
		for _, key := range loop.Keys() {
			enqueue(key)
		}
	}
	return m
}

func (m *manager) relist(sink cache.Sink) {
	var shrunk []object.Object
	for _, obj := range list[object.API](m.server, sink.Kind()) {
		shrunk = append(shrunk, sink.Shrink(obj))
	}
	m.seen[sink.Kind()] = len(m.server.log[sink.Kind()])
	sink.Replace(shrunk, strconv.Itoa(m.server.version))
}

// behind returns the caches that have events waiting.
func (m *manager) behind() []cache.Sink {
	return slices.DeleteFunc(slices.Clone(m.sinks), func(sink cache.Sink) bool { return m.seen[sink.Kind()] == len(m.server.log[sink.Kind()]) })
}

func (m *manager) deliver(sink cache.Sink, most int) {
	waiting := m.server.log[sink.Kind()][m.seen[sink.Kind()]:]
	for _, e := range waiting[:min(most, len(waiting))] {
		if m.seen[sink.Kind()]++; e.gone {
			sink.Remove(e.obj)
		} else {
			sink.Put(e.obj)
		}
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

// pass runs one waiting task, and reports whether there was one.
func (m *manager) pass() bool {
	m.fireTimers()
	free := slices.DeleteFunc(slices.Clone(m.queue), func(t task) bool { return slices.Contains(m.running, t) })
	if len(free) == 0 || m.crashed {
		return false
	}
	t := pick(m.world, free...)
	m.queue = slices.DeleteFunc(m.queue, func(queued task) bool { return queued == t })
	if m.running = append(m.running, t); len(m.running) == 1 {
		m.seenAtStart = maps.Clone(m.seen)
	}
	next := t.loop.Pass(klog.NewContext(context.Background(), klog.Logger{}), m.runtime(), t.key)
	m.running = m.running[:len(m.running)-1]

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
	return true
}

func (m *manager) runtime() *reconcile.Runtime {
	return &reconcile.Runtime{
		Client: m, Events: &record.FakeRecorder{}, Clock: m.clock, ServerMinor: 34,
		RandomString: func(int) string {
			m.names++
			return "x" + strconv.Itoa(m.names)
		},
		Together: func(n int, do func(int)) {
			for _, i := range m.random.Perm(n) {
				do(i)
			}
		},
	}
}

// Send is the network between the manager and the server.
func (m *manager) Send(_ context.Context, _ string, write plan.Write) (object.API, error) {
	if m.faulty() && len(m.running) == 1 {
		m.step() // The world, and other workers, do not wait for a pass to end.
	}
	lost := apierrors.NewTimeoutError("lost", 0)
	if m.crashed {
		return nil, lost
	}
	fault := "none"
	if m.faulty() {
		fault = pick(m.world, "request lost", "reply lost", "reply lost", "late", "refused", "throttled", "crash")
		m.note("next write: %s", fault)
	}
	switch fault {
	case "late":
		m.sendLate(write)
		return nil, lost
	case "request lost":
		return nil, lost
	case "refused":
		return nil, apierrors.NewForbidden(schema.GroupResource{}, write.Name, errors.New("admission"))
	case "throttled":
		return nil, apierrors.NewTooManyRequests("busy", 1)
	}
	reply, err := m.land(write, m.running[len(m.running)-1].key, m.seenAtStart)
	if m.crashed = fault == "crash"; fault != "none" {
		return nil, lost
	}
	return reply, err
}

func (m *manager) Find(_ context.Context, kind object.Kind, _, name string) (object.API, error) {
	if m.crashed || m.faulty() {
		return nil, apierrors.NewServiceUnavailable("lost")
	}
	return m.server.get(kind, name), nil
}

func (m *manager) List(_ context.Context, kind object.Kind, _ string, options metav1.ListOptions, each func(object.API)) (string, error) {
	selector, err := labels.Parse(options.LabelSelector)
	if err != nil || m.crashed || m.faulty() {
		return "", errors.Join(err, apierrors.NewServiceUnavailable("lost"))
	}
	for _, obj := range list[object.API](m.server, kind) {
		if selector.Matches(labels.Set(obj.GetLabels())) {
			each(obj)
		}
	}
	return strconv.Itoa(m.server.version), nil
}
