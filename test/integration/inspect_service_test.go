package integration

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestExplainAndPlanCoverServicesOnStocksCluster(t *testing.T) {
	const controllers = "--controllers=endpointslice,endpoint"
	s := harness.NewPrivate(t)
	ours, _ := bothBinaries(t)
	asUser := asReader(t, s)
	asAdmin := func(args ...string) (string, int) {
		return output(t, ours, append(args, "--kubeconfig", s.ControlPlane.Kubeconfig, "-n", s.Namespace)...)
	}
	await := func(run func(...string) (string, int), command string, wantCode int, wanted ...string) {
		t.Helper()
		s.Eventually(command+" to say "+strings.Join(wanted, ", "), func() bool {
			text, code := run(strings.Fields(command)...)
			return code == wantCode && containsAll(text, wanted)
		})
	}
	s.SetFate(simnode.LeaveAlone())
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	serving := harness.Pod("serving", "web")
	serving.Spec.NodeName, service.Spec.Selector = "node-1", serving.Labels
	s.Create(service, serving, harness.Pod("waiting", "web"))
	t.Cleanup(func() { s.Delete(service) })
	s.EditStatus(serving, func() {
		serving.Status.PodIP, serving.Status.PodIPs = "10.1.0.1", []corev1.PodIP{{IP: "10.1.0.1"}}
		serving.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	})
	await(asUser, "plan", 0)
	await(asAdmin, "plan "+controllers, 1, "create EndpointSlice web-*", "create Endpoints web")

	s.StartStock(controllers)
	await(asAdmin, "plan "+controllers, 0)
	await(asAdmin, "explain svc/web", 0, "1 in: serving", "1 out, no IP: waiting", "IPv4, 1 ready", "nothing to do now")
	await(asUser, "explain svc/web", 0, "1 in: serving", "nodes: Forbidden", "nothing to do now")
	s.Edit(service, func() { service.Spec.Selector = nil })
	await(asUser, "explain svc/web", 0, "no selector", "Endpoints/web: Frozen", "EndpointSlice/web-")
}
