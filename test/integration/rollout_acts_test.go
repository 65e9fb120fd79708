package integration

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// This file has what users and the cluster do to a steppedWorkload in the rollout scenarios.

const (
	// shortDeadline and longDeadline are in seconds. A scenario runs into the first, and never into the second.
	shortDeadline = 2
	longDeadline  = 600
)

func withAbort() map[string]string { return map[string]string{"abort-on-failure": "true"} }

func withStepsAndAbort(steps string) map[string]string {
	return map[string]string{"steps": steps, "abort-on-failure": "true"}
}

// setBounds changes the object in memory only. A StatefulSet has no such bounds.
func (w *steppedWorkload) setBounds(b updateBounds) {
	switch o := w.object.(type) {
	case *appsv1.Deployment:
		o.Spec.Strategy.RollingUpdate = b.forDeployment()
	case *appsv1.DaemonSet:
		o.Spec.UpdateStrategy.RollingUpdate = b.forDaemonSet()
	}
}

// onOwnNodes must be called before create. It puts the pods on nodes that the scenario may fail, and lets them stay on a dead node.
func (w *steppedWorkload) onOwnNodes() *steppedWorkload {
	w.t.Helper()
	unreachable := corev1.Toleration{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists}
	// A DaemonSet also tolerates NoSchedule, as most node agents do. Otherwise it would no longer want a pod on a dead node.
	if w.kind != kindDaemonSet {
		unreachable.Effect = corev1.TaintEffectNoExecute
		w.AddNodes(4)
		w.OnOwnNodes()(w.template())
	}
	w.template().Spec.Tolerations = append(w.template().Spec.Tolerations, unreachable)
	return w
}

// setRollingUpdate chooses between RollingUpdate and the kind's other strategy, Recreate or OnDelete.
func (w *steppedWorkload) setRollingUpdate(rolling bool) {
	w.t.Helper()
	field, strategy := "updateStrategy", "OnDelete"
	if w.kind == kindDeployment {
		field, strategy = "strategy", "Recreate"
	}
	if rolling {
		strategy = "RollingUpdate"
	}
	w.Kubectl("patch", w.name(), "--type=merge", "-p", fmt.Sprintf(`{"spec":{%q:{"type":%q,"rollingUpdate":null}}}`, field, strategy))
}

// scale makes the workload want up to four pods, and waits until it has that many. A DaemonSet keeps the first of w.nodes.
func (w *steppedWorkload) scale(pods int) {
	w.t.Helper()
	for i, node := range w.nodes {
		w.Edit(node, func() {
			// The first taint keeps other scenarios' pods away.
			if node.Spec.Taints = node.Spec.Taints[:1]; i >= pods {
				node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: "retired", Effect: corev1.TaintEffectNoExecute})
			}
		})
	}
	if w.kind != kindDaemonSet {
		w.Kubectl("scale", w.name(), fmt.Sprint("--replicas=", pods))
	}
	w.AwaitPods(fmt.Sprint(pods, " in all"), func(all harness.Pods) bool { return len(all) == pods })
}

// holdAt releases v2, waits until it is held at the first step with the pods in want, and returns the updated ones.
func (w *steppedWorkload) holdAt(want string) harness.Pods {
	w.t.Helper()
	w.setImage("v2")
	w.awaitHold("step 1 of")
	updated := w.awaitImages(want).WithImage("v2")
	w.Settle(w.object)
	return updated
}

// promoteToEnd lets a held rollout finish, and waits until the controller has taken note of that.
func (w *steppedWorkload) promoteToEnd(image string) {
	w.t.Helper()
	w.run("promote --full "+w.name(), 0)
	w.awaitComplete(image)
	w.Settle(w.object)
}

// missDeadline releases the image "typo", which cannot be pulled, with a deadline that is about to pass.
func (w *steppedWorkload) missDeadline() {
	w.t.Helper()
	w.setImage("typo")
	w.AwaitPods("one cannot pull", func(pods harness.Pods) bool { return slices.ContainsFunc(w.own(pods), cannotPull) })
	w.setDeadline(1)
}

// retry gives the command, with a deadline that the new attempt will not miss.
func (w *steppedWorkload) retry() {
	w.t.Helper()
	w.setDeadline(longDeadline)
	w.run("retry "+w.name(), 0, "retried")
}

// replicaSet returns the Deployment's ReplicaSet that has the image.
func (w *steppedWorkload) replicaSet(image string) *appsv1.ReplicaSet {
	w.t.Helper()
	return (&deploymentScenario{Scenario: w.Scenario, t: w.t}).replicaSet(image)
}

// lose deletes a pod, as a drain would, and waits until it is gone.
func (w *steppedWorkload) lose(pod *corev1.Pod) {
	w.t.Helper()
	w.Delete(pod)
	w.AwaitGone(pod)
}

// drain deletes a pod and leaves its successor unschedulable, as with a local disk on a cordoned node, until the next SetFate.
func (w *steppedWorkload) drain(pod *corev1.Pod) (successor *corev1.Pod) {
	w.t.Helper()
	w.SetFate(simnode.Unschedulable())
	w.lose(pod)
	return w.AwaitPods("one unschedulable", func(pods harness.Pods) bool { return slices.ContainsFunc(pods, isUnschedulable) }).Where(isUnschedulable)[0]
}

func isUnschedulable(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
}

// stillStarting is the fate of a pod that has a node and does not get to run. A pod that runs already goes on.
func stillStarting() simnode.Fate { return simnode.Ready().After(time.Hour) }

// limitReady lets only the first n pods of an image turn ready, those that exist included. The others get the fate rest.
func (w *steppedWorkload) limitReady(image string, n int, rest simnode.Fate) {
	var first []types.UID
	w.SetFateFunc(func(pod *corev1.Pod) simnode.Fate {
		if harness.ImageOf(pod) != image || slices.Contains(first, pod.UID) {
			return simnode.Ready()
		}
		if len(first) == n {
			return rest
		}
		first = append(first, pod.UID)
		return simnode.Ready()
	})
}

// setReady has a running pod pass or fail its readiness probe, and waits until the controller has seen that.
func (w *steppedWorkload) setReady(pod *corev1.Pod, ready bool) {
	w.t.Helper()
	w.SetPodFate(probeFate(ready), pod)
	w.Await(pod, fmt.Sprint("ready: ", ready), func() bool { return isReady(pod) == ready })
	w.Settle(w.object)
}

func probeFate(ready bool) simnode.Fate {
	if ready {
		return simnode.Ready()
	}
	return simnode.NeverReady()
}

func isReady(pod *corev1.Pod) bool { return len(harness.Pods{pod}.Ready()) == 1 }

// restart gives a pod the fate exit until its container has the given restart count, and then makes it ready again.
func (w *steppedWorkload) restart(pod *corev1.Pod, exit simnode.Fate, restarts int32) {
	w.t.Helper()
	w.SetPodFate(exit.WithRestarts(restarts), pod)
	w.Await(pod, "its restarts", func() bool { return pod.Status.ContainerStatuses[0].RestartCount == restarts })
	w.setReady(pod, true)
}
