package integration

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const onlyAutoscalers = "--controllers=horizontalpodautoscaling"

func TestTakeoverOfTheAutoscalerAlone(t *testing.T) {
	s := harness.NewPrivateWith(t, map[string]string{"feature-gates": "HPAScaleToZero=true"})
	run := asReader(t, s)
	// No Deployment controller runs, so the status is ours to write.
	deployment, idle := harness.Deployment("web", 4), harness.Deployment("idle", 1)
	s.Create(deployment, idle)
	s.EditStatus(deployment, func() { deployment.Status.Replicas = 4 })
	autoscaler, toZero := harness.Autoscaler("web"), harness.Autoscaler("idle")
	autoscaler.Spec.Behavior, toZero.Spec.MinReplicas = nil, new(int32(0))
	// The load is low, and only the stabilization window that each start begins keeps the replicas.
	requests := s.SetExternalMetric("web", "12")
	s.SetExternalMetric("idle", "0")
	s.Create(autoscaler, toZero)

	ours := s.StartServed(onlyAutoscalers, harness.FastAutoscalers)
	awaitSpecReplicas(s.Scenario, idle, 0)
	awaitAutoscalerReason(s.Scenario, toZero, "ScaledToZero")
	awaitAutoscalerReason(s.Scenario, autoscaler, "ScaleDownStabilized")
	ours.AwaitAnswer("/metrics", http.StatusOK, `horizontal_pod_autoscaler_controller_reconciliations_total{action="scale_down",error="none"} 1`)
	manager, before := ours.Manager, autoscaler.Status.DeepCopy()
	for _, start := range []func(...string) *controlplane.Manager{s.StartStock, s.StartOurs} {
		s.Must(manager.Stop())
		manager = start(onlyAutoscalers, harness.FastAutoscalers)
		awaitMoreSyncs(s.Scenario, requests)
		s.Get(autoscaler)
		harness.Equal(t, "the status, but for its messages", withoutMessages(&autoscaler.Status), withoutMessages(before))
	}
	harness.Equal(t, "rescales", scaleWrites(s.Scenario), 1)
	s.SetExternalMetric("idle", "20")
	awaitSpecReplicas(s.Scenario, idle, 2)
	awaitAutoscalerReason(s.Scenario, toZero, "NotScaledToZero")

	s.Must(manager.Signal(syscall.SIGSTOP))
	s.SetExternalMetric("web", "60")
	if text, code := run("plan", onlyAutoscalers); code != 1 || !strings.Contains(text, "Deployment from 4 to 6") {
		t.Errorf("plan gives %d:\n%s", code, text)
	}
	if text, _ := run("explain", "hpa/web"); !strings.Contains(text, "The value is 60, and the target 10 for each replica.") {
		t.Errorf("explain gives:\n%s", text)
	}
	// Stock returns unannounced.
	s.StartStock(onlyAutoscalers, harness.FastAutoscalers)
	awaitSpecReplicas(s.Scenario, deployment, 6)
	s.Must(manager.Signal(syscall.SIGCONT))
	s.AwaitLog(manager, "Holding back")
}

func withoutMessages(status *autoscalingv2.HorizontalPodAutoscalerStatus) *autoscalingv2.HorizontalPodAutoscalerStatus {
	status = status.DeepCopy()
	for i := range status.Conditions {
		status.Conditions[i].Message = ""
	}
	return status
}
