package transcript

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

const (
	serverMinor = 34
	// mostPasses ends a step in which the controllers never come to rest.
	mostPasses = 10000
)

// manager runs the controllers with one queue and one worker. Their stores are up to date before every pass.
type manager struct {
	*story
	sinks []*informer.Sink
	// delivered is the server's version that the stores have reached.
	delivered int
	queue     []task
	timers    []timer
}

type task struct {
	controller string
	loop       *reconcile.Loop
	key        object.Key
}

type timer struct {
	task
	at time.Time
}

func (s *story) startControllers(names []string, _ string) error {
	definitions, err := catalog.Select(names)
	if err != nil {
		return err
	}
	caches := &informer.Caches{}
	var loops []task
	for _, definition := range definitions {
		if definition.New == nil {
			return fmt.Errorf("the controller %s has no planner, and needs a real server", definition.Alias)
		}
		for _, loop := range definition.New(reconcile.Env{Caches: caches.ForController(), Register: func(...metrics.Registerable) {}}) {
			loops = append(loops, task{controller: definition.Alias, loop: loop})
		}
	}
	m := &manager{story: s, sinks: caches.Sinks(), delivered: s.server.Version}
	for _, sink := range m.sinks {
		var listed []object.Object
		for _, obj := range s.server.Objects[sink.Kind()] {
			listed = append(listed, sink.Shrink(apimodel.Clone(obj)))
		}
		sink.Replace(listed, strconv.Itoa(m.delivered))
	}
	for _, t := range loops {
		enqueue := func(key object.Key) { m.enqueue(task{t.controller, t.loop, key}) }
		t.loop.Attach(enqueue)
		for _, key := range t.loop.Keys() {
			enqueue(key)
		}
	}
	s.manager = m
	return nil
}

func (m *manager) enqueue(t task) {
	if !slices.Contains(m.queue, t) {
		m.queue = append(m.queue, t)
	}
}

func (m *manager) deliver() {
	for _, sink := range m.sinks {
		for _, event := range m.server.LogAfter(sink.Kind(), m.delivered) {
			if event.Gone {
				sink.Remove(apimodel.Clone(event.Object))
			} else {
				sink.Put(apimodel.Clone(event.Object))
			}
		}
	}
	m.delivered = m.server.Version
}

// runUntil runs every pass that is due by deadline. Time moves only while the queue is empty, or a write takes some.
func (m *manager) runUntil(deadline time.Time) error {
	for range mostPasses {
		m.deliver()
		if len(m.queue) == 0 {
			if len(m.timers) == 0 || m.timers[0].at.After(deadline) {
				if deadline.After(m.clock.Now()) {
					m.clock.SetTime(deadline)
				}
				return nil
			}
			due := m.timers[0]
			m.queue, m.timers = []task{due.task}, m.timers[1:]
			if due.at.After(m.clock.Now()) {
				m.clock.SetTime(due.at)
			}
		}
		next := m.queue[0]
		m.queue = m.queue[1:]
		if err := m.pass(next); err != nil {
			return err
		}
	}
	return fmt.Errorf("the controllers are not at rest after %d passes", mostPasses)
}

func (m *manager) pass(t task) error {
	c := client{m.story, t.controller}
	next := t.loop.Pass(klog.NewContext(context.Background(), klog.Logger{}), &reconcile.Runtime{
		Client: c, Events: c, Clock: m.clock, ServerMinor: func() int { return serverMinor },
		Answer: c.answer, Go: atOnce,
		RandomString: func(n int) string {
			m.names++
			return fmt.Sprintf("%0*d", n, m.names)
		},
		Together: func(n int, do func(int)) {
			began := m.clock.Now()
			for i := range n {
				m.clock.SetTime(began)
				do(i)
			}
		},
	}, t.key)
	if next.Err != nil {
		return fmt.Errorf("the pass of %s over %s: %w", t.controller, t.key.Name, next.Err)
	}
	if next.AtOnce {
		m.enqueue(t)
	} else if !next.At.IsZero() {
		m.setTimer(t, next.At)
	}
	return nil
}

// setTimer keeps the earlier of a task's two times, as the workqueue does.
func (m *manager) setTimer(t task, at time.Time) {
	if i := slices.IndexFunc(m.timers, func(waiting timer) bool { return waiting.task == t }); i >= 0 {
		m.timers[i].at = plan.Earliest(m.timers[i].at, at)
	} else {
		m.timers = append(m.timers, timer{t, at})
	}
	slices.SortStableFunc(m.timers, func(a, b timer) int { return a.at.Compare(b.at) })
}

// client is one controller's way to the server. It prints what passes through.
type client struct {
	*story
	controller string
}

func (c client) Send(_ context.Context, namespace string, write plan.Write) (object.API, error) {
	c.writes++
	c.clock.SetTime(c.clock.Now().Add(c.writeTime))
	before := c.server.Get(write.Kind, namespace, write.Name)
	reply, err := c.admitAndServe(namespace, write)
	if err != nil {
		c.print(fmt.Sprintf("%s fails: %s", headline(write), apierrors.ReasonForError(err)))
		return nil, err
	}
	c.printWrite(write, before, reply)
	return copyOf(reply), nil
}

func (c client) admitAndServe(namespace string, write plan.Write) (object.API, error) {
	if message, refused := c.refusals[request{write.Verb, write.Kind}]; refused {
		return nil, apierrors.NewForbidden(schema.GroupResource{Resource: write.Kind.Resource()}, write.Name, errors.New(message))
	}
	if write.Verb == plan.Create {
		fillDefaults(write.Body)
	}
	return c.server.Serve(namespace, write)
}

func (c client) Find(_ context.Context, kind object.Kind, namespace, name string) (object.API, error) {
	return copyOf(c.server.Get(kind, namespace, name)), nil
}

func (c client) List(_ context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) (string, error) {
	selector, err := labels.Parse(options.LabelSelector)
	if err != nil {
		return "", err
	}
	for _, obj := range c.server.Objects[kind] {
		if obj.GetNamespace() == namespace && selector.Matches(labels.Set(obj.GetLabels())) {
			each(copyOf(obj))
		}
	}
	return strconv.Itoa(c.server.Version), nil
}

func (c client) Event(about runtime.Object, eventType, reason, message string) {
	if eventType == corev1.EventTypeWarning {
		owner := about.(*corev1.ObjectReference)
		c.print(fmt.Sprintf("Warning %s on %s %s: %s", reason, owner.Kind, owner.Name, message))
	}
}

// copyOf keeps the stores, which trim what they are given, away from the server's own objects.
func copyOf(obj object.API) object.API {
	if obj == nil {
		return nil
	}
	return apimodel.Clone(obj)
}
