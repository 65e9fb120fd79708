package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/faultproxy"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const onlyPodGC = "--controllers=podgc"

// createLeftPod creates a pod with that status, bound to node unless that is "". The fate of the namespace must be LeaveAlone.
func createLeftPod(s *harness.Scenario, name, node string, status corev1.PodStatus, finalizers ...string) *corev1.Pod {
	pod := harness.Pod(name, "web")
	pod.Spec.NodeName, pod.Finalizers = node, finalizers
	if node == "" {
		pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "never"}}
	}
	s.Create(pod)
	s.EditStatus(pod, func() { pod.Status.Phase, pod.Status.Reason = status.Phase, status.Reason })
	return pod
}

func awaitOnlyPods(s *harness.Private, names ...string) {
	s.AwaitPods(fmt.Sprint("only ", names), func(pods harness.Pods) bool { return slices.Equal(pods.Names(), names) })
}

func awaitForcedAndFailed(s *harness.Scenario, pod *corev1.Pod) {
	s.Await(pod, "Failed, with no grace period", func() bool {
		return pod.Status.Phase == corev1.PodFailed && pod.DeletionTimestamp != nil && *pod.DeletionGracePeriodSeconds == 0
	})
}

// This test waits out the 40 s quarantine of a missing node, as nothing can backdate it.
func TestPodGCDeletesWhatNoKubeletWill(t *testing.T) {
	const hold = "example.com/hold"
	s := harness.NewProxied(t)
	s.SetFate(simnode.LeaveAlone().HoldTermination())
	running, succeeded := corev1.PodStatus{Phase: corev1.PodRunning}, corev1.PodStatus{Phase: corev1.PodSucceeded}
	addNode := func(name string, ready corev1.ConditionStatus) *corev1.Node {
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec:       corev1.NodeSpec{Taints: []corev1.Taint{{Key: corev1.TaintNodeOutOfService, Effect: corev1.TaintEffectNoExecute}}},
			Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}},
		}
		s.Create(node)
		t.Cleanup(func() { s.Delete(node) })
		return node
	}
	down, up := addNode("shut-down", corev1.ConditionUnknown), addNode("still-ready", corev1.ConditionTrue)
	spared := harness.Pods{
		createLeftPod(s.Scenario, "not-deleted", down.Name, running), createLeftPod(s.Scenario, "on-ready-node", up.Name, running),
		createLeftPod(s.Scenario, "on-returning-node", "returning", running), createLeftPod(s.Scenario, "waiting", "", corev1.PodStatus{Phase: corev1.PodPending}),
	}
	stuck, unscheduled := createLeftPod(s.Scenario, "stuck", down.Name, running, hold), createLeftPod(s.Scenario, "unscheduled", "", running, hold)
	orphan, finished := createLeftPod(s.Scenario, "orphan", "lost", running, hold), createLeftPod(s.Scenario, "finished", "lost", succeeded)
	for _, pod := range (harness.Pods{stuck, unscheduled, spared[1]}) {
		s.Delete(pod)
	}
	started := time.Now()
	s.StartManager(onlyPodGC)
	for _, pod := range (harness.Pods{stuck, unscheduled}) {
		awaitForcedAndFailed(s.Scenario, pod)
		harness.Equal(t, "condition of "+pod.Name, disruptionTarget(pod), corev1.PodCondition{})
	}

	// Only a read can tell the manager that this node is back.
	s.Proxy.SetLag("nodes", time.Hour)
	addNode("returning", corev1.ConditionTrue)
	awaitForcedAndFailed(s.Scenario, orphan)
	harness.Equal(t, "the quarantine was kept", time.Since(started) >= 40*time.Second, true)
	marked := disruptionTarget(orphan)
	harness.Equal(t, "condition", fmt.Sprintf("%s %s %s", marked.Status, marked.Reason, marked.Message), "True DeletionByPodGC PodGC: node no longer exists")
	s.AwaitGone(finished)
	s.Eventually("the returning node to be read", func() bool {
		return slices.ContainsFunc(s.Requests(), func(r controlplane.Request) bool { return r.Verb == "get" && r.Name == "returning" })
	})
	writes := map[string]int{}
	for _, write := range s.Writes() {
		writes[write.Name]++
	}
	for _, pod := range spared {
		harness.Equal(t, "writes to "+pod.Name, writes[pod.Name], 0)
	}
	if !harness.NotForStock(t, "stock deletes a pod that a finalizer holds again in every sweep") {
		harness.Equal(t, "writes", writes, map[string]int{"stuck": 2, "unscheduled": 1, "orphan": 2, "finished": 1})
	}
}

