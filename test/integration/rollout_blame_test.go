package integration

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// Blame: nothing that the cluster does to a good revision aborts it.

func TestBlameDrainedNodeLeavesTheHold(t *testing.T) {
	forEachKind(t, withStepsAndAbort("3:manual"), func(w *steppedWorkload) {
		updated := w.holdAt("v1:1 v2:3")
		w.noNewPodOf("v1")
		w.drain(updated[0])
		w.outlastDeadline()

		w.SetFate(simnode.Ready())
		w.stays("v1:1 v2:3")
		w.awaitStanding(heldAt(1))
	})
}

func TestBlameDeadNodeAbortsNothing(t *testing.T) {
	forKinds(t, allKinds(), withAbort(), func(w *steppedWorkload) {
		// The dead node's pod uses up one of the two that may be unavailable.
		w.setBounds(updateBounds{maxSurge: "0", maxUnavailable: "2"})
		stranded := w.onOwnNodes().create().Pods()[0]
		dead := stranded.Spec.NodeName
		w.SetNodeFailed(dead, true)
		w.Await(stranded, "unready", func() bool { return !isReady(stranded) })
		w.setImage("v2")
		// A StatefulSet updates no pod while another is down.
		if w.kind != kindStatefulSet {
			updated := w.AwaitPods("v2 on each live node", func(pods harness.Pods) bool {
				live := pods.Where(func(pod *corev1.Pod) bool { return apimodel.NodeOf(pod) != dead })
				return len(live) >= 3 && len(live.Ready().WithImage("v2")) == len(live)
			}).Ready().WithImage("v2")
			w.keepsAtLeast(len(updated), updated)
		}
		w.outlastDeadline()

		w.SetNodeFailed(dead, false)
		w.awaitImages("v2:4")
	})
}

func TestBlameRebootedNodeLeavesTheHold(t *testing.T) {
	forEachKind(t, withStepsAndAbort("1:manual"), func(w *steppedWorkload) {
		canary := w.holdAt("v1:3 v2:1")[0]
		stop := w.keepsItsPods()
		w.restart(canary, simnode.Exit(255).WithReason("Unknown"), 1)
		w.awaitStanding(heldAt(1))
		stop()

		// The restart does not count later either.
		w.noNewPodOf("v1")
		w.promoteToEnd("v2")
	})
}

func TestBlameFullQuotaLeavesTheHold(t *testing.T) {
	forEachKind(t, withStepsAndAbort("25%:manual"), func(w *steppedWorkload) {
		w.keepsAtLeast(1, w.holdAt("v1:3 v2:1"))
		w.SetPodQuota(4)
		w.grow(4)
		w.Eventually("a pod to be refused", func() bool { return len(failedPodCreates(w.Scenario)) > 0 })
		w.outlastDeadline()

		w.SetPodQuota(100)
		w.stays("v1:6 v2:2")
		w.awaitStanding(heldAt(1))
	})
}

func TestBlameCanaryThatNeverStartsTakesNoOrdinalBack(t *testing.T) {
	forKinds(t, []string{kindStatefulSet}, withStepsAndAbort("1:manual,3:manual"), func(w *steppedWorkload) {
		w.create().holdAt("v1:3 v2:1")
		w.run("promote "+w.name(), 0)
		w.stays("v1:1 v2:3")
		w.noNewPodOf("v1")
		w.missDeadline()
		w.awaitWarning("RolloutAborted", "the revisions that they had")
		w.stays("v1:1 v2:3")
	})
}

func TestBlameScaleDownThatIsTakenBackIsNoCrash(t *testing.T) {
	forKinds(t, []string{kindStatefulSet}, withStepsAndAbort("3:manual"), func(w *steppedWorkload) {
		// web-2 restarts before it is first ready, which is no crash. It is older than web-1.
		w.create().limitReady("v2", 1, simnode.NeverReady())
		w.setImage("v2")
		early := w.AwaitPods("two of v2", func(pods harness.Pods) bool { return len(pods.WithImage("v2").InPhase(corev1.PodRunning)) == 2 }).Named("web-2")
		w.outlast(1)
		w.restart(early, simnode.CrashLoop(), 1)
		w.SetFate(simnode.Ready())
		w.awaitHold("step 1 of 1")

		// While web-3 terminates, OrderedReady leaves web-2 alone.
		highest := w.awaitImages("v1:1 v2:3").Named("web-3")
		w.Edit(highest, func() { highest.Finalizers = []string{"example.com/slow"} })
		for _, replicas := range []int{2, 4} {
			w.Kubectl("scale", w.name(), fmt.Sprint("--replicas=", replicas))
			w.Settle(w.object)
		}
		w.noNewPodOf("v1")
		w.Edit(highest, func() { highest.Finalizers = nil })
		w.stays("v1:1 v2:3")
		w.awaitStanding(heldAt(1))
	})
}

func TestBlameRestartBeforeStepsWereAddedIsNoCrash(t *testing.T) {
	forEachKind(t, withAbort(), func(w *steppedWorkload) {
		w.limitReady("v2", 2, simnode.NeverReady())
		w.setImage("v2")
		pod := w.AwaitPods("two updated and ready", func(pods harness.Pods) bool { return len(pods.WithImage("v2").Ready()) == 2 }).WithImage("v2").Ready()[0]
		w.Settle(w.object)
		w.restart(pod, simnode.CrashLoop(), 1)
		w.Settle(w.object)

		w.annotate("steps", "3:manual")
		w.Settle(w.object)
		harness.Equal(w.t, "aborted", hasEvent(w.Scenario, w.object, "RolloutAborted"), false)

		w.SetPodFate(simnode.CrashLoop().WithRestarts(2), pod)
		w.awaitWarning("RolloutAborted", pod.Name)
	})
}
