package integration

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// drainedWorkload is a Deployment under a budget that allows no loss. All of its pods begin on one node.
type drainedWorkload struct {
	*steppedWorkload
	deployment *appsv1.Deployment
	node       string
}

func newDrainedWorkload(t *testing.T, s *harness.Scenario, replicas int32, annotations map[string]string) drainedWorkload {
	w := drainedWorkload{deployment: harness.Deployment("web", replicas, s.OnOwnNodes()), node: s.AddNode(nil).Name}
	w.steppedWorkload = &steppedWorkload{Scenario: s, t: t, kind: kindDeployment, object: w.deployment}
	w.deployment.Annotations = prefixed(annotations)
	w.create()
	budget := maxUnavailable("web", "0")
	s.Create(budget)
	awaitBudget(s, budget, fmt.Sprintf("%d/%[1]d/%[1]d allows 0: InsufficientPods", replicas))
	return w
}

func surging() map[string]string { return map[string]string{"surge-on-drain": "true"} }

// drain moves the pods to a new node with the real kubectl. None of the replicas may be unready meanwhile.
func (w drainedWorkload) drain(replicas int) {
	w.t.Helper()
	elsewhere := w.AddNode(nil).Name
	stop := w.Always("all replicas are ready", func(pods harness.Pods) bool { return len(pods.Active().Ready()) >= replicas })
	w.Kubectl("drain", w.node)
	w.AwaitPods("all on the other node, and no spare", func(pods harness.Pods) bool {
		return len(pods) == replicas && len(pods.Ready().Where(func(pod *corev1.Pod) bool { return pod.Spec.NodeName == elsewhere })) == replicas
	})
	stop()
}

func (w drainedWorkload) podsCreated() int {
	return countWrites(w.Scenario, func(r controlplane.Request) bool {
		return r.Resource == "pods" && r.Verb == "create" && r.Code == http.StatusCreated
	})
}

func TestDrainMovesEveryReplicaWithNoneUnready(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	t.Parallel()
	for _, replicas := range []int{1, 3} {
		t.Run(fmt.Sprint(replicas), func(t *testing.T) {
			w := newDrainedWorkload(t, harness.New(t), int32(replicas), surging())
			w.Always("at most maxSurge spares", func(pods harness.Pods) bool { return len(pods.Active()) <= replicas+1 })
			w.drain(replicas)
			w.AwaitEvent(w.object, "DrainSurge", "runs spare pods")
			w.Get(w.deployment)
			harness.Equal(t, "pods created", w.podsCreated(), 2*replicas)
			harness.Equal(t, "generations", []int64{w.deployment.Generation, w.ReplicaSets()[0].Generation}, []int64{1, 1})
			harness.Equal(t, "unguarded", hasEvent(w.Scenario, w.object, "DrainUnguarded"), false)
		})
	}
}

func TestDrainAtAHeldStepKeepsTheSplit(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newDrainedWorkload(t, harness.New(t), 3, map[string]string{"surge-on-drain": " True\n", "steps": "1:1h", "abort-on-failure": "true"})
	w.setImage("v2")
	w.awaitHold("step 1")
	w.awaitImages("v1:2 v2:1")
	w.drain(3)
	w.stays("v1:2 v2:1")
	w.run("explain "+w.name(), 0, "held at step 1")
}

func TestDrainWhoseSpareIsNotReadyHoldsNoStep(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	t.Parallel()
	for name, fate := range map[string]simnode.Fate{"no room": simnode.Unschedulable(), "never ready": simnode.NeverReady()} {
		t.Run(name, func(t *testing.T) {
			w := newDrainedWorkload(t, harness.New(t), 3, map[string]string{"surge-on-drain": "true", "steps": "1:1h"})
			w.setImage("v2")
			w.awaitHold("step 1")
			for _, pod := range w.awaitImages("v1:2 v2:1") {
				w.SetPodFate(simnode.Ready(), pod)
			}
			w.SetFate(fate)
			w.AddNode(nil)
			w.Kubectl("cordon", w.node)
			w.AwaitPods("a spare of the canary", func(pods harness.Pods) bool {
				return len(pods.WithImage("v2").Where(func(pod *corev1.Pod) bool { return name == "no room" || pod.Status.Phase == corev1.PodRunning })) == 2
			})
			w.annotate("steps", "1:0s")
			w.AwaitEvent(w.object, "RolloutStepPassed", "step 1")
		})
	}
}

func TestDrainWhoseSpareFillsTheQuotaAbortsNoRelease(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newDrainedWorkload(t, harness.New(t), 2, map[string]string{"surge-on-drain": "true", "steps": "1:1h", "abort-on-failure": "true"})
	w.Tolerate(isRefusedPod)
	w.AddNode(nil)
	w.Kubectl("cordon", w.node)
	w.awaitImages("v1:3")
	w.SetPodQuota(3)
	w.setDeadline(2)
	w.setImage("v2")
	w.AwaitEvent(w.object, "RolloutBlocked", "exceeded quota")
	harness.Equal(t, "aborted", hasEvent(w.Scenario, w.object, "RolloutAborted"), false)
}

