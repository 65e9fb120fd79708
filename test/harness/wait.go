package harness

import (
	"context"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// patience bounds every wait. Only a failing scenario uses it up.
	patience     = 2 * time.Minute
	shortestPoll = 20 * time.Millisecond
	longestPoll  = 400 * time.Millisecond
)

func (s *Scenario) withPatience() (context.Context, context.CancelFunc) {
	return context.WithTimeout(s.Context(), patience)
}

// Eventually polls until holds is true. It can miss a state that passes by itself.
func (s *Scenario) Eventually(what string, holds func() bool) {
	s.t.Helper()
	deadline := time.Now().Add(patience)
	for pause := shortestPoll; !holds(); pause = min(pause*3/2, longestPoll) {
		s.checkHealth()
		if time.Now().After(deadline) {
			s.t.Fatalf("waited %s for %s", patience, what)
		}
		time.Sleep(pause)
	}
}

// Await re-reads the object until it exists and holds is true.
func (s *Scenario) Await(object client.Object, what string, holds func() bool) {
	s.t.Helper()
	s.Eventually(nameOf(object)+": "+what, func() bool { return s.Exists(object) && holds() })
}

// AwaitGone waits until the object is gone, or its name belongs to another.
func (s *Scenario) AwaitGone(object client.Object) {
	s.t.Helper()
	latest := object.DeepCopyObject().(client.Object)
	s.Eventually(nameOf(object)+" to go", func() bool { return !s.Exists(latest) || latest.GetUID() != object.GetUID() })
}

// AwaitPods waits until holds is true of the namespace's pods, and returns them.
func (s *Scenario) AwaitPods(what string, holds func(Pods) bool) Pods {
	s.t.Helper()
	var pods Pods
	s.Eventually("pods: "+what, func() bool {
		pods = s.Pods()
		return holds(pods)
	})
	return pods
}

// AwaitReadyPods waits until the namespace has n pods, all ready, and returns them.
func (s *Scenario) AwaitReadyPods(n int) Pods {
	s.t.Helper()
	return s.AwaitPods(fmt.Sprintf("exactly %d, all ready", n), func(pods Pods) bool { return len(pods) == n && len(pods.Ready()) == n })
}

// AwaitEvent waits for an event about the object with the reason and a message that contains text.
func (s *Scenario) AwaitEvent(object client.Object, reason, text string) *corev1.Event {
	s.t.Helper()
	var found []*corev1.Event
	s.Eventually(fmt.Sprintf("%s: event %s %q", nameOf(object), reason, text), func() bool {
		found = filter(s.Events(object), func(e *corev1.Event) bool { return e.Reason == reason && strings.Contains(e.Message, text) })
		return len(found) > 0
	})
	return found[0]
}

// Settle returns once the controller of the object's kind has dealt with all that
// has happened, so that a scenario can show that something did not happen.
//
// It creates a canary, a small object of that kind in another namespace, which goes
// through the same watches, queue and batching delays. It repeats that until the manager
// has written nothing in the scenario's namespace meanwhile. It does not wait for
// timers, such as a back-off or minReadySeconds.
func (s *Scenario) Settle(kind client.Object, more ...client.Object) {
	s.t.Helper()
	s.Eventually("the manager to stop writing", func() bool {
		before := len(s.Writes())
		for _, kind := range append([]client.Object{kind}, more...) {
			s.sendCanary(kind)
		}
		return len(s.Writes()) == before
	})
}

func (s *Scenario) sendCanary(kind client.Object) {
	s.t.Helper()
	s.canaries++
	// StatefulSet and CronJob names must be short, so this takes only the namespace's number.
	name := fmt.Sprintf("canary%s-%d", s.Namespace[strings.LastIndex(s.Namespace, "-"):], s.canaries)
	if _, ok := kind.(*corev1.Service); ok {
		s.sendServiceCanary(name)
		return
	}
	canary, done := newCanary(kind, name)
	if canary == nil {
		s.t.Fatalf("Settle takes a workload or a Service, not a %s", kindOf(kind))
	}
	canary.SetNamespace(ownNamespace)
	s.Create(canary)
	if cronJob, ok := canary.(*batchv1.CronJob); ok {
		// A suspended CronJob has one thing left to do at once: forget a Job that does not exist.
		s.EditStatus(cronJob, func() {
			cronJob.Status.Active = []corev1.ObjectReference{{Kind: "Job", Namespace: ownNamespace, Name: name, UID: "missing"}}
		})
	}
	s.Await(canary, "the manager's answer", done)

	leftovers := []client.Object{&corev1.Pod{}}
	if _, ok := canary.(*appsv1.Deployment); ok {
		leftovers = []client.Object{&appsv1.ReplicaSet{}, &corev1.Pod{}}
	}
	s.Delete(canary)
	for _, kind := range leftovers {
		s.deleteAll(kind, client.InNamespace(ownNamespace), client.MatchingLabels{appLabel: name})
	}
}

// newCanary returns a one-pod workload and a test of whether its status reports that pod.
func newCanary(kind client.Object, name string) (client.Object, func() bool) {
	switch kind.(type) {
	case *appsv1.ReplicaSet:
		c := ReplicaSet(name, 1)
		return c, func() bool { return c.Status.ReadyReplicas == 1 }
	case *corev1.ReplicationController:
		c := ReplicationController(name, 1)
		return c, func() bool { return c.Status.ReadyReplicas == 1 }
	case *appsv1.Deployment:
		c := Deployment(name, 1)
		return c, func() bool { return c.Status.ReadyReplicas == 1 }
	case *appsv1.StatefulSet:
		c := StatefulSet(name, 1)
		return c, func() bool { return c.Status.ReadyReplicas == 1 }
	case *appsv1.DaemonSet:
		c := DaemonSet(name, NodeSelector(corev1.LabelHostname, "node-1"))
		return c, func() bool { return c.Status.NumberReady == 1 }
	case *batchv1.Job:
		c := Job(name, 1, 1)
		return c, func() bool { return c.Status.Succeeded == 1 }
	case *batchv1.CronJob:
		c := CronJob(name, "0 0 1 1 *")
		c.Spec.Suspend = new(true)
		return c, func() bool { return len(c.Status.Active) == 0 }
	}
	return nil, nil
}
