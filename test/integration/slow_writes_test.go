package integration

import (
	"net/http"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestUndoBehindASlowWebhookSucceedsOnlyWithoutBrokenPods(t *testing.T) {
	s := harness.New(t)
	s.SetFateFunc(neverReadyWith("broken"))
	validatePods(t, s, func(*corev1.Pod) int {
		<-time.After(150 * time.Millisecond) // The webhook's own work.
		return http.StatusOK
	})
	d := harness.Deployment("web", 12)
	d.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxUnavailable: new(intstr.FromInt32(0))}
	s.Create(d)
	s.Kubectl("rollout", "status", "deployment/web")
	s.Kubectl("set", "image", "deployment/web", "main=broken")
	s.AwaitPods("the surge", func(pods harness.Pods) bool { return len(pods.WithImage("broken")) == 3 })

	s.Kubectl("rollout", "undo", "deployment/web")
	s.Kubectl("rollout", "status", "deployment/web")

	harness.Equal(t, "broken pods that run", s.Pods().Active().WithImage("broken").Names(), nil)
}
