package integration

import (
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func withSteps(steps string) map[string]string { return map[string]string{"steps": steps} }

func TestStepsArePromotedWithoutAWriteToTheSpec(t *testing.T) {
	forEachKind(t, withSteps("1:manual, 50%:1H, 3:Manual"), func(w *steppedWorkload) {
		w.Always("within the bounds", func(pods harness.Pods) bool { return len(pods.Active()) <= 5 && len(pods.Ready()) >= 3 })
		w.run("promote "+w.name(), 0, "nothing to do", "revision 1 is rolled out")
		w.setImage("v2")
		w.awaitHold("step 1 of 3 (1 of 4 pods) until it is promoted. To go on: kubectl workloads promote " + w.name())
		w.stays("v1:3 v2:1")
		w.run("plan --to stock", 1, "is held at step 1 of 3", "it rolls out v2 to every pod")

		w.run("promote "+w.name(), 0, "promoted", "step 2 of 3")
		w.awaitHold("step 2 of 3 (2 of 4 pods) for 1h0m0s")
		updated := w.awaitImages("v1:2 v2:2").WithImage("v2").Names()
		if w.kind == kindStatefulSet {
			harness.Equal(w.t, "updated pods", updated, []string{"web-2", "web-3"})
		}
		w.run("explain "+w.name(), 0, "held at step 2 of 3", "m left", "promote "+w.name())
		w.run("promote --full "+w.name(), 0, "promoted in full")
		w.awaitComplete("v2")
		w.run("plan --to stock", 0)

		w.Get(w.object)
		harness.Equal(w.t, "the command", w.object.GetAnnotations()[ourPrefix+"promote"], "revision=2,attempt=1,step=all")
		for _, write := range w.Writes() {
			if write.Resource == w.kind+"s" && write.Subresource != "status" {
				w.t.Errorf("the manager has written the workload: %v", write)
			}
		}
	})
}

func TestStepsHoldWithTrueCountsAndNoDeadline(t *testing.T) {
	forEachKind(t, withSteps("1:manual,1:2s,1:manual"), func(w *steppedWorkload) {
		w.setImage("v2")
		w.awaitHold("step 1 of 3")
		w.awaitImages("v1:3 v2:1")
		w.setDeadline(1)
		promoted := time.Now()
		w.annotate("promote", "revision=2,step=1")
		w.awaitHold("step 3 of 3")
		if waited := time.Since(promoted); waited < 2*time.Second {
			w.t.Errorf("a step of 2s was passed after %s", waited)
		}
		w.Await(w.object, "1 of 4 updated", func() bool {
			switch o := w.object.(type) {
			case *appsv1.Deployment:
				return o.Status.UpdatedReplicas == 1 && o.Status.AvailableReplicas == 4 && w.progressing() == "True ReplicaSetUpdated"
			case *appsv1.StatefulSet:
				return o.Status.UpdatedReplicas == 1 && o.Status.CurrentReplicas == 3
			default:
				status := o.(*appsv1.DaemonSet).Status
				return status.UpdatedNumberScheduled == 1 && status.NumberAvailable == 4
			}
		})
		if said := w.Kubectl("rollout", "status", "--watch=false", w.name()); !strings.Contains(said, "Waiting for") {
			w.t.Errorf("kubectl rollout status says %q", said)
		}
	})
}

func TestStepsIgnoreCommandsForAnotherRevision(t *testing.T) {
	forEachKind(t, withSteps("1:manual,2:manual"), func(w *steppedWorkload) {
		w.holdAt("v1:3 v2:1")
		w.annotate("promote", "revision=2,step=1")
		w.awaitImages("v1:2 v2:2")

		// A new template starts at the first step, against the last good revision.
		w.setImage("v3")
		withV3, withV2 := "v1:3 v3:1", "v1:3 v2:1"
		if w.kind == kindStatefulSet {
			withV3, withV2 = "v1:2 v2:1 v3:1", "v1:2 v2:2" // No ordinal goes back to v1.
		}
		w.stays(withV3)
		// A template that comes back starts at the first step too, although its revision has the hash that was promoted.
		w.Kubectl("rollout", "undo", w.name(), "--to-revision=2")
		w.awaitHold("Revision 4 is held at step 1")
		w.annotate("promote", "revision=2,step=1")
		w.annotate("abort", "revision=4,attempt=2")
		w.stays(withV2)
		for _, revision := range w.revisions() {
			for _, key := range []string{"promote", "abort"} {
				harness.Equal(w.t, key+" on "+revision.GetName(), revision.GetAnnotations()[ourPrefix+key], "")
			}
		}
	})
}

func TestStepsAreSkippedOnTheWayBackAndByARestart(t *testing.T) {
	forEachKind(t, withSteps("1:soon"), func(w *steppedWorkload) {
		w.setImage("v2")
		w.AwaitEvent(w.object, "InvalidAnnotation", `step 1, "1:soon"`)
		w.stays("v1:4")
		w.annotate("steps", "")
		w.awaitComplete("v2")

		w.annotate("steps", "1:soon")
		w.Settle(w.object)
		w.Kubectl("rollout", "undo", w.name())
		w.awaitComplete("v1")
		before := w.Pods().Names()
		w.Kubectl("rollout", "restart", w.name())
		w.AwaitPods("all restarted", func(pods harness.Pods) bool {
			return len(pods.Ready().Where(func(pod *corev1.Pod) bool { return pod.Annotations["kubectl.kubernetes.io/restartedAt"] != "" })) == len(before)
		})
	})
}

func TestStepsAreNotDrivenByEvictionsOrScaling(t *testing.T) {
	forEachKind(t, withSteps("25%:manual"), func(w *steppedWorkload) {
		w.setImage("v2")
		w.awaitHold("step 1 of 1")
		pods := w.awaitImages("v1:3 v2:1")
		stop := w.Always("one updated pod", func(pods harness.Pods) bool { return len(pods.Active().WithImage("v2")) <= 1 })
		evicted := pods.WithImage("v1")[2]
		w.lose(evicted)
		for _, pod := range w.awaitImages("v1:3 v2:1").WithImage("v1") {
			harness.Equal(w.t, "the hash of "+pod.Name, pod.Labels[appsv1.ControllerRevisionHashLabelKey], evicted.Labels[appsv1.ControllerRevisionHashLabelKey])
			if pod.Labels["pod-template-generation"] == "2" {
				w.t.Errorf("the old pod %s has the new generation", pod.Name)
			}
		}
		stop()
		w.grow(4)
		w.stays("v1:6 v2:2")
		if canary := pods.WithImage("v2")[0]; w.Pods().Named(canary.Name).UID != canary.UID {
			w.t.Errorf("the scale-up has replaced %s", canary.Name)
		}
	})
}

func TestStepsAbortOnACrashAndKeepItsCause(t *testing.T) {
	forEachKind(t, withStepsAndAbort("1:manual"), func(w *steppedWorkload) {
		server, err := w.Client.Discovery().ServerVersion()
		w.Must(err)
		w.Edit(w.object, func() {
			switch o := w.object.(type) {
			case *appsv1.Deployment:
				o.Spec.RevisionHistoryLimit = new(int32(0))
			case *appsv1.StatefulSet:
				if server.Minor >= "34" { // An older server may not let this field of a StatefulSet change.
					o.Spec.RevisionHistoryLimit = new(int32(0))
				}
			case *appsv1.DaemonSet:
				o.Spec.RevisionHistoryLimit = new(int32(0))
			}
		})
		w.Always("within the bounds", func(pods harness.Pods) bool { return len(pods.Active()) <= 5 && len(pods.Ready()) >= 3 })
		w.setImage("v2")
		w.awaitHold("step 1 of 1")
		w.SetPodFate(simnode.CrashLoop(), w.awaitImages("v1:3 v2:1").WithImage("v2")[0])
		w.AwaitEvent(w.object, "RolloutAborted", "exit 1")
		w.stays("v1:4")
		w.run("explain "+w.name(), 0, "has had a container restart", "exit 1", "retry "+w.name())
		w.run("plan --to stock", 1, "go back to revision 1")
		if w.kind == kindDeployment {
			w.Await(w.object, "the failure that tools know", func() bool { return w.progressing() == "False ProgressDeadlineExceeded" })
		}

		w.run("retry "+w.name(), 0, "retried")
		w.stays("v1:3 v2:1")
		w.run("abort "+w.name(), 0, "aborted")
		w.awaitImages("v1:4")
		w.run("abort "+w.name(), 0, "nothing to do")
	})
}

func TestStepsStayWhereTheyFail(t *testing.T) {
	forEachKind(t, withSteps("2:1s"), func(w *steppedWorkload) {
		w.missDeadline()
		w.AwaitEvent(w.object, "RolloutFailed", "ImagePullBackOff")
		w.run("promote "+w.name(), 0, "nothing to do", "stays where it is")
		w.run("abort "+w.name(), 0, "aborted")
		w.stays("v1:4")
	})
}

func cannotPull(pod *corev1.Pod) bool {
	return harness.ImageOf(pod) == "typo" && slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.State.Waiting != nil && status.State.Waiting.Reason == "ImagePullBackOff"
	})
}

