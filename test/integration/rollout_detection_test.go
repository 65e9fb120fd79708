package integration

import (
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// Detection: a bad revision fails in bounded time, whether its pods never start, crash at any point, or flap.

func TestDetectionCrashWhileTheLastStepFills(t *testing.T) {
	forEachKind(t, withSteps("1:manual"), func(w *steppedWorkload) {
		canary := w.holdAt("v1:3 v2:1")[0]
		w.neverMoreThan(3, "v2")
		w.limitReady("v2", 0, stillStarting())
		w.SetPodFate(simnode.Ready(), canary)
		w.run("promote "+w.name(), 0)
		w.AwaitPods("more of v2", func(pods harness.Pods) bool { return len(pods.WithImage("v2")) > 1 })
		w.Settle(w.object)

		w.restart(canary, simnode.CrashLoop(), 3)
		w.SetFate(simnode.Ready())
		w.awaitWarning("RolloutFailed", canary.Name)
		w.awaitStanding(failedRollout())

		// v1 is still the base.
		w.run("abort "+w.name(), 0, "aborted")
		w.stays("v1:4")
	})
}

func TestDetectionPodsThatAreNeverReadyForLongEnough(t *testing.T) {
	forEachKind(t, withAbort(), func(w *steppedWorkload) {
		for _, pod := range w.Pods() {
			backdateReadiness(w.Scenario, pod, time.Now().Add(-time.Hour))
		}
		w.Kubectl("patch", w.name(), "--type=merge", "-p", `{"spec":{"minReadySeconds":10}}`)
		w.Settle(w.object)
		w.setImage("v2")
		w.setDeadline(15)

		// The updated pods are ready for five seconds of every ten. A quicker flip would never show in a status, where it could pass for progress.
		w.Eventually("the abort", func() bool {
			w.SetPodFate(probeFate(time.Now().Unix()%10 < 5), w.Pods().WithImage("v2")...)
			return hasEvent(w.Scenario, w.object, "RolloutAborted")
		})
		w.awaitImages("v1:4")
	})
}

func TestDetectionCanaryThatFlapsDuringATimedWait(t *testing.T) {
	forEachKind(t, withSteps("1:1h"), func(w *steppedWorkload) {
		canary := w.holdAt("v1:3 v2:1")[0]
		w.keepsItsPods()
		for range 3 {
			w.awaitStanding(heldAt(1))
			w.setReady(canary, false)
			w.setReady(canary, true)
		}
		w.awaitWarning("RolloutFailed", canary.Name)
		w.awaitStanding(failedRollout())
	})
}
