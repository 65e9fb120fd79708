package integration

import (
	"fmt"
	"maps"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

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

// updateBounds has the bounds of a rolling update, each a number or a percentage.
type updateBounds struct{ maxSurge, maxUnavailable string }

func (b updateBounds) forDeployment() *appsv1.RollingUpdateDeployment {
	return &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.Parse(b.maxSurge)), MaxUnavailable: new(intstr.Parse(b.maxUnavailable))}
}

func (b updateBounds) forDaemonSet() *appsv1.RollingUpdateDaemonSet {
	return &appsv1.RollingUpdateDaemonSet{MaxSurge: new(intstr.Parse(b.maxSurge)), MaxUnavailable: new(intstr.Parse(b.maxUnavailable))}
}

func (s *deploymentScenario) setBounds(b updateBounds) {
	s.d.Spec.Strategy.RollingUpdate = b.forDeployment()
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

// releaseWithDeadline sets the image and the progress deadline in one write.
func releaseWithDeadline(s *harness.Scenario, d *appsv1.Deployment, image string, deadline time.Duration) {
	s.Edit(d, func() {
		d.Spec.Template.Spec.Containers[0].Image, d.Spec.ProgressDeadlineSeconds = image, new(int32(deadline.Seconds()))
	})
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

// awaitRestAt is awaitSizes, and checks that the sizes are still the same once the controller has settled.
func (s *deploymentScenario) awaitRestAt(want sizeByImage) {
	s.t.Helper()
	s.awaitSizes(want)
	s.Settle(s.d)
	s.awaitSizes(want)
}

type podBounds struct{ maxActive, minReady int }

// holdBounds checks both bounds of a rolling update at every pod event.
func (s *deploymentScenario) holdBounds(b podBounds) {
	s.t.Helper()
	if harness.NotForStock(s.t, "the bounds at every instant: stock does not wait for ReplicaSet status, so only timing keeps it within them") {
		return
	}
	s.Always(fmt.Sprintf("at most %d active pods", b.maxActive), func(pods harness.Pods) bool { return len(pods.Active()) <= b.maxActive })
	s.Always(fmt.Sprintf("at least %d ready pods", b.minReady), func(pods harness.Pods) bool { return len(pods.Ready()) >= b.minReady })
}