func TestAbortWithoutSteps(t *testing.T) {
	forEachKind(t, withAbort(), func(w *steppedWorkload) {
		w.missDeadline()
		w.AwaitEvent(w.object, "RolloutAborted", "ImagePullBackOff")
		w.stays("v1:4")

		w.setDeadline(longDeadline)
		w.SetFate(simnode.Ready())
		w.run("retry "+w.name(), 0, "retried")
		w.awaitComplete("typo")
	})
}

func TestStepsAreIgnoredUnderOnDelete(t *testing.T) {
	forKinds(t, []string{kindStatefulSet, kindDaemonSet}, withSteps("1:manual"), func(w *steppedWorkload) {
		w.create().setRollingUpdate(false)
		w.setImage("v2")
		w.AwaitEvent(w.object, "StepsIgnored", "OnDelete")
		w.Settle(w.object)
		for _, pod := range w.Pods() {
			w.Delete(pod)
		}
		w.awaitImages("v2:4")
	})
}

func TestStepsOfADeploymentOfOne(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newSteppedWorkload(t, harness.New(t), kindDeployment, withSteps("50%:1h,50%:manual"))
	d := w.object.(*appsv1.Deployment)
	d.Spec.Replicas = new(int32(1))
	w.create().setImage("v2")
	w.stays("v1:1 v2:1")

	w.Edit(d, func() {
		d.Spec.Strategy.RollingUpdate = updateBounds{maxSurge: "0", maxUnavailable: "1"}.forDeployment()
		d.Spec.Template.Spec.Containers[0].Image = "v3"
	})
	w.awaitHold("Revision 3 is held at step 2 of 2 (0 of 1 pods)")
	w.stays("v1:1")
	w.Kubectl("rollout", "pause", w.name())
	w.run("promote "+w.name(), 0, "once the Deployment is resumed")
	w.stays("v1:1")
	w.Kubectl("rollout", "resume", w.name())
	w.awaitComplete("v3")
}

