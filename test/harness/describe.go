package harness

import (
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

// linesPerSection keeps the report of a runaway scenario readable.
const linesPerSection = 30

// describe reports the state of a failed scenario, as far as the server still answers.
func (s *Scenario) describe() string {
	var report strings.Builder
	section := func(title string, lines []string) {
		fmt.Fprintf(&report, "\n--- %s (%d)", title, len(lines))
		for _, line := range lines[max(0, len(lines)-linesPerSection):] {
			report.WriteString("\n" + line)
		}
	}
	var pods corev1.PodList
	var events corev1.EventList
	for _, list := range []client.ObjectList{&pods, &events} {
		if err := s.cluster.client.List(s.Context(), list, client.InNamespace(s.Namespace)); err != nil {
			section("errors", []string{err.Error()})
		}
	}
	section("workloads in "+s.Namespace, s.describeWorkloads())
	section("pods", lines(pointers(pods.Items), describePod))
	section("events", lines(events.Items, func(e corev1.Event) string {
		return fmt.Sprintf("%s %s: %s %s x%d: %s", e.InvolvedObject.Kind, e.InvolvedObject.Name, e.Type, e.Reason, e.Count, e.Message)
	}))
	section("the manager's writes", lines(s.Writes(), controlplane.Request.String))
	for _, manager := range s.managers {
		section(fmt.Sprintf("log of manager %d", manager.PID()), filter(strings.Split(manager.Log(), "\n"), func(line string) bool {
			return s.private || strings.Contains(line, s.Namespace)
		}))
	}
	return report.String()
}

func (s *Scenario) describeWorkloads() []string {
	var result []string
	for _, kind := range workloadKinds() {
		var list unstructured.UnstructuredList
		gvk, err := s.cluster.client.GroupVersionKindFor(kind)
		if err == nil {
			list.SetGroupVersionKind(gvk)
			err = s.cluster.client.List(s.Context(), &list, client.InNamespace(s.Namespace))
		}
		if err != nil {
			return append(result, err.Error())
		}
		for _, item := range list.Items {
			name := fmt.Sprintf("%s %s generation=%d", gvk.Kind, item.GetName(), item.GetGeneration())
			if replicas, found, _ := unstructured.NestedInt64(item.Object, "spec", "replicas"); found {
				name += fmt.Sprintf(" replicas=%d", replicas)
			}
			status, _ := json.Marshal(item.Object["status"]) // It was decoded from JSON.
			result = append(result, fmt.Sprintf("%s annotations=%v status=%s", name, item.GetAnnotations(), status))
		}
	}
	return result
}

func describePod(pod *corev1.Pod) string {
	line := fmt.Sprintf("%s image=%s node=%s %s ready=%t", pod.Name, ImageOf(pod), apimodel.NodeOf(pod), pod.Status.Phase, len(Pods{pod}.Ready()) == 1)
	if owner := metav1.GetControllerOf(pod); owner != nil {
		line += " owner=" + owner.Name
	}
	if len(pod.Finalizers) > 0 {
		line += fmt.Sprintf(" finalizers=%v", pod.Finalizers)
	}
	if pod.DeletionTimestamp != nil {
		line += " deleted"
	}
	return line
}

func lines[S ~[]E, E any](items S, describe func(E) string) []string {
	result := make([]string, len(items))
	for i, item := range items {
		result[i] = describe(item)
	}
	return result
}