func TestDrainOfTheCanaryDuringItsCheckAbortsNoRelease(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	drained := newDrainedWorkload(t, harness.New(t), 2, map[string]string{"surge-on-drain": "true", "steps": "1:0s", "abort-on-failure": "true", "check": checkName})
	w := withCheck(drained.steppedWorkload)
	w.Create(w.cronJob)
	w.setImage("v2")
	first, _ := w.awaitCheck()
	canary := w.awaitWeb("v1:1 v2:1").WithImage("v2")[0]
	w.AddNode(nil)
	w.Kubectl("cordon", drained.node)
	w.awaitWeb("v1:2 v2:2")
	w.Settle(w.object)
	w.Delete(canary)
	w.awaitWeb("v1:2 v2:1")
	w.SetPodFate(simnode.Exit(1), first)
	w.awaitCheck(first)
	w.holds("v1:2 v2:1")
}

func TestDrainWhoseNodeIsDeletedKeepsTheSpare(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newDrainedWorkload(t, harness.New(t), 1, surging())
	elsewhere := w.AddNode(nil).Name
	w.Kubectl("cordon", w.node)
	w.awaitImages("v1:2")
	w.Always("the spare stays", func(pods harness.Pods) bool {
		return len(pods.Active().Where(func(pod *corev1.Pod) bool { return pod.Spec.NodeName == elsewhere })) == 1
	})
	w.Kubectl("delete", "node", w.node)
	w.Settle(w.object)
	w.run("explain "+w.name(), 0, "1 of 1 spare ready")
}

func TestDrainUnderAnAutoscalerChangesNoSize(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newDrainedWorkload(t, harness.New(t), 2, surging())
	w.SetExternalMetric("web", "20")
	autoscaler := harness.Autoscaler("web")
	w.Create(autoscaler)
	w.Await(autoscaler, "its first verdict", func() bool { return len(autoscaler.Status.CurrentMetrics) > 0 })
	w.drain(2)
	w.Get(w.deployment)
	harness.Equal(t, "generation", w.deployment.Generation, 1)
}

func TestDrainThatABudgetBlocksIsExplainedAndItsSpareEndsWithTheCordon(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newDrainedWorkload(t, harness.New(t), 1, nil)
	first := w.Pods()[0]
	for _, about := range []string{"pdb/web", "node/" + w.node} {
		w.run("explain "+about, 0, "deployment/web "+ourPrefix+"surge-on-drain=true")
	}

	// No spare would open a budget that needs more than the replicas.
	w.Kubectl("patch", "pdb/web", "--type=merge", "--patch", `{"spec":{"maxUnavailable":null,"minAvailable":2}}`)
	if printed, _ := w.Subcommand("explain", "pdb/web"); strings.Contains(printed, "surge-on-drain") {
		t.Errorf("explain suggests spares:\n%s", printed)
	}
	w.Kubectl("patch", "pdb/web", "--type=merge", "--patch", `{"spec":{"minAvailable":1}}`)

	// There is no other node yet.
	w.annotate("surge-on-drain", "true")
	w.Kubectl("cordon", w.node)
	w.AwaitPods("a spare without room", func(pods harness.Pods) bool {
		return len(pods.Where(func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" && len(pod.Status.Conditions) > 0 })) == 1
	})
	for _, about := range []string{w.name(), "pdb/web", "node/" + w.node} {
		w.run("explain "+about, 0, "0 of 1 spare ready", first.Name+" on "+w.node, "Unschedulable")
	}

	w.AddNode(nil)
	w.awaitImages("v1:2")
	w.run("plan --to stock", 1, "Stock would not keep: 1 spare")
	w.Settle(w.object)
	harness.Equal(t, "replicas in the status", w.deployment.Status.Replicas, 1)
	w.Kubectl("uncordon", w.node)
	w.stays("v1:1")
}

func TestDrainWithoutABudgetOrASurgeIsWarnedOf(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newDrainedWorkload(t, harness.New(t), 1, surging())
	w.Kubectl("delete", "pdb/web")
	w.AddNode(nil)
	w.Kubectl("taint", "node", w.node, "karpenter.sh/disrupted:NoSchedule")
	w.AwaitEvent(w.object, "DrainUnguarded", "maxUnavailable: 0")
	w.awaitImages("v1:2")

	w.Edit(w.deployment, func() {
		w.deployment.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(0)), MaxUnavailable: new(intstr.FromInt32(1))}
	})
	w.AwaitEvent(w.object, "SurgeIgnored", "maxSurge")
	w.awaitImages("v1:1")
}
