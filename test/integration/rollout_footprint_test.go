package integration

import (
	"encoding/json"
	"maps"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// Footprint: a rollout replaces no serving pod outside its step, but those of a canary that it supersedes.

func TestFootprintDeadNodeDoesNotBringBackAnOlderRevision(t *testing.T) {
	t.Parallel()
	// The dead node's pod uses up one of the two that the bounds allow. That pod stays active with surge, and terminating without.
	for name, bounds := range map[string]updateBounds{"surge": {maxSurge: "2", maxUnavailable: "0"}, "no-surge": {maxSurge: "0", maxUnavailable: "2"}} {
		t.Run(name, func(t *testing.T) {
			forKinds(t, []string{kindDaemonSet}, withSteps("1:manual"), func(w *steppedWorkload) {
				w.setBounds(bounds)
				w.onOwnNodes().create().holdAt("v1:3 v2:1")
				w.SetNodeFailed(w.Pods().WithImage("v1")[0].Spec.NodeName, true)
				w.AwaitPods("one unready", func(pods harness.Pods) bool { return len(pods.Ready()) == 3 })
				w.run("promote "+w.name(), 0)
				serving := w.AwaitPods("v2 on each live node", func(pods harness.Pods) bool { return countImages(pods.Ready()) == "v2:3" }).Ready()
				w.Settle(w.object)

				w.noNewPodOf("v1")
				w.keepsAtLeast(2, serving)
				w.setImage("v3")
				w.AwaitEvent(w.object, "RolloutHeld", "Revision 3")
				w.Settle(w.object)
				harness.Equal(w.t, "ready pods", countImages(w.Pods().Ready()), "v2:2 v3:1")
			})
		})
	}
}

func TestFootprintDeathOfTheOtherNodesMakesNoCanaryTheBase(t *testing.T) {
	forKinds(t, []string{kindDaemonSet}, withSteps("2:manual"), func(w *steppedWorkload) {
		w.onOwnNodes().create().holdAt("v1:2 v2:2")
		old := w.Pods().WithImage("v1")
		for _, pod := range old {
			w.SetNodeFailed(pod.Spec.NodeName, true)
		}
		w.AwaitPods("only the canaries ready", func(pods harness.Pods) bool { return countImages(pods.Ready()) == "v2:2" })
		w.Settle(w.object)
		w.setImage("v3")
		w.Settle(w.object)

		w.annotate("abort", "revision=3")
		w.AwaitEvent(w.object, "RolloutAborted", old[0].Labels[appsv1.ControllerRevisionHashLabelKey])
		for _, pod := range old {
			w.SetNodeFailed(pod.Spec.NodeName, false)
		}
		w.awaitImages("v1:4")
	})
}

func TestFootprintRevisionWithATwinIsOneRevision(t *testing.T) {
	forKinds(t, []string{kindStatefulSet, kindDaemonSet}, withSteps("1:manual"), func(w *steppedWorkload) {
		// The workload adopts the first revision, and its pods get that one's hash.
		w.Create(revisionOf(w, "old", 1, true))
		w.create().Settle(w.object)
		w.keepsAtLeast(3, w.Pods())
		twin := revisionOf(w, "twin", 2, false)
		twin.OwnerReferences = w.Revisions()[0].OwnerReferences
		w.Create(twin)
		w.Settle(w.object)
		harness.Equal(w.t, "revisions", len(w.Revisions()), 2)

		w.holdAt("v1:3 v2:1")
		harness.Equal(w.t, "pods deleted", len(w.History().Deleted), 1)
	})
}

// revisionOf returns a revision of the workload's template. Until 1.33, stock wrote a null creationTimestamp into it.
func revisionOf(w *steppedWorkload, hash string, number int64, nullTimestamp bool) *appsv1.ControllerRevision {
	// The server fills in the same defaults for every kind's template.
	probe := harness.ReplicaSet("web", 0)
	probe.Spec.Template = *w.template()
	probe, err := w.Client.AppsV1().ReplicaSets(w.Namespace).Create(w.Context(), probe, dryRun())
	w.Must(err)
	template, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&probe.Spec.Template)
	w.Must(err)
	template["$patch"] = "replace"
	if nullTimestamp {
		template["metadata"].(map[string]any)["creationTimestamp"] = nil
	}
	data, err := json.Marshal(map[string]any{"spec": map[string]any{"template": template}})
	w.Must(err)

	labels := maps.Clone(w.template().Labels)
	if w.kind == kindDaemonSet {
		labels[appsv1.ControllerRevisionHashLabelKey] = hash
	} else {
		labels["controller.kubernetes.io/hash"] = hash
	}
	return &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{Name: "web-" + hash, Labels: labels}, Revision: number, Data: runtime.RawExtension{Raw: data},
	}
}

func TestFootprintScalingWhilePausedAddsNoExtraPod(t *testing.T) {
	forKinds(t, []string{kindDeployment}, withSteps("25%:manual"), func(w *steppedWorkload) {
		w.create().holdAt("v1:3 v2:1")
		w.Kubectl("rollout", "pause", w.name())
		w.Settle(w.object)
		w.keepsItsPods()
		w.neverMoreThan(6, "v1")
		w.grow(4)
		w.stays("v1:6 v2:2")

		w.Kubectl("rollout", "resume", w.name())
		w.Settle(w.object)
		w.stays("v1:6 v2:2")
	})
}

func TestFootprintTemplateThatWasOnlySetDuringAPauseIsNoBase(t *testing.T) {
	forKinds(t, []string{kindDeployment}, withSteps("1:manual"), func(w *steppedWorkload) {
		w.create().holdAt("v1:3 v2:1")
		w.promoteToEnd("v2")
		w.noNewPodOf("v1")
		w.Kubectl("rollout", "pause", w.name())
		w.scale(0) // No pod then tells which revision was the last to run.
		for _, image := range []string{"v1", "v3"} {
			w.setImage(image)
			w.Settle(w.object)
		}
		w.Kubectl("rollout", "resume", w.name())
		w.scale(4)
		w.stays("v2:3 v3:1")
	})
}
