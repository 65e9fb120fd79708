package integration

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	external "k8s.io/metrics/pkg/apis/external_metrics/v1beta1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestAutoscalerOfKubectlFollowsCPU(t *testing.T) {
	s := harness.New(t)
	deployment := autoscaledDeployment(s, 2)
	serveUsage(s, s.Pods(), "90m", "1Mi")
	s.Kubectl("autoscale", "deployment", "web", "--min=1", "--max=3", "--cpu-percent=50")
	autoscaler := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: metav1.ObjectMeta{Name: "web"}}
	awaitSpecReplicas(s, deployment, 3)
	s.Await(autoscaler, "to report the rescale", func() bool { return autoscaler.Status.LastScaleTime != nil })
	event := s.AwaitEvent(autoscaler, "SuccessfulRescale", "New size: 3; reason: cpu resource utilization (percentage of request) above target")
	harness.Equal(t, "the event's source", event.Source.Component, "horizontal-pod-autoscaler")
	harness.Equal(t, "desired replicas", autoscaler.Status.DesiredReplicas, 3)
	if row := s.Kubectl("get", "hpa", "web", "--no-headers"); !strings.Contains(row, "cpu: 90%/50%") {
		t.Errorf("kubectl shows %q", row)
	}
}

func TestAutoscalerReadsAllFiveSources(t *testing.T) {
	s := harness.New(t)
	deployment := autoscaledDeployment(s, 2)
	pods := s.Pods()
	average := func(value string) autoscalingv2.MetricTarget {
		return autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: new(resource.MustParse(value))}
	}
	named := autoscalingv2.MetricIdentifier{Name: "hits", Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"verb": "get"}}}
	described := func(apiVersion, kind string) autoscalingv2.MetricSpec {
		return autoscalingv2.MetricSpec{Type: autoscalingv2.ObjectMetricSourceType, Object: &autoscalingv2.ObjectMetricSource{
			DescribedObject: autoscalingv2.CrossVersionObjectReference{APIVersion: apiVersion, Kind: kind, Name: "front"}, Metric: named,
			Target: autoscalingv2.MetricTarget{Type: autoscalingv2.ValueMetricType, Value: new(resource.MustParse("10"))},
		}}
	}
	autoscaler := harness.Autoscaler("web")
	autoscaler.Spec.Metrics = append(autoscaler.Spec.Metrics, cpuUtilization(50)[0],
		autoscalingv2.MetricSpec{Type: autoscalingv2.ContainerResourceMetricSourceType, ContainerResource: &autoscalingv2.ContainerResourceMetricSource{
			Name: corev1.ResourceMemory, Container: pods[0].Spec.Containers[0].Name, Target: average("50Mi"),
		}},
		autoscalingv2.MetricSpec{Type: autoscalingv2.PodsMetricSourceType, Pods: &autoscalingv2.PodsMetricSource{Metric: named, Target: average("10")}},
		described("networking.k8s.io/v1", "Ingress"), described("v1", "Namespace"))
	s.SetExternalMetric("web", "8", "12")
	serveUsage(s, pods, "20m", "50Mi")
	serveCustomMetric(s, "pods/*/hits", "app=web verb=get", "7", pods.Names()...)
	serveCustomMetric(s, "ingresses.networking.k8s.io/front/hits", " verb=get", "6", "front")
	serveCustomMetric(s, "metrics/hits", " verb=get", "5", s.Namespace)
	s.Create(autoscaler)
	awaitAutoscalerReason(s, autoscaler, "ValidMetricFound")
	s.Await(autoscaler, "every metric", func() bool {
		return !strings.Contains(s.Kubectl("describe", "hpa", "web"), "<unknown>") && len(autoscaler.Status.CurrentMetrics) == 6 && autoscaler.Status.CurrentMetrics[5].Type != ""
	})
	got := autoscaler.Status.CurrentMetrics
	harness.Equal(t, "values", []string{
		got[0].External.Current.AverageValue.String(), got[1].Resource.Current.AverageValue.String(), got[2].ContainerResource.Current.AverageValue.String(),
		got[3].Pods.Current.AverageValue.String(), got[4].Object.Current.Value.String(), got[5].Object.Current.Value.String(),
	}, []string{"10", "20m", "50Mi", "7", "6", "5"})
	harness.Equal(t, "rescales while the highest proposal is the present count", scaleWrites(s), 0)

	serveCustomMetric(s, "pods/*/hits", "app=web verb=get", "20", pods.Names()...)
	awaitSpecReplicas(s, deployment, 4)
	s.AwaitEvent(autoscaler, "SuccessfulRescale", "New size: 4; reason: pods metric hits above target")
}

func TestAutoscalerLeavesASurgeOutOfTheSpec(t *testing.T) {
	s := harness.New(t)
	deployment := autoscaledDeployment(s, 10)
	s.SetFateFunc(neverReadyWith("stuck"))
	s.Edit(deployment, func() {
		deployment.Spec.Strategy.RollingUpdate.MaxSurge, deployment.Spec.Strategy.RollingUpdate.MaxUnavailable = new(intstr.FromInt32(1)), new(intstr.FromInt32(0))
		deployment.Spec.Template.Spec.Containers[0].Image = "stuck"
	})
	s.Await(deployment, "a surge pod", func() bool { return deployment.Status.Replicas == 11 })
	requests := s.SetExternalMetric("web", "100")
	s.Create(harness.Autoscaler("web"))
	awaitMoreSyncs(s, requests)
	harness.Equal(t, "rescaled", scaleWrites(s) > 0, harness.Differs(t, "stock writes a rollout's surge into the spec", false, true))
}

