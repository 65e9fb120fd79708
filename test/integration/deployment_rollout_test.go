package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestDeploymentRollsWithinItsBounds(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, maxSurge, maxUnavailable string
		replicas                       int32
		maxActive, minReady            int32
	}{
		{name: "percentages", maxSurge: "25%", maxUnavailable: "25%", replicas: 10, maxActive: 13, minReady: 8},
		{name: "surge only", maxSurge: "1", maxUnavailable: "0", replicas: 4, maxActive: 5, minReady: 4},
		{name: "no surge", maxSurge: "0", maxUnavailable: "2", replicas: 5, maxActive: 5, minReady: 3},
		{name: "both round to zero", maxSurge: "0", maxUnavailable: "10%", replicas: 3, maxActive: 3, minReady: 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newDeploymentScenario(t, c.replicas)
			s.setBounds(updateBounds{maxSurge: c.maxSurge, maxUnavailable: c.maxUnavailable})
			s.start()
			s.holdBounds(podBounds{maxActive: int(c.maxActive), minReady: int(c.minReady)})

			s.SetFateFunc(neverReadyWith("v2"))
			s.setImage("v2")
			s.awaitRestAt(sizeByImage{"v1": c.minReady, "v2": c.maxActive - c.minReady})
			s.Await(s.d, "the counts of a stuck rollout", func() bool {
				status, stuck := s.d.Status, c.maxActive-c.minReady
				return status.Replicas == c.maxActive && status.AvailableReplicas == c.minReady &&
					status.UpdatedReplicas == stuck && status.UnavailableReplicas == stuck
			})
			s.awaitCondition(appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable")
			// Whether the first new pod counts as progress depends on which status it is compared with.
			if reason := s.condition(appsv1.DeploymentProgressing).Reason; reason != "ReplicaSetUpdated" && reason != "NewReplicaSetCreated" {
				t.Errorf("a rollout under way has the reason %q", reason)
			}

			s.SetFate(simnode.Ready())
			s.awaitComplete()
			s.rollOut("v3")
			s.awaitSizes(sizeByImage{"v1": 0, "v2": 0, "v3": c.replicas})
			harness.Equal(t, "pods created", len(s.History().Created), 3*int(c.replicas))
		})
	}
}

func TestDeploymentWaitsForMinReadySeconds(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.setBounds(updateBounds{maxSurge: "1", maxUnavailable: "0"})
	s.start()
	backdateReadiness(s.Scenario, s.Pods()[0], time.Now().Add(-time.Hour))
	s.Settle(s.d)

	s.Edit(s.d, func() { s.d.Spec.MinReadySeconds, s.d.Spec.Template.Spec.Containers[0].Image = 300, "v2" })
	s.AwaitReadyPods(2)
	s.awaitRestAt(sizeByImage{"v1": 1, "v2": 1})
	harness.Equal(t, "the ReplicaSet's minReadySeconds", s.replicaSet("v2").Spec.MinReadySeconds, 300)

	s.Edit(s.d, func() { s.d.Spec.MinReadySeconds = 0 })
	s.awaitComplete()
}

func TestDeploymentRollsOverAStuckRollout(t *testing.T) {
	s := newDeploymentScenario(t, 4)
	s.setBounds(updateBounds{maxSurge: "1", maxUnavailable: "1"})
	s.start()
	s.holdBounds(podBounds{maxActive: 5, minReady: 3})
	s.SetFateFunc(neverReadyWith("v2"))
	s.setImage("v2")
	s.awaitRestAt(sizeByImage{"v1": 3, "v2": 2})

	s.rollOut("v3")
	s.awaitSizes(sizeByImage{"v1": 0, "v2": 0, "v3": 4})
	harness.Equal(t, "pods of the abandoned template", len(s.History().Created.WithImage("v2")), 2)
}