func TestStepsOfADaemonSetThatMovesToOtherNodes(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newSteppedWorkload(t, harness.New(t), kindDaemonSet, withSteps("2:manual"))
	ds := w.object.(*appsv1.DaemonSet)
	ds.Spec.UpdateStrategy.RollingUpdate = updateBounds{maxSurge: "1", maxUnavailable: "0"}.forDaemonSet()
	gpu := w.AddNode(nil, corev1.Taint{Key: "gpu", Effect: corev1.TaintEffectNoSchedule})
	w.create().Edit(ds, func() {
		ds.Spec.Template.Spec.Containers[0].Image = "v2"
		ds.Spec.Template.Spec.Tolerations = append(ds.Spec.Template.Spec.Tolerations, corev1.Toleration{Key: "gpu", Operator: corev1.TolerationOpExists})
	})
	w.awaitHold("step 1 of 1")
	// The old pod that the second canary replaces may still be terminating.
	harness.Equal(t, "canaries at the start of the wait", len(w.Pods().WithImage("v2")), 2)
	w.stays("v1:2 v2:2")
	w.AddNode(nil)
	w.stays("v1:3 v2:2")
	harness.Equal(t, "pods on the node that only v2 fits", len(w.Pods().OnNode(gpu.Name)), 0)
	w.annotate("promote", "revision=2,step=1")
	w.awaitImages("v2:6")
}

func TestStepsSurviveAFailoverAndShowInMetrics(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	s := harness.NewPrivate(t)
	first := s.StartOurs()
	w := newSteppedWorkload(t, s.Scenario, kindDeployment, withSteps("1:manual,2:1h")).create()
	w.holdAt("v1:3 v2:1")
	w.annotate("promote", "revision=2,step=1")
	w.awaitHold("step 2 of 2")
	w.stays("v1:2 v2:2")
	progress := func() (stored []string) {
		for _, revision := range w.revisions() {
			stored = append(stored, revision.GetAnnotations()[ourPrefix+"rollout-progress"])
		}
		return stored
	}
	before := progress()
	first.Kill()

	second := s.StartServed()
	step := `workload_controller_manager_rollout_step{kind="Deployment",name="web",namespace="` + s.Namespace + `"} 2`
	second.AwaitAnswer("/metrics", 200, step)
	w.stays("v1:2 v2:2")
	harness.Equal(t, "the stored progress", progress(), before)
	w.annotate("abort", "revision=2")
	second.AwaitAnswer("/metrics", 200, `workload_controller_manager_aborted_rollouts{kind="Deployment"} 1`)
	second.AwaitAnswer("/metrics", 200, `workload_controller_manager_rollout_phase{kind="Deployment",name="web",namespace="`+s.Namespace+`",phase="Aborted"} 1`)
	s.Delete(w.object)
	second.AwaitAnswer("/metrics", 200, `workload_controller_manager_aborted_rollouts{kind="Deployment"} 0`)
	if _, metrics := second.Get(s.ControlPlane.Config, "/metrics"); strings.Contains(metrics, step) {
		t.Error("the series of the step outlasts its Deployment")
	}
}

func TestStepsAreNotDrivenByAnAutoscaler(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newSteppedWorkload(t, harness.New(t), kindDeployment, withSteps("25%:manual,50%:manual")).create()
	w.SetExternalMetric("web", "40")
	w.Create(harness.Autoscaler("web"))
	w.setImage("v2")
	w.awaitHold("step 1 of 2")
	w.Always("at most a quarter of 8 updated", func(pods harness.Pods) bool { return len(pods.Active().WithImage("v2")) <= 2 })
	w.SetExternalMetric("web", "80")
	w.stays("v1:6 v2:2")
	w.run("explain "+w.name(), 0, "held at step 1 of 2 (2 of 8 pods)")
}
