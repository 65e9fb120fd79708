package integration

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// These scenarios are about the flags that we take from stock's command line.

func TestStocksThresholdCountsUnlessOursIsGiven(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	const flag = "--terminated-pod-gc-threshold"
	s := harness.NewPrivate(t)
	s.SetFate(simnode.LeaveAlone())
	for i := range 4 {
		createLeftPod(s.Scenario, fmt.Sprint("pod-", i), "node-1", corev1.PodStatus{Phase: corev1.PodSucceeded})
	}
	expectPlan := func(deletes int, text string, flags ...string) {
		t.Helper()
		ours, _ := bothBinaries(t)
		printed, _ := output(t, ours, append([]string{"plan", onlyPodGC, "--kubeconfig", s.ControlPlane.Kubeconfig}, flags...)...)
		if strings.Count(printed, "delete Pod") != deletes || !strings.Contains(printed, text) {
			t.Errorf("want %d deletes and %q:\n%s", deletes, text, printed)
		}
	}

	showStock(t, s, "cp-1", "*,-podgc", flag+"=3")
	expectPlan(1, flag+"=3")
	expectPlan(0, "", flag+"=0")
	m := s.StartServed(onlyPodGC)
	s.AwaitLog(m.Manager, flag+"=3")
	awaitOnlyPods(s, "pod-1", "pod-2", "pod-3")

	showStock(t, s, "cp-1", "*,-podgc", flag, "2")
	awaitOnlyPods(s, "pod-2", "pod-3")

	showStock(t, s, "cp-1", "*,-podgc", flag+"=$(THRESHOLD)")
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, "holding back: a flag of pod kube-controller-manager-cp-1 cannot be taken over")
	expectPlan(0, "$(THRESHOLD)")
	m.Kill()

	s.StartOurs(onlyPodGC, flag+"=1")
	awaitOnlyPods(s, "pod-3")
}

func TestStocksToleranceCounts(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	showStock(t, s, "cp-1", "-horizontalpodautoscaling", "--horizontal-pod-autoscaler-tolerance=0.5")
	s.StartOurs("--controllers=*,horizontalpodautoscaling", "--horizontal-pod-autoscaler-sync-period=200ms")
	autoscaledDeployment(s.Scenario, 2)
	requests := s.SetExternalMetric("web", "26")
	autoscaler := harness.Autoscaler("web")
	s.Create(autoscaler)
	awaitAutoscalerReason(s.Scenario, autoscaler, "ValidMetricFound")
	awaitMoreSyncs(s.Scenario, requests)
	harness.Equal(t, "pods within stock's tolerance", len(s.Pods()), 2)
	if printed, _ := s.Subcommand("explain", "hpa/web"); !strings.Contains(printed, "tolerance=0.5") || strings.Contains(printed, "update Scale") {
		t.Errorf("explain does not go by it:\n%s", printed)
	}

	showStock(t, s, "cp-1", "-horizontalpodautoscaling")
	s.AwaitPods("more", func(pods harness.Pods) bool { return len(pods) > 2 })
}