func TestPodGCKeepsTheNewestTerminalPods(t *testing.T) {
	const threshold = "--terminated-pod-gc-threshold=2"
	s := harness.NewPrivate(t)
	s.SetFate(simnode.LeaveAlone())
	for i, status := range []corev1.PodStatus{
		{Phase: corev1.PodRunning}, {Phase: corev1.PodFailed}, {Phase: corev1.PodSucceeded}, {Phase: corev1.PodFailed}, {Phase: corev1.PodFailed, Reason: "Evicted"},
	} {
		createLeftPod(s.Scenario, fmt.Sprint("pod-", i), "node-1", status)
	}
	ours, _ := bothBinaries(t)
	plan := func() (string, int) {
		return output(t, ours, "plan", onlyPodGC, threshold, "--kubeconfig", s.ControlPlane.Kubeconfig)
	}
	if text, code := plan(); code != 1 || strings.Count(text, "delete Pod") != 2 || !strings.Contains(text, "delete Pod pod-1") {
		t.Errorf("plan exits with %d:\n%s", code, text)
	}
	first := s.StartManager(onlyPodGC, threshold)
	awaitOnlyPods(s, "pod-0", "pod-2", "pod-3")
	s.Must(first.Stop())
	if text, code := plan(); code != 0 {
		t.Errorf("plan exits with %d:\n%s", code, text)
	}

	m := s.StartServed(onlyPodGC, threshold)
	createLeftPod(s.Scenario, "pod-5", "node-1", corev1.PodStatus{Phase: corev1.PodSucceeded})
	awaitOnlyPods(s, "pod-0", "pod-3", "pod-5")
	m.AwaitAnswer("/metrics", http.StatusOK, fmt.Sprintf(`pod_gc_collector_force_delete_pods_total{namespace=%q,reason="terminated"} 1`, s.Namespace))
	showStock(t, s, "cp-1", "podgc")
	m.AwaitAnswer("/metrics", http.StatusOK, `held_back{cause="pod",controller="pod-garbage-collector-controller"} 1`)
}

func TestPodGCSparesSuccessorsOfTheSameName(t *testing.T) {
	const surplus, taken = 200, 5
	s := harness.NewProxied(t)
	s.SetFate(simnode.LeaveAlone())
	var finished harness.Pods
	for i := range surplus + 1 {
		finished = append(finished, createLeftPod(s.Scenario, fmt.Sprintf("pod-%03d", i), "node-1", corev1.PodStatus{Phase: corev1.PodSucceeded}))
	}
	s.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if r.WritesIn(s.Namespace) {
			return faultproxy.Hold
		}
		return faultproxy.None
	})
	s.StartManager(onlyPodGC, "--terminated-pod-gc-threshold=1")
	s.Eventually("a delete to be on its way", func() bool { return s.Proxy.Held() > 0 })
	s.Proxy.SetLag("pods", time.Hour)
	for _, pod := range finished[:taken] {
		s.Delete(pod)
		createLeftPod(s.Scenario, pod.Name, "node-1", corev1.PodStatus{Phase: corev1.PodRunning})
	}
	s.Proxy.SetRule(nil)
	s.Proxy.Release()
	s.Eventually("a delete of each name", func() bool { return len(s.Writes()) >= surplus })
	left := s.Pods()
	harness.Equal(t, "running pods", len(left.Active()), harness.Differs(t, "stock's delete has no precondition", taken, 0))
	harness.Equal(t, "finished pods", left.InPhase(corev1.PodSucceeded).Names(), []string{finished[surplus].Name})
}
