package integration

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestReplicaSetCreatesPodsFromItsTemplate(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		r := build(3, harness.Label("tier", "front"), harness.Annotation("note", "kept"))
		r.template().Finalizers = []string{"example.com/keep"}
		s.Always("at most 3 pods", func(pods harness.Pods) bool { return len(pods) <= 3 })
		s.Create(r.object)

		r.awaitAllAvailable(s, 3)
		harness.Equal(t, "fullyLabeledReplicas", r.status().FullyLabeledReplicas, 3)
		harness.Equal(t, "conditions", r.status().Conditions, nil)
		for _, pod := range s.AwaitReadyPods(3) {
			harness.Equal(t, "generateName", pod.GenerateName, "web-")
			harness.Equal(t, "length of the name", len(pod.Name), len("web-12345"))
			harness.Equal(t, "labels", pod.Labels, map[string]string{"app": "web", "tier": "front"})
			harness.Equal(t, "annotations", pod.Annotations, map[string]string{"note": "kept"})
			harness.Equal(t, "finalizers", pod.Finalizers, []string{"example.com/keep"})
			harness.Equal(t, "owners", pod.OwnerReferences, []metav1.OwnerReference{{
				APIVersion: r.apiVersion, Kind: r.kind, Name: "web", UID: r.object.GetUID(), Controller: new(true), BlockOwnerDeletion: new(true),
			}})
			event := s.AwaitEvent(r.object, "SuccessfulCreate", "Created pod: "+pod.Name)
			harness.Equal(t, "source of the event", event.Source.Component, r.component)
		}
	})
}

func TestReplicaSetScalesWithKubectl(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		r := build(1)
		s.Create(r.object)
		s.Kubectl("scale", r.kind, "web", "--replicas=4")
		r.awaitAllAvailable(s, 4)
		s.Kubectl("scale", r.kind, "web", "--replicas=0")
		r.awaitAllAvailable(s, 0)

		s.AwaitReadyPods(0)
		history := s.History()
		harness.Equal(t, "pods created", len(history.Created), 4)
		s.AwaitEvent(r.object, "SuccessfulDelete", "Deleted pod: "+history.Deleted[0].Name)
	})
}

func TestReplicaSetReplacesTerminatingAndFailedPods(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		r := build(2)
		s.Create(r.object)
		pods := s.AwaitReadyPods(2)

		s.SetPodFate(simnode.Ready().HoldTermination(), pods[0])
		s.Delete(pods[0])
		s.SetPodFate(simnode.Evicted(), pods[1])

		s.AwaitPods("2 replacements", func(pods harness.Pods) bool { return len(pods) == 4 && len(pods.Ready()) == 2 })
		s.Settle(r.object)
		r.awaitAllAvailable(s, 2)
		harness.Equal(t, "terminating pods", s.Pods().Terminating().Names(), pods[:1].Names())
		harness.Equal(t, "failed pods, which stay", s.Pods().InPhase(corev1.PodFailed).Names(), pods[1:].Names())
		harness.Equal(t, "pods created", len(s.History().Created), 4)
	})
}

func TestReplicaSetLeavesPodsAloneWhenItsTemplateChanges(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		r := build(2)
		s.Create(r.object)
		old := s.AwaitReadyPods(2)

		s.Edit(r.object, func() {
			*r.template() = harness.Template("web", harness.Image("v2"), harness.Label("tier", "front"))
			*r.replicas = new(int32(3))
		})

		r.awaitAllAvailable(s, 3)
		harness.Equal(t, "fullyLabeledReplicas", r.status().FullyLabeledReplicas, 1)
		harness.Equal(t, "old pods", s.Pods().WithImage("v1").Names(), old.Names())
	})
}

