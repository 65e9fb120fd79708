package integration

import (
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func containsAll(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

func hasEvent(s *harness.Scenario, about client.Object, reason string) bool {
	return slices.ContainsFunc(s.Events(about), func(event *corev1.Event) bool { return event.Reason == reason })
}

func countWrites(s *harness.Scenario, matches func(controlplane.Request) bool) int {
	return len(slices.DeleteFunc(s.Writes(), func(r controlplane.Request) bool { return !matches(r) }))
}

func isRefusedPod(r controlplane.Request) bool {
	return r.Resource == "pods" && r.Code == http.StatusForbidden
}

func dryRun() metav1.CreateOptions { return metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}} }

func uidsOf(pods harness.Pods) map[string]types.UID {
	uids := map[string]types.UID{}
	for _, pod := range pods {
		uids[pod.Name] = pod.UID
	}
	return uids
}
