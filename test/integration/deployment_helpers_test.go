package integration

import (
	"fmt"
	"maps"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const deploymentPrefix = "deployment.kubernetes.io/"

// deploymentScenario follows one Deployment, "web". Its ReplicaSets are known by their images.
type deploymentScenario struct {
	*harness.Scenario

	t *testing.T
	d *appsv1.Deployment
}

// newDeploymentScenario does not create the Deployment; start does.
func newDeploymentScenario(t *testing.T, replicas int32) *deploymentScenario {
	t.Helper()
	return &deploymentScenario{Scenario: harness.New(t), t: t, d: harness.Deployment("web", replicas)}
}

func (s *deploymentScenario) setBounds(maxSurge, maxUnavailable string) {
	s.d.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{
		MaxSurge: new(intstr.Parse(maxSurge)), MaxUnavailable: new(intstr.Parse(maxUnavailable)),
	}
}

func (s *deploymentScenario) start() {
	s.t.Helper()
	s.Create(s.d)
	s.awaitComplete()
}

func (s *deploymentScenario) setImage(image string) {
	s.t.Helper()
	s.Edit(s.d, func() { s.d.Spec.Template.Spec.Containers[0].Image = image })
}

func (s *deploymentScenario) rollOut(images ...string) {
	s.t.Helper()
	for _, image := range images {
		s.setImage(image)
		s.awaitComplete()
	}
}

func (s *deploymentScenario) scale(replicas int32) {
	s.t.Helper()
	s.Edit(s.d, func() { s.d.Spec.Replicas = &replicas })
}

// breakImage keeps the pods of one image from turning ready.
func (s *deploymentScenario) breakImage(image string) {
	s.SetFateFunc(func(pod *corev1.Pod) simnode.Fate {
		if harness.ImageOf(pod) == image {
			return simnode.NeverReady()
		}
		return simnode.Ready()
	})
}

func (s *deploymentScenario) awaitComplete() {
	s.t.Helper()
	s.Await(s.d, "a complete rollout", func() bool {
		status, want := s.d.Status, *s.d.Spec.Replicas
		return status.ObservedGeneration == s.d.Generation &&
			status.Replicas == want && status.UpdatedReplicas == want && status.AvailableReplicas == want
	})
}

// condition returns the zero value if the Deployment has none of that type.
func (s *deploymentScenario) condition(kind appsv1.DeploymentConditionType) appsv1.DeploymentCondition {
	for _, condition := range s.d.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return appsv1.DeploymentCondition{}
}

func (s *deploymentScenario) awaitCondition(kind appsv1.DeploymentConditionType, status corev1.ConditionStatus, reason string) (message string) {
	s.t.Helper()
	s.Await(s.d, fmt.Sprintf("%s=%s, %s", kind, status, reason), func() bool {
		return s.condition(kind).Status == status && s.condition(kind).Reason == reason
	})
	return s.condition(kind).Message
}

func (s *deploymentScenario) replicaSet(image string) *appsv1.ReplicaSet {
	s.t.Helper()
	for _, rs := range s.ReplicaSets() {
		if rs.Spec.Template.Spec.Containers[0].Image == image {
			return rs
		}
	}
	s.t.Fatalf("no ReplicaSet has the image %s", image)
	return nil
}

type sizeByImage map[string]int32

// awaitSizes waits until there are exactly these ReplicaSets, each with as many pods as its size.
func (s *deploymentScenario) awaitSizes(want sizeByImage) {
	s.t.Helper()
	s.Eventually(fmt.Sprintf("ReplicaSets %v", want), func() bool {
		got, all := sizeByImage{}, s.ReplicaSets()
		for _, rs := range all {
			if rs.Status.Replicas == *rs.Spec.Replicas {
				got[rs.Spec.Template.Spec.Containers[0].Image] = *rs.Spec.Replicas
			}
		}
		return len(all) == len(want) && maps.Equal(got, want)
	})
}

// awaitRestAt also shows that the sizes are not just passing.
func (s *deploymentScenario) awaitRestAt(want sizeByImage) {
	s.t.Helper()
	s.awaitSizes(want)
	s.Settle(s.d)
	s.awaitSizes(want)
}

// holdBounds checks both bounds of a rolling update at every pod event.
func (s *deploymentScenario) holdBounds(maxActive, minReady int) {
	s.t.Helper()
	if harness.NotForStock(s.t, "the bounds at every instant: stock does not wait for ReplicaSet status, so only timing keeps it within them") {
		return
	}
	s.Always(fmt.Sprintf("at most %d active pods", maxActive), func(pods harness.Pods) bool { return len(pods.Active()) <= maxActive })
	s.Always(fmt.Sprintf("at least %d ready pods", minReady), func(pods harness.Pods) bool { return len(pods.Ready()) >= minReady })
}
