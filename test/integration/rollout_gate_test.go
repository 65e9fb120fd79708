package integration

import (
	"fmt"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// Gate: no edit, scale, restart, restore, change of strategy, stale status or lost record passes a step.

func TestGateStepThatIsMadeSmallerStillHolds(t *testing.T) {
	forEachKind(t, withSteps("50%:manual"), func(w *steppedWorkload) {
		w.holdAt("v1:2 v2:2")
		stop := w.keepsItsPods()
		w.annotate("steps", "25%:manual")
		w.Settle(w.object)
		w.stays("v1:2 v2:2")
		w.awaitStanding(heldAt(1))
		stop()

		w.run("promote "+w.name(), 0)
		w.awaitComplete("v2")
	})
}

func TestGateScaleDownToOneKeepsTheServingPod(t *testing.T) {
	forKinds(t, allKinds(), withSteps("1:1s"), func(w *steppedWorkload) {
		w.setBounds(updateBounds{maxSurge: "0", maxUnavailable: "1"})
		w.create().scale(2)
		w.SetFateFunc(neverReadyWith("v2"))
		w.setImage("v2")
		pods := w.AwaitPods("a canary that runs", func(pods harness.Pods) bool { return countImages(pods.InPhase(corev1.PodRunning)) == "v1:1 v2:1" })
		w.Settle(w.object)
		serving := pods.WithImage("v1")
		stop := w.keepsAtLeast(1, serving)

		// A DaemonSet is to keep the node of the pod that serves.
		if at := slices.IndexFunc(w.nodes, func(node *corev1.Node) bool { return node.Name == serving[0].Spec.NodeName }); at >= 0 {
			w.nodes[0], w.nodes[at] = w.nodes[at], w.nodes[0]
		}
		w.scale(1)
		w.outlast(1)
		w.stays("v1:1")
		stop()

		w.SetFate(simnode.Ready())
		w.scale(2)
		w.awaitImages("v2:2")
	})
}

func TestGateRevertedRevisionTakesTheStepsAgain(t *testing.T) {
	forEachKind(t, withSteps("1:manual"), func(w *steppedWorkload) {
		w.holdAt("v1:3 v2:1")
		w.promoteToEnd("v2")
		w.setImage("v1")
		w.awaitComplete("v1")
		w.Settle(w.object)

		w.neverMoreThan(1, "v2")
		w.setImage("v2")
		w.AwaitEvent(w.object, "RolloutHeld", "Revision 4")
		w.stays("v1:3 v2:1")
	})
}

func TestGateLeftOverPromoteIsNotObeyed(t *testing.T) {
	forEachKind(t, map[string]string{"steps": "1:manual", "promote": "revision=2,attempt=1,step=all"}, func(w *steppedWorkload) {
		stop := w.neverMoreThan(1, "v2")
		w.holdAt("v1:3 v2:1")
		w.awaitWarning("CommandIgnored")
		w.stays("v1:3 v2:1")
		stop()

		// This needs the subcommand to write a value that differs from the left-over one.
		w.promoteToEnd("v2")
	})
}

func TestGatePromoteOfADeletedRevisionIsNotObeyed(t *testing.T) {
	forKinds(t, []string{kindDeployment}, withSteps("1:manual"), func(w *steppedWorkload) {
		w.create().holdAt("v1:3 v2:1")
		w.limitReady("v2", 0, simnode.NeverReady())
		w.run("promote --full "+w.name(), 0)
		w.abortAndReplaceRevision("v2", "v3")

		w.neverMoreThan(1, "v3")
		w.Kubectl("rollout", "resume", w.name())
		w.stays("v1:3 v3:1")
		w.awaitStanding(heldAt(1))
	})
}

func TestGateReleaseAtZeroReplicasHoldsWhenPodsCome(t *testing.T) {
	forEachKind(t, withSteps("1:manual"), func(w *steppedWorkload) {
		w.scale(0)
		w.setImage("v2")
		w.Settle(w.object)

		stop := w.neverMoreThan(1, "v2")
		w.scale(4)
		w.stays("v1:3 v2:1")
		w.awaitStanding(heldAt(1))
		stop()
		w.promoteToEnd("v2")
	})
}

func TestGateRecreateHoldsBeforeTheFirstPod(t *testing.T) {
	forKinds(t, []string{kindDeployment}, withSteps("1:1h,2:manual"), func(w *steppedWorkload) {
		w.create().setRollingUpdate(false)
		stopKeeping, stopCounting := w.keepsItsPods(), w.neverMoreThan(0, "v2")
		w.setImage("v2")
		w.awaitHold("step 2 of 2")
		w.stays("v1:4")
		stopKeeping()
		stopCounting()

		w.Always("one revision at a time", func(pods harness.Pods) bool {
			return len(pods.Unfinished().WithImage("v1")) == 0 || len(pods.WithImage("v2")) == 0
		})
		w.run("promote "+w.name(), 0)
		w.awaitComplete("v2")
	})
}

func TestGateStaleReplicaSetStatusSkipsNoStep(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	s := harness.NewPrivate(t)
	s.StartOurs("--controllers=deployment")
	replicaSets := s.StartOurs("--controllers=replicaset")
	w := newSteppedWorkload(t, s.Scenario, kindDeployment, withSteps("1:manual")).create()
	w.Settle(w.object)
	s.Must(replicaSets.Stop())
	set := w.ReplicaSets()[0]
	w.EditStatus(set, func() { set.Status.ReadyReplicas, set.Status.AvailableReplicas = 0, 0 })
	d := w.object.(*appsv1.Deployment)
	w.Await(d, "the stale status", func() bool { return d.Status.AvailableReplicas == 0 })

	w.neverMoreThan(1, "v2")
	w.keepsAtLeast(3, w.Pods())
	w.setImage("v2")
	w.Await(d, "the rollout to begin", func() bool { return d.Annotations[deploymentPrefix+"revision"] == "2" })
	s.StartOurs("--controllers=replicaset")
	w.stays("v1:3 v2:1")
	w.awaitStanding(heldAt(1))
}

func TestGateUndoKeepsStepsThatCameWithTheRelease(t *testing.T) {
	forEachKind(t, nil, func(w *steppedWorkload) {
		w.Edit(w.object, func() {
			w.object.SetAnnotations(rules.Merged(w.object.GetAnnotations(), prefixed(withSteps("1:manual"))))
			w.template().Spec.Containers[0].Image = "v2"
		})
		w.awaitHold("step 1 of 1")
		w.stays("v1:3 v2:1")
		w.Kubectl("rollout", "undo", w.name())
		w.stays("v1:4")
		w.Get(w.object)
		harness.Equal(w.t, "the steps after the undo", w.object.GetAnnotations()[ourPrefix+"steps"], "1:manual")

		w.neverMoreThan(1, "v3")
		w.setImage("v3")
		w.stays("v1:3 v3:1")
	})
}

func TestGateScalingDownAndUpSpreadsNoCanary(t *testing.T) {
	forKinds(t, []string{kindStatefulSet}, withSteps("1:manual"), func(w *steppedWorkload) {
		w.create().holdAt("v1:3 v2:1")
		w.neverMoreThan(1, "v2")
		for _, replicas := range []int{3, 2} {
			w.scale(replicas)
			w.stays(fmt.Sprint("v1:", replicas))
		}
		w.scale(4)
		w.stays("v1:3 v2:1")
		w.awaitStanding(heldAt(1))
	})
}
