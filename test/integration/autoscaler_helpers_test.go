package integration

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	custom "k8s.io/metrics/pkg/apis/custom_metrics/v1beta2"
	resources "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/apiservice"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// requesting gives the first container a request of 100m and 100Mi.
func requesting(template *corev1.PodTemplateSpec) {
	template.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("100Mi"),
	}
}

// autoscaledDeployment creates a Deployment called web, and waits until its status shows all pods ready.
func autoscaledDeployment(s *harness.Scenario, replicas int32) *appsv1.Deployment {
	deployment := harness.Deployment("web", replicas, requesting)
	s.Create(deployment)
	s.Await(deployment, "all ready", func() bool { return deployment.Status.ReadyReplicas == replicas })
	return deployment
}

// serveUsage serves a sample for each of the given pods, and none for pods that come later.
func serveUsage(s *harness.Scenario, pods harness.Pods, cpu, memory string) {
	s.ServeMetric(resources.SchemeGroupVersion, "pods", func(w http.ResponseWriter, _ *http.Request) {
		list := &resources.PodMetricsList{TypeMeta: metav1.TypeMeta{APIVersion: resources.SchemeGroupVersion.String(), Kind: "PodMetricsList"}}
		for _, pod := range pods {
			list.Items = append(list.Items, resources.PodMetrics{
				ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels},
				Timestamp:  metav1.NewTime(time.Now().Add(time.Second)), Window: metav1.Duration{Duration: time.Millisecond},
				Containers: []resources.ContainerMetrics{{Name: pod.Spec.Containers[0].Name, Usage: corev1.ResourceList{
					corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory),
				}}},
			})
		}
		apiservice.Reply(w, list)
	})
}

// serveCustomMetric gives each of the named objects that value, if the request has that query.
func serveCustomMetric(s *harness.Scenario, path, query, value string, names ...string) {
	s.ServeMetric(custom.SchemeGroupVersion, path, func(w http.ResponseWriter, r *http.Request) {
		params := r.URL.Query()
		if got := params.Get("labelSelector") + " " + params.Get("metricLabelSelector"); got != query {
			http.Error(w, fmt.Sprintf("the selectors are %q, not %q", got, query), http.StatusBadRequest)
			return
		}
		list := &custom.MetricValueList{TypeMeta: metav1.TypeMeta{APIVersion: custom.SchemeGroupVersion.String(), Kind: "MetricValueList"}}
		for _, name := range names {
			list.Items = append(list.Items, custom.MetricValue{DescribedObject: corev1.ObjectReference{Name: name}, Timestamp: metav1.Now(), Value: resource.MustParse(value)})
		}
		apiservice.Reply(w, list)
	})
}

func cpuUtilization(percent int32) []autoscalingv2.MetricSpec {
	return []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
		Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &percent},
	}}}
}

// awaitAutoscalerReason waits for a condition with that reason, and returns its message.
func awaitAutoscalerReason(s *harness.Scenario, autoscaler *autoscalingv2.HorizontalPodAutoscaler, reason string) (message string) {
	s.Await(autoscaler, "a condition "+reason, func() bool {
		for _, condition := range autoscaler.Status.Conditions {
			if condition.Reason == reason {
				message = condition.Message
				return true
			}
		}
		return false
	})
	return message
}

// awaitMoreSyncs returns once a whole sync has begun and ended.
func awaitMoreSyncs(s *harness.Scenario, requests *atomic.Int32) {
	before := requests.Load()
	s.Eventually("two more reads of the metric", func() bool { return requests.Load() >= before+2 })
}

func awaitSpecReplicas(s *harness.Scenario, deployment *appsv1.Deployment, replicas int32) {
	s.Await(deployment, fmt.Sprint(replicas, " replicas in the spec"), func() bool { return *deployment.Spec.Replicas == replicas })
}

func scaleWrites(s *harness.Scenario) int {
	return countWrites(s, func(r controlplane.Request) bool { return r.Subresource == "scale" && r.Code == http.StatusOK })
}