func TestDeploymentReplacesUnreadyOldPods(t *testing.T) {
	s := newDeploymentScenario(t, 3)
	s.setBounds(updateBounds{maxSurge: "1", maxUnavailable: "0"})
	s.SetFateFunc(neverReadyWith("v1"))
	s.Create(s.d)
	s.awaitSizes(sizeByImage{"v1": 3})
	message := s.awaitCondition(appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable")
	harness.Equal(t, "message", message, "Deployment does not have minimum availability.")
	s.holdBounds(podBounds{maxActive: 4, minReady: 0})

	s.rollOut("v2")
}

func TestDeploymentRecreateWaitsForOldPodsToEnd(t *testing.T) {
	s := newDeploymentScenario(t, 3)
	s.d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	s.start()
	s.Always("old and new pods never run together", func(pods harness.Pods) bool {
		return len(pods.Unfinished().WithImage("v1")) == 0 || len(pods.WithImage("v2")) == 0
	})
	slow := s.Pods()[0]
	s.SetPodFate(simnode.Ready().HoldTermination(), slow)

	s.setImage("v2")
	s.awaitRestAt(sizeByImage{"v1": 0})

	s.SetPodFate(simnode.Ready(), slow)
	s.awaitComplete()
	s.AwaitEvent(s.d, "ScalingReplicaSet", fmt.Sprintf("Scaled down replica set %s from 3 to 0", s.replicaSet("v1").Name))
	harness.Equal(t, "max-replicas", s.replicaSet("v2").Annotations[deploymentPrefix+"max-replicas"], "3")
}

func TestDeploymentRecreateIgnoresFailedOldPods(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	s.start()
	s.SetPodFate(simnode.Evicted(), s.Pods()[0])
	s.AwaitPods("a replacement", func(pods harness.Pods) bool { return len(pods) == 2 && len(pods.Ready()) == 1 })
	running := s.Pods().Ready()[0]
	s.SetPodFate(simnode.Ready().HoldTermination(), running)
	s.setImage("v2")
	s.awaitRestAt(sizeByImage{"v1": 0})

	s.SetPodFate(simnode.Ready(), running)
	s.AwaitPods("the running pod to be gone", func(pods harness.Pods) bool { return len(pods.WithImage("v1")) == 1 })
	if harness.Differs(t, "while a failed pod is left, stock does not notice that the last running one has gone", false, true) {
		s.Edit(s.d, func() { s.d.Labels = map[string]string{"woken": "true"} })
	}
	s.awaitComplete()
	harness.Equal(t, "old pods left", len(s.Pods().WithImage("v1").Unfinished()), 0)
}

func TestDeploymentScalesProportionally(t *testing.T) {
	s := newDeploymentScenario(t, 10)
	s.setBounds(updateBounds{maxSurge: "3", maxUnavailable: "2"})
	s.start()
	s.SetFateFunc(neverReadyWith("v2"))
	s.setImage("v2")
	s.awaitRestAt(sizeByImage{"v1": 8, "v2": 5})

	// Paused, the rollout takes no step of its own between the two scalings.
	s.Edit(s.d, func() { s.d.Spec.Paused = true })
	s.scale(15)
	s.awaitRestAt(sizeByImage{"v1": 11, "v2": 7})
	for _, rs := range s.ReplicaSets() {
		harness.Equal(t, "desired-replicas", rs.Annotations[deploymentPrefix+"desired-replicas"], "15")
		harness.Equal(t, "max-replicas", rs.Annotations[deploymentPrefix+"max-replicas"], "18")
	}
	s.scale(6)
	s.awaitRestAt(sizeByImage{"v1": 5, "v2": 4})
	s.scale(0)
	s.awaitRestAt(sizeByImage{"v1": 0, "v2": 0})
}

func TestDeploymentScalesProportionallyDuringARollout(t *testing.T) {
	s := newDeploymentScenario(t, 10)
	s.setBounds(updateBounds{maxSurge: "3", maxUnavailable: "2"})
	s.start()
	s.SetFateFunc(neverReadyWith("v2"))
	s.setImage("v2")
	s.awaitRestAt(sizeByImage{"v1": 8, "v2": 5})

	s.scale(15)
	s.awaitRestAt(sizeByImage{"v1": 11, "v2": 7})
}

func TestDeploymentScaleDownThinsOutCrowdedNodes(t *testing.T) {
	s := newDeploymentScenario(t, 3)
	s.OnOwnNodes()(&s.d.Spec.Template)
	crowded := s.AddNode(nil)
	s.start()
	empty := s.AddNode(nil)
	s.scale(4)
	s.awaitComplete()

	// By age alone, the newest pod would go first.
	s.scale(2)
	pods := s.AwaitReadyPods(2)
	harness.Equal(t, "pods on each node", []int{len(pods.OnNode(crowded.Name)), len(pods.OnNode(empty.Name))}, []int{1, 1})
}

func TestDeploymentCreatedPausedMakesNothing(t *testing.T) {
	s := newDeploymentScenario(t, 2)
	s.d.Spec.Paused = true
	s.Create(s.d)
	harness.Equal(t, "message", s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionUnknown, "DeploymentPaused"), "Deployment is paused")
	s.awaitRestAt(sizeByImage{})

	s.Edit(s.d, func() { s.d.Spec.Paused = false })
	s.awaitComplete()
}

func TestDeploymentMissesItsProgressDeadlineAndRecovers(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.start()
	s.SetFateFunc(neverReadyWith("v2"))
	releaseWithDeadline(s.Scenario, s.d, "v2", 2*time.Second)
	s.awaitSizes(sizeByImage{"v1": 1, "v2": 1})
	s.Settle(s.d)

	message := s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionFalse, "ProgressDeadlineExceeded")
	harness.Equal(t, "message", message, fmt.Sprintf("ReplicaSet %q has timed out progressing.", s.replicaSet("v2").Name))
	if out, err := s.TryKubectl("rollout", "status", "deployment/web"); err == nil || !strings.Contains(out, "exceeded its progress deadline") {
		t.Errorf("kubectl rollout status should report the deadline; it said %q (%v)", out, err)
	}

	s.SetFate(simnode.Ready())
	s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionTrue, "NewReplicaSetAvailable")
}

func TestDeploymentStaysProgressedWhenPodsFailLater(t *testing.T) {
	s := newDeploymentScenario(t, 2)
	s.start()
	s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionTrue, "NewReplicaSetAvailable")
	progressed := s.condition(appsv1.DeploymentProgressing)

	s.SetFate(simnode.NeverReady())
	s.awaitCondition(appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable")
	s.Settle(s.d)
	s.Get(s.d)
	harness.Equal(t, "Progressing", s.condition(appsv1.DeploymentProgressing), progressed)
}

func TestDeploymentReportsItsReplicaSetsFailure(t *testing.T) {
	s := newDeploymentScenario(t, 2)
	s.SetPodQuota(1)
	s.Create(s.d)
	message := s.awaitCondition(appsv1.DeploymentReplicaFailure, corev1.ConditionTrue, "FailedCreate")
	harness.Equal(t, "the quota is named in "+message, strings.Contains(message, "exceeded quota"), true)

	s.SetPodQuota(2)
	s.awaitComplete()
	s.awaitCondition(appsv1.DeploymentReplicaFailure, "", "")
}
