package transcript

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

// maxPasses ends a step in which the controllers never come to rest.
const maxPasses = 10000

func (s *story) startControllers(names []string, _ string) error {
	definitions, err := catalog.Select(names)
	if err != nil {
		return err
	}
	for _, definition := range definitions {
		if definition.New == nil {
			return fmt.Errorf("the controller %s has no planner, and needs a real server", definition.Alias)
		}
	}
	s.driver = driver.Start(s.server, definitions)
	return nil
}

// runUntil runs every pass that is due by deadline, one at a time and on stores that are up to date.
// Time moves only while the queue is empty, or a write takes some.
func (s *story) runUntil(deadline time.Time) error {
	for range maxPasses {
		if s.driver.DeliverAll(); len(s.driver.Queue) > 0 {
			task := s.driver.Queue[0]
			if err := s.driver.Pass(task, driver.NewRuntime(client{s, task.Controller}, s.clock)); err != nil {
				return fmt.Errorf("the pass of %s over %s: %w", task.Controller, task.Key.Name, err)
			}
			continue
		}
		next := deadline
		for _, timer := range s.driver.Timers {
			next = plan.Earliest(next, timer.At)
		}
		if next.After(s.clock.Now()) {
			s.clock.SetTime(next)
		}
		if s.driver.FireTimers(next); len(s.driver.Queue) == 0 {
			return nil
		}
	}
	return fmt.Errorf("the controllers are not at rest after %d passes", maxPasses)
}

// client is one controller's way to the server. It prints what passes through.
type client struct {
	*story
	controller string
}

func (c client) Send(_ context.Context, namespace string, write plan.Write) (object.API, error) {
	c.writes++
	c.clock.SetTime(c.clock.Now().Add(c.writeTime))
	var before object.API
	if write.Kind != rules.ScaleKind {
		before = c.server.Get(write.Kind, namespace, write.Name)
	}
	reply, err := c.admitAndServe(namespace, write)
	if err != nil {
		c.print(fmt.Sprintf("%s fails: %s", headline(write), apierrors.ReasonForError(err)))
		return nil, err
	}
	c.printWrite(write, before, reply)
	return reply, nil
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
	return c.server.Get(kind, namespace, name), nil
}

func (c client) List(_ context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) (string, error) {
	found, err := c.server.Select(kind, namespace, options.LabelSelector)
	for _, obj := range found {
		each(obj)
	}
	return strconv.Itoa(c.server.Version), err
}

// Answer prints each read of a pod, since a planner should seldom need one.
func (c client) Answer(_ context.Context, namespace string, question plan.Question) (runtime.Object, error) {
	if pod, isPod := question.(rules.WholePod); isPod {
		c.print("get Pod " + pod.Name)
	}
	return driver.Answer(c.server, namespace, question)
}

// Together lets the writes of a batch take their time side by side.
func (c client) Together(n int, do func(int)) {
	began := c.clock.Now()
	for i := range n {
		c.clock.SetTime(began)
		do(i)
	}
}

func (c client) RandomString(n int) string {
	c.names++
	return fmt.Sprintf("%0*d", n, c.names)
}

func (c client) Event(about runtime.Object, eventType, reason, message string) {
	if eventType == corev1.EventTypeWarning {
		owner := about.(*corev1.ObjectReference)
		c.print(fmt.Sprintf("Warning %s on %s %s: %s", reason, owner.Kind, owner.Name, message))
	}
}