func TestReplicaSetAdoptsOnlyMatchingOrphans(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		r := build(2)
		orphan, other, taken, leaving := harness.Pod("orphan", "web"), harness.Pod("other", "db"), harness.Pod("taken", "web"), harness.Pod("leaving", "web")
		taken.OwnerReferences = []metav1.OwnerReference{{APIVersion: r.apiVersion, Kind: r.kind, Name: "web", UID: "an-earlier-web", Controller: new(true)}}
		s.SetFate(simnode.Ready().HoldTermination())
		s.Create(orphan, other, taken, leaving)
		s.AwaitReadyPods(4)
		s.Delete(leaving)
		s.Settle(r.object)
		s.Create(r.object)

		r.awaitAllAvailable(s, 2)
		s.Settle(r.object)
		created := s.History().Created[4:]
		harness.Equal(t, "pods created", len(created), 1)
		harness.Equal(t, "owned pods", s.Pods().OwnedBy(r.object).Names(), append([]string{"orphan"}, created.Names()...))
	})
}

func TestReplicaSetAdoptsALateOrphanAndRemovesTheSurplus(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		r := build(1)
		s.Create(r.object)
		r.awaitAllAvailable(s, 1)

		s.SetFateFunc(func(pod *corev1.Pod) simnode.Fate {
			if pod.Name == "late" {
				return simnode.NeverReady()
			}
			return simnode.Ready()
		})
		late := harness.Pod("late", "web")
		s.Create(late)

		s.AwaitGone(late)
		harness.Equal(t, "pods deleted as its own", s.History().Deleted.OwnedBy(r.object).Names(), []string{"late"})
	})
}

func TestReplicaSetReleasesAPodThatStopsMatching(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		r := build(1)
		s.Create(r.object)
		pod := s.AwaitReadyPods(1)[0]

		s.Edit(pod, func() { pod.Labels["app"] = "quarantine" })

		s.Await(pod, "no owner", func() bool { return len(pod.OwnerReferences) == 0 })
		harness.Equal(t, "owned pods", len(s.AwaitReadyPods(2).OwnedBy(r.object)), 1)
		harness.Equal(t, "pods deleted", s.History().Deleted.Names(), nil)
	})
}

func TestReplicaSetBeingDeletedNeitherCreatesNorAdopts(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		r := build(2)
		s.Create(r.object)
		pods := s.AwaitReadyPods(2)
		s.Delete(r.object, client.PropagationPolicy(metav1.DeletePropagationOrphan))
		r.awaitAllAvailable(s, 2)

		s.Delete(pods[0])
		s.Create(harness.Pod("orphan", "web"))

		r.awaitAllAvailable(s, 1)
		s.Settle(r.object)
		harness.Equal(t, "owned pods", s.Pods().Active().OwnedBy(r.object).Names(), pods[1:].Names())
		harness.Equal(t, "pods created", len(s.History().Created), 3)
	})
}

func TestReplicaSetWaitsForMinReadySeconds(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		r := build(1)
		*r.minReadySeconds = 3600
		s.Create(r.object)
		r.awaitCounts(s, replicaCounts{replicas: 1, ready: 1, available: 0})

		// From here on, only a timer can tell the controller.
		pod := s.AwaitReadyPods(1)[0]
		due := time.Now().Add(3 * time.Second).Truncate(time.Second)
		backdateReadiness(s, pod, due.Add(-time.Hour))
		r.awaitAllAvailable(s, 1)
		harness.Equal(t, "available before its time", time.Now().Before(due), false)
	})
}

func TestReplicaSetBecomesAvailableWithoutAnEvent(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		r := build(1)
		*r.minReadySeconds = 3
		start := time.Now().Truncate(time.Second)
		s.Create(r.object)
		r.awaitAllAvailable(s, 1)
		harness.Equal(t, "available before its time", time.Since(start) < 3*time.Second, false)

		s.SetFate(simnode.NeverReady())
		r.awaitCounts(s, replicaCounts{replicas: 1, ready: 0, available: 0})
	})
}

