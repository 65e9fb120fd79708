package integration

import (
	"regexp"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// These scenarios cover what docs/rollouts.md promises beside the five invariants.

func TestRolloutGoesBackDuringTheWaitOfAll(t *testing.T) {
	forEachKind(t, withStepsAndAbort("all:1h"), func(w *steppedWorkload) {
		updated := w.holdAt("v2:4")
		w.SetPodFate(simnode.CrashLoop(), updated[0])
		w.awaitWarning("RolloutAborted", updated[0].Name)
		w.stays("v1:4")
	})
}

func TestRolloutCompletesAfterTheWaitOfAll(t *testing.T) {
	forEachKind(t, withStepsAndAbort("1:1s,all:2s"), func(w *steppedWorkload) {
		w.setImage("v2")
		w.AwaitEvent(w.object, "RolloutStepPassed", "step 2 of 2")
		w.awaitCondition("")
		updated := w.awaitImages("v2:4")

		// A crash is no longer the rollout's.
		w.keepsItsPods()
		w.restart(updated[0], simnode.CrashLoop(), 1)
		harness.Equal(w.t, "the rollout", w.standing(), standing{})
	})
}

func TestRolloutToleratesAsManyCrashesAsItIsTold(t *testing.T) {
	forEachKind(t, map[string]string{"steps": "3:manual", "tolerance": "50%"}, func(w *steppedWorkload) {
		// Half of three is rounded down to one pod, however often that restarts.
		updated := w.holdAt("v1:1 v2:3")
		w.restart(updated[0], simnode.CrashLoop(), 2)
		harness.Equal(w.t, "after one pod has crashed", w.standing(), heldAt(1))
		w.restart(updated[1], simnode.CrashLoop(), 1)
		w.awaitStanding(failedRollout())
	})
}

func TestRolloutToleratesAnUnavailablePod(t *testing.T) {
	forEachKind(t, map[string]string{"steps": "2:1s,2:manual", "tolerance": "1"}, func(w *steppedWorkload) {
		w.limitReady("v2", 1, simnode.NeverReady())
		w.setImage("v2")
		w.awaitHold("step 2 of 2")
		w.outlastDeadline()
		harness.Equal(w.t, "with one pod unavailable", w.standing(), heldAt(2))

		w.setReady(w.Pods().WithImage("v2").Ready()[0], false)
		w.setDeadline(shortDeadline)
		w.awaitStanding(failedRollout())
	})
}

func TestRolloutIsBlockedByADeadNodeUntilThatReturns(t *testing.T) {
	forKinds(t, allKinds(), withStepsAndAbort("1:1h"), func(w *steppedWorkload) {
		canary := w.onOwnNodes().create().holdAt("v1:3 v2:1")[0]
		node := canary.Spec.NodeName
		w.SetNodeFailed(node, true)
		w.Await(canary, "unready", func() bool { return !isReady(canary) })
		expectBlocked(w, `(?i)not ?ready|unreachable`, canary.Name, node)

		w.SetNodeFailed(node, false)
		w.awaitComplete("v2")
	})
}

func TestRolloutIsBlockedByADrainUntilThatEnds(t *testing.T) {
	forEachKind(t, withStepsAndAbort("1:1h"), func(w *steppedWorkload) {
		successor := w.drain(w.holdAt("v1:3 v2:1")[0])
		expectBlocked(w, `(?i)unschedulable|insufficient cpu`, successor.Name)

		w.SetFate(simnode.Ready())
		w.awaitComplete("v2")
	})
}

func TestBlockedRolloutNamesTheCauseThatFollowsAnother(t *testing.T) {
	// A Deployment's rollout would fail by the refusal, as an old pod can take the canary's place.
	forKinds(t, []string{kindStatefulSet, kindDaemonSet}, withStepsAndAbort("1:1h"), func(w *steppedWorkload) {
		w.Tolerate(isRefusedPod)
		successor := w.drain(w.create().holdAt("v1:3 v2:1")[0])
		w.setDeadline(shortDeadline)
		w.awaitCondition("Reconciling Blocked", successor.Name)

		w.SetPodQuota(3)
		w.Delete(successor)
		w.awaitCondition("Reconciling Blocked", "exceeded quota")
		w.AwaitEvent(w.object, "RolloutBlocked", "exceeded quota")
	})
}

// expectBlocked checks that a rollout whose canary is out of action neither fails nor passes its step, and that it says why.
// It leaves the step with a wait of one second.
func expectBlocked(w *steppedWorkload, cause string, names ...string) {
	w.t.Helper()
	w.noNewPodOf("v1")
	stop := w.keepsItsPods()
	w.setDeadline(shortDeadline)
	if message := w.awaitWarning("RolloutBlocked", names...); !regexp.MustCompile(cause).MatchString(message) {
		w.t.Errorf("RolloutBlocked should give the cause, %s: %s", cause, message)
	}
	w.awaitCondition("Reconciling Blocked")
	w.annotate("steps", "1:1s")
	w.outlast(1)
	w.setDeadline(longDeadline)
	stop()
}

func TestRolloutShowsItsPhaseInConditions(t *testing.T) {
	forEachKind(t, withSteps("1:manual"), func(w *steppedWorkload) {
		w.awaitCondition("")
		w.limitReady("v2", 0, stillStarting())
		w.setImage("v2")
		w.awaitCondition("Reconciling Filling", "step 1")
		w.SetFate(simnode.Ready())
		w.awaitCondition("Reconciling Held", "step 1", "until it is promoted")

		w.SetPodFate(simnode.CrashLoop(), w.awaitImages("v1:3 v2:1").WithImage("v2")[0])
		w.awaitCondition("Stalled Failed", "exit 1")
		w.run("abort "+w.name(), 0, "aborted")
		w.awaitCondition("Stalled Aborted", "exit 1")
		w.stays("v1:4")
		if w.kind == kindDeployment {
			w.Await(w.object, "the failure that tools know", func() bool { return w.progressing() == "False ProgressDeadlineExceeded" })
		}

		w.retry()
		w.awaitCondition("Reconciling Held", "step 1")
		w.promoteToEnd("v2")
		w.awaitCondition("")
	})
}

func TestRolloutIsNotReconcilingWhileNoPodIsWanted(t *testing.T) {
	forEachKind(t, withSteps("1:manual"), func(w *steppedWorkload) {
		throughZero := func(condition, atZero string) {
			w.awaitCondition(condition)
			w.scale(0)
			w.awaitCondition(atZero)
			w.scale(4)
			w.awaitCondition(condition)
		}
		w.holdAt("v1:3 v2:1")
		throughZero("Reconciling Held", "")
		w.run("abort "+w.name(), 0, "aborted")
		throughZero("Stalled Aborted", "Stalled Aborted")
	})
}

func TestRolloutUsesNoRevisionNumberTwice(t *testing.T) {
	forKinds(t, []string{kindDeployment}, withSteps("1:manual"), func(w *steppedWorkload) {
		w.create().holdAt("v1:3 v2:1")
		w.abortAndReplaceRevision("v2", "v3")
		w.Kubectl("rollout", "resume", w.name())
		w.AwaitPods("one of v3", func(pods harness.Pods) bool { return len(pods.WithImage("v3")) > 0 })
		harness.Equal(w.t, "the revision of v3", w.replicaSet("v3").Annotations[deploymentPrefix+"revision"], "3")
	})
}

func TestRolloutAbortOutlivesItsReplicaSet(t *testing.T) {
	forEachAbort(t, []string{kindDeployment}, func(w *steppedWorkload) { w.Delete(w.replicaSet("typo")) })
}

func TestRolloutAbortOutlivesAChangeOfStrategy(t *testing.T) {
	forEachAbort(t, allKinds(), func(w *steppedWorkload) {
		w.setRollingUpdate(false)
		w.Settle(w.object)
		w.lose(w.Pods()[0])
		w.stays("v1:4")
		w.setRollingUpdate(true)
	})
}

func TestRolloutAbortOutlivesScalingThroughZero(t *testing.T) {
	forEachAbort(t, allKinds(), func(w *steppedWorkload) {
		w.scale(0)
		w.Settle(w.object)
		w.scale(4)
	})
}

func TestRolloutRetryAfterAFailureTakesNoPodBack(t *testing.T) {
	forEachKind(t, withSteps("1:manual,2:manual"), func(w *steppedWorkload) {
		canary := w.holdAt("v1:3 v2:1")[0]
		w.run("promote "+w.name(), 0)
		w.awaitHold("step 2 of 2")
		w.stays("v1:2 v2:2")
		stop := w.keepsItsPods()
		w.restart(canary, simnode.CrashLoop(), 1)
		w.awaitStanding(failedRollout())

		// The crash of the first attempt does not fail the second.
		w.retry()
		w.Eventually("a hold of the second attempt", func() bool {
			stands := w.standing()
			return stands.Phase == "Held" && stands.Attempt == 2
		})
		w.stays("v1:2 v2:2")
		stop()
		w.promoteToEnd("v2")
	})
}

func TestRolloutLeftOverRetryIsNotObeyed(t *testing.T) {
	forEachKind(t, map[string]string{"steps": "1:manual", "retry": "revision=2,attempt=1"}, func(w *steppedWorkload) {
		w.holdAt("v1:3 v2:1")
		stop := w.noNewPodOf("v2")
		w.annotate("abort", "revision=2,attempt=1")
		w.awaitWarning("CommandIgnored")
		w.stays("v1:4")
		harness.Equal(w.t, "the rollout", w.standing(), abortedRollout())
		stop()

		w.retry()
		w.stays("v1:3 v2:1")
	})
}

func TestRolloutReturnSaysThatItSkipsTheSteps(t *testing.T) {
	forEachKind(t, withSteps("1:manual"), func(w *steppedWorkload) {
		w.holdAt("v1:3 v2:1")
		w.promoteToEnd("v2")
		w.Kubectl("rollout", "undo", w.name())
		w.awaitComplete("v1")
		harness.Equal(w.t, "the type of StepsSkipped", w.AwaitEvent(w.object, "StepsSkipped", "").Type, corev1.EventTypeNormal)
	})
}

func TestRolloutOverABaseThatIsDownPassesOnlyTimedWaits(t *testing.T) {
	forKinds(t, allKinds(), withSteps("1:1h,2:manual"), func(w *steppedWorkload) {
		if set, ok := w.object.(*appsv1.StatefulSet); ok {
			// Under OrderedReady, no pod would be created above one that is down.
			set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
		}
		w.create().SetFateFunc(neverReadyWith("v1"))
		w.AwaitPods("none ready", func(pods harness.Pods) bool { return len(pods.Ready()) == 0 })
		w.Settle(w.object)

		stop := w.neverMoreThan(2, "v2")
		w.setImage("v2")
		w.awaitWarning("StepsSkipped")
		w.awaitHold("step 2 of 2")
		w.Settle(w.object)
		harness.Equal(w.t, "ready pods", countImages(w.Pods().Ready()), "v2:2")
		stop()
		w.promoteToEnd("v2")
	})
}
