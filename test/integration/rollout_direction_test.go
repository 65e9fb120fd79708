package integration

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// Direction: a revision that was aborted or undone gets no new pod until the user asks for it, and no ordinal goes back by itself.

func TestDirectionReleaseDuringAHalfDoneUndo(t *testing.T) {
	forEachKind(t, withSteps("1:manual"), func(w *steppedWorkload) {
		w.holdAt("v1:3 v2:1")
		w.promoteToEnd("v2")
		w.noNewPodOf("v2")
		undoUntilStuck(w, stillStarting())

		stop := w.neverMoreThan(1, "v3")
		w.setImage("v3")
		w.Settle(w.object)
		w.SetFate(simnode.Ready())
		w.AwaitEvent(w.object, "RolloutHeld", "Revision 4")
		if w.kind != kindStatefulSet {
			// A StatefulSet's ordinals that the undo has not reached may stay until their step comes.
			w.stays("v1:3 v3:1")
		}
		stop()
		w.promoteToEnd("v3")
	})
}

func TestDirectionUndoWithAPendingPodIsNotAborted(t *testing.T) {
	t.Parallel()
	for name, annotations := range waysToAbort() {
		t.Run(name, func(t *testing.T) {
			forEachKind(t, annotations, func(w *steppedWorkload) {
				w.Settle(w.object)
				if _, stepped := annotations["steps"]; stepped {
					w.holdAt("v1:3 v2:1")
					w.promoteToEnd("v2")
				} else {
					w.setImage("v2")
					w.awaitComplete("v2")
					w.Settle(w.object)
				}
				w.noNewPodOf("v2")
				undoUntilStuck(w, simnode.Unschedulable())
				w.outlastDeadline()

				w.SetFate(simnode.Ready())
				w.stays("v1:4")
			})
		})
	}
}

// undoUntilStuck undoes a completed v2 until two pods of v1 serve, and the next has the fate stuck.
func undoUntilStuck(w *steppedWorkload, stuck simnode.Fate) {
	w.t.Helper()
	const serving = 2
	w.limitReady("v1", serving, stuck)
	w.Kubectl("rollout", "undo", w.name())
	w.AwaitPods("the undo to stick", func(pods harness.Pods) bool {
		return len(pods.WithImage("v1").Ready()) == serving && len(pods.WithImage("v1")) > serving
	})
	w.Settle(w.object)
	if d, ok := w.object.(*appsv1.Deployment); ok {
		// A status that is written late could pass for progress, and so put off the deadline.
		w.Await(d, "a status that shows it", func() bool {
			pods := w.Pods()
			return int(d.Status.Replicas) == len(pods) && int(d.Status.UpdatedReplicas) == len(pods.WithImage("v1"))
		})
	}
}

func TestDirectionNewTemplateTakesNoOrdinalBack(t *testing.T) {
	forKinds(t, []string{kindStatefulSet}, withSteps("1:manual,3:manual"), func(w *steppedWorkload) {
		w.create().holdAt("v1:3 v2:1")
		w.run("promote "+w.name(), 0)
		w.stays("v1:1 v2:3")
		w.noNewPodOf("v1")
		w.setImage("v3")
		w.stays("v1:1 v2:2 v3:1")

		w.lose(w.Pods().Named("web-1"))
		w.stays("v1:1 v2:2 v3:1")
		w.promoteToEnd("v3")
	})
}

func TestDirectionEvictedCanaryKeepsItsRevisionAfterAScaleUp(t *testing.T) {
	forKinds(t, []string{kindStatefulSet}, withSteps("1:manual"), func(w *steppedWorkload) {
		canary := w.create().holdAt("v1:3 v2:1")[0]
		w.Always("web-3 is not on v1", func(pods harness.Pods) bool { return pods.WithImage("v1").Named("web-3") == nil })
		w.grow(2)
		w.stays("v1:5 v2:1")
		w.lose(canary)
		w.stays("v1:5 v2:1")
	})
}

func TestDirectionUndoReplacesABrokenCanary(t *testing.T) {
	forKinds(t, []string{kindStatefulSet}, withSteps("1:manual"), func(w *steppedWorkload) {
		w.create().setImage("typo")
		pods := w.AwaitPods("one cannot pull", func(pods harness.Pods) bool { return len(pods.Where(cannotPull)) == 1 })
		w.keepsAtLeast(3, pods.WithImage("v1"))
		w.Kubectl("rollout", "undo", w.name())
		w.stays("v1:4")
	})
}

// After this abort only aborted pods run, just as if somebody else had finished the rollout.
func TestDirectionAbortLastsWhereAllPodsGoAtOnce(t *testing.T) {
	forKinds(t, allKinds(), withSteps("all:manual"), func(w *steppedWorkload) {
		w.setBounds(updateBounds{maxSurge: "0", maxUnavailable: "4"})
		w.create().holdAt("v2:4")
		stop := w.noNewPodOf("v2")
		w.run("abort "+w.name(), 0)
		w.stays("v1:4")
		w.awaitStanding(abortedRollout())
		stop()
	})
}

func TestDirectionAbortOutlivesARestart(t *testing.T) {
	forEachAbort(t, allKinds(), func(w *steppedWorkload) {
		stop := w.keepsItsPods()
		w.Kubectl("rollout", "restart", w.name())
		w.awaitWarning("RolloutNotRestarted")
		w.Settle(w.object)
		stop()
	})
}

func TestDirectionAbortOutlivesItsAnnotations(t *testing.T) {
	forEachAbort(t, allKinds(), func(w *steppedWorkload) {
		for _, key := range []string{"abort-on-failure", "steps", "progress-deadline"} {
			w.annotate(key, "")
		}
	})
}

func TestDirectionAbortOutlivesARestoreWithoutStatus(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	t.Parallel()
	for name, annotations := range waysToAbort() {
		for _, kind := range allKinds() {
			t.Run(name+"/"+kind, func(t *testing.T) {
				s := harness.NewPrivate(t)
				manager := s.StartOurs()
				outliveAbort(newSteppedWorkload(t, s.Scenario, kind, annotations), func(*steppedWorkload) {
					s.Must(manager.Stop())
					restoreWithoutStatus(s.Scenario)
					s.StartOurs()
				})
			})
		}
	}
}

// restoreWithoutStatus replaces the namespace's objects with copies, as a backup tool would make them: with new UIDs and no status.
func restoreWithoutStatus(s *harness.Scenario) {
	saved := exportObjects(s)
	for _, object := range saved {
		s.Delete(object, client.GracePeriodSeconds(0))
	}
	newUIDs := map[types.UID]types.UID{}
	for _, object := range saved {
		restored := withoutServerFields(object)
		restored.SetResourceVersion("")
		owners := restored.GetOwnerReferences()
		for i := range owners {
			owners[i].UID = newUIDs[owners[i].UID]
		}
		restored.SetOwnerReferences(owners)
		s.Create(restored)
		newUIDs[object.GetUID()] = restored.GetUID()
	}
}