func TestAutoscalerDoesNotFollowASpikeThatHasPassed(t *testing.T) {
	s := harness.New(t)
	deployment := autoscaledDeployment(s, 2)
	var spiked atomic.Bool
	requests := s.ServeMetric(external.SchemeGroupVersion, "web", func(w http.ResponseWriter, r *http.Request) {
		harness.ExternalMetric(map[bool]string{false: "500", true: "10"}[spiked.Swap(true)])(w, r)
	})
	autoscaler := harness.Autoscaler("web")
	autoscaler.Spec.Behavior, autoscaler.Spec.MaxReplicas = nil, 8
	s.Create(autoscaler)
	awaitAutoscalerReason(s, autoscaler, "ScaleDownStabilized")
	awaitMoreSyncs(s, requests)
	awaitSpecReplicas(s, deployment, harness.Differs[int32](t, "stock lets an old recommendation raise the replicas", 4, 8))
}

func TestAutoscalerKeepsAZeroThatCameWhileItReadAMetric(t *testing.T) {
	s := harness.New(t)
	deployment := autoscaledDeployment(s, 2)
	scaled := make(chan struct{})
	release := sync.OnceFunc(func() { close(scaled) })
	defer release()
	requests := s.ServeMetric(external.SchemeGroupVersion, "web", func(w http.ResponseWriter, r *http.Request) {
		<-scaled
		harness.ExternalMetric("30")(w, r)
	})
	autoscaler := harness.Autoscaler("web")
	s.Create(autoscaler)
	s.Eventually("the metric to be asked for", func() bool { return requests.Load() > 0 })
	s.Kubectl("scale", "deployment", "web", "--replicas=0")
	release()
	if harness.Differs(t, "stock sends the same count again after a conflict", false, true) {
		awaitSpecReplicas(s, deployment, 3)
		return
	}
	awaitAutoscalerReason(s, autoscaler, "ScalingDisabled")
	s.Get(deployment)
	harness.Equal(t, "replicas", *deployment.Spec.Replicas, 0)
}

func TestAutoscalerCalculatesExactly(t *testing.T) {
	s := harness.New(t)
	autoscaledDeployment(s, 25)
	serveUsage(s, s.Pods(), "14m", "1Mi")
	autoscaler := harness.Autoscaler("web")
	autoscaler.Spec.Metrics = cpuUtilization(50)
	s.Create(autoscaler)
	s.AwaitEvent(autoscaler, "SuccessfulRescale", "New size: "+harness.Differs(t, "stock calculates in floats", "7", "8")+"; reason: All metrics below target")
}

func TestAutoscalersThatShareTheirPodsScaleNothing(t *testing.T) {
	s := harness.New(t)
	autoscaledDeployment(s, 2)
	// A ReplicaSet's scale is read from the server, and a Deployment's from the watch.
	set := harness.ReplicaSet("other", 1, harness.Label("tier", "front"))
	s.Create(set)
	first, second, third := harness.Autoscaler("web"), harness.Autoscaler("web"), harness.Autoscaler("web")
	second.Name, third.Name = "second", "third"
	second.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v9", Kind: "ReplicaSet", Name: s.ReplicaSets()[1].Name}
	if second.Spec.ScaleTargetRef.Name == set.Name {
		second.Spec.ScaleTargetRef.Name = s.ReplicaSets()[0].Name
	}
	third.Spec.ScaleTargetRef.Kind, third.Spec.ScaleTargetRef.Name = "ReplicaSet", set.Name
	s.Create(first, second)
	awaitAutoscalerReason(s, first, "AmbiguousSelector")
	awaitAutoscalerReason(s, second, "AmbiguousSelector")
	s.SetExternalMetric("web", "30")
	s.Create(third)
	s.Await(set, "3 replicas", func() bool { return *set.Spec.Replicas == 3 })
	s.AwaitEvent(third, "SuccessfulRescale", "New size: 3")
	harness.Equal(t, "rescales", scaleWrites(s), 1)
}

const scalableCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: flocks.scaled.example.com}
spec:
  group: scaled.example.com
  scope: Namespaced
  names: {kind: Flock, plural: flocks}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    subresources:
      scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size, labelSelectorPath: .spec.selector}
`

func TestAutoscalerScalesACustomResource(t *testing.T) {
	s := harness.New(t)
	apply := func(manifest string) {
		file := filepath.Join(t.TempDir(), "manifest.yaml")
		s.Must(os.WriteFile(file, []byte(manifest), 0o600))
		s.Eventually("kubectl to apply it", func() bool {
			_, err := s.TryKubectl("apply", "--server-side", "--validate=false", "-f", file)
			return err == nil
		})
	}
	s.SetExternalMetric("web", "50")
	autoscaler := harness.Autoscaler("web")
	autoscaler.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: "scaled.example.com/v1", Kind: "Flock", Name: "web"}
	s.Create(autoscaler)
	awaitAutoscalerReason(s, autoscaler, "FailedGetScale")
	apply(scalableCRD)
	apply("apiVersion: scaled.example.com/v1\nkind: Flock\nmetadata: {name: web}\nspec: {size: 2}\nstatus: {size: 2}\n")
	awaitAutoscalerReason(s, autoscaler, "InvalidSelector")
	s.Kubectl("patch", "flock", "web", "--type=merge", "-p", `{"spec":{"selector":"app=web"}}`)
	s.Eventually("a size of 5", func() bool { return s.Kubectl("get", "flock", "web", "-o", "jsonpath={.spec.size}") == "5" })
}