func TestReplicaSetReportsRefusedCreatesUntilTheySucceed(t *testing.T) {
	forBothReplicators(t, func(t *testing.T, s *harness.Scenario, build newReplicator) {
		s.SetPodQuota(2)
		r := build(3)
		s.Create(r.object)

		s.Await(r.object, "2 replicas and a condition", func() bool { return r.status().Replicas == 2 && len(r.status().Conditions) == 1 })
		failure := r.status().Conditions[0]
		harness.Equal(t, "condition", []string{string(failure.Type), string(failure.Status), failure.Reason}, []string{"ReplicaFailure", "True", "FailedCreate"})
		harness.Equal(t, "the quota is named in "+failure.Message, strings.Contains(failure.Message, "exceeded quota"), true)
		harness.Equal(t, "type of the event", s.AwaitEvent(r.object, "FailedCreate", "Error creating: ").Type, corev1.EventTypeWarning)

		s.SetPodQuota(3)
		r.awaitAllAvailable(s, 3)
		s.Await(r.object, "no condition", func() bool { return len(r.status().Conditions) == 0 })
	})
}

func TestReplicaSetStartsSlowly(t *testing.T) {
	s := harness.New(t)
	s.SetPodQuota(0)
	r := asReplicaSet(400)
	s.Create(r.object)

	// By the time the condition shows, at least one whole pass has run.
	s.Await(r.object, "a condition", func() bool { return len(r.status().Conditions) == 1 })
	if writes := len(s.Writes()); writes > 50 {
		t.Errorf("%d writes for a ReplicaSet that can have no pod; a pass should try just one", writes)
	}
}

func TestReplicaSetScaleDownOrder(t *testing.T) {
	s := harness.New(t)
	victims := []struct {
		name string
		fate simnode.Fate
		cost string
	}{
		// Each would outlive the next by cost alone, so cost must rank below the first three rules.
		{"unscheduled", simnode.Unschedulable(), "30"},
		{"pending", simnode.ImagePullFailure(), "20"},
		{"unready", simnode.NeverReady(), "10"},
		{"cheap", simnode.Ready(), "-5"},
		{"restarted", simnode.Ready().WithRestarts(3), ""},
		{"plain", simnode.Ready(), "0"},
		{"precious", simnode.Ready().WithRestarts(9), "5"},
	}
	fates := map[string]simnode.Fate{}
	var want []string
	for _, victim := range victims {
		fates[victim.name], want = victim.fate, append(want, victim.name)
	}
	s.SetFateFunc(func(pod *corev1.Pod) simnode.Fate { return fates[pod.Name] })
	for _, victim := range victims {
		pod := harness.Pod(victim.name, "web")
		if victim.cost != "" {
			pod.Annotations = map[string]string{corev1.PodDeletionCost: victim.cost}
		}
		s.Create(pod)
	}
	pods := s.AwaitPods("their fates", func(pods harness.Pods) bool {
		return len(pods.Ready()) == 4 && len(pods.InPhase(corev1.PodRunning)) == 5 && len(pods.OnNode("")) == 1
	})
	// Time spent ready ranks above restarts, so it must be the same.
	since := time.Now().Add(-time.Hour)
	for _, pod := range pods.Ready() {
		backdateReadiness(s, pod, since)
	}
	r := asReplicaSet(int32(len(victims)))
	s.Settle(r.object)
	s.Create(r.object)
	r.awaitCounts(s, replicaCounts{replicas: 7, ready: 4, available: 4})

	for left := len(victims) - 1; left >= 0; left-- {
		r.scale(s, int32(left))
		s.AwaitPods("one fewer", func(pods harness.Pods) bool { return len(pods) == left })
	}
	harness.Equal(t, "order of deletion", s.History().Deleted.Names(), want)
}

func TestReplicaSetScaleDownPrefersPodsReadyForLessTime(t *testing.T) {
	s := harness.New(t)
	r := asReplicaSet(3)
	s.Create(r.object)
	pods := s.AwaitReadyPods(3)
	for i, age := range []time.Duration{time.Hour, 100 * time.Hour, 10 * time.Hour} {
		backdateReadiness(s, pods[i], time.Now().Add(-age))
	}
	s.Settle(r.object)

	r.scale(s, 1)
	harness.Equal(t, "survivor", s.AwaitReadyPods(1).Names(), []string{pods[1].Name})
}
