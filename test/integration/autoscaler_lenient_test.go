package integration

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	customv1beta1 "k8s.io/metrics/pkg/apis/custom_metrics/v1beta1"
	custom "k8s.io/metrics/pkg/apis/custom_metrics/v1beta2"
	external "k8s.io/metrics/pkg/apis/external_metrics/v1beta1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/apiservice"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func objectMetric(apiVersion, kind string) []autoscalingv2.MetricSpec {
	return []autoscalingv2.MetricSpec{{Type: autoscalingv2.ObjectMetricSourceType, Object: &autoscalingv2.ObjectMetricSource{
		DescribedObject: autoscalingv2.CrossVersionObjectReference{APIVersion: apiVersion, Kind: kind, Name: "web"},
		Metric:          autoscalingv2.MetricIdentifier{Name: "hits"},
		Target:          autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: new(resource.MustParse("10"))},
	}}}
}

func TestAutoscalerAcceptsWhatStockDoes(t *testing.T) {
	t.Parallel()
	type spec = autoscalingv2.HorizontalPodAutoscalerSpec
	for name, askForFour := range map[string]func(*harness.Scenario, *spec){
		"a target's kind in lower case": func(s *harness.Scenario, spec *spec) {
			spec.ScaleTargetRef.Kind = "deployment"
			s.SetExternalMetric("web", "40")
		},
		"a described kind in lower case": func(s *harness.Scenario, spec *spec) {
			spec.Metrics = objectMetric("v1", "service")
			serveCustomMetric(s, "services/web/hits", " ", "40", "web")
		},
		"capitals in an External metric": func(s *harness.Scenario, spec *spec) {
			spec.Metrics[0].External.Metric.Name = "QueueLength"
			s.SetExternalMetric("queuelength", "40")
		},
		"a negative series": func(s *harness.Scenario, _ *spec) { s.SetExternalMetric("web", "21", "-1", "20") },
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			deployment, autoscaler := autoscaledDeployment(s, 2), harness.Autoscaler("web")
			askForFour(s, &autoscaler.Spec)

			s.Create(autoscaler)

			awaitSpecReplicas(s, deployment, 4)
		})
	}
}

func TestAutoscalerTakesANegativeTotalForNoLoad(t *testing.T) {
	if harness.NotForStock(t, "stock scales to maxReplicas on a negative total") {
		return
	}
	s := harness.New(t)
	deployment := autoscaledDeployment(s, 2)
	s.SetExternalMetric("web", "-500")

	s.Create(harness.Autoscaler("web"))

	awaitSpecReplicas(s, deployment, 1)
}

func TestAutoscalerScalesDownThoughSomeReadsFail(t *testing.T) {
	t.Parallel()
	for _, code := range []int{http.StatusTooManyRequests, http.StatusInternalServerError} {
		t.Run(http.StatusText(code), func(t *testing.T) {
			s := harness.New(t)
			deployment, autoscaler := autoscaledDeployment(s, 3), harness.Autoscaler("web")
			autoscaler.Spec.Behavior.ScaleDown.StabilizationWindowSeconds = new(int32(20))
			var reads atomic.Int32
			s.ServeMetric(external.SchemeGroupVersion, "web", func(w http.ResponseWriter, r *http.Request) {
				if reads.Add(1)%5 != 0 {
					harness.ExternalMetric("1")(w, r)
					return
				}
				if code == http.StatusTooManyRequests {
					w.Header().Set("Retry-After", "1")
				}
				w.WriteHeader(code)
			})

			s.Create(autoscaler)

			awaitSpecReplicas(s, deployment, 1)
			failed := hasEvent(s, autoscaler, "FailedGetExternalMetric")
			harness.Equal(t, "a sync has failed", failed, code != http.StatusTooManyRequests)
		})
	}
}

func TestAutoscalerPassesOverADeadVersionOfCustomMetrics(t *testing.T) {
	// A cluster of its own, since the adapter of a pooled one would serve the dead version.
	s := harness.NewPrivateWith(t, map[string]string{"v": "0"})
	serve := func(name string, api schema.GroupVersion) {
		answer := func(w http.ResponseWriter, _ *http.Request) {
			apiservice.Reply(w, &customv1beta1.MetricValueList{
				TypeMeta: metav1.TypeMeta{APIVersion: api.String(), Kind: "MetricValueList"},
				Items:    []customv1beta1.MetricValue{{Timestamp: metav1.Now(), Value: resource.MustParse("40")}},
			})
		}
		server, err := apiservice.Start(s.Context(), s.ControlPlane.Config, apiservice.Options{Name: name}, http.HandlerFunc(answer),
			apiservice.API{GroupVersion: api, Resources: []metav1.APIResource{{Name: "samples", Kind: "Sample", Verbs: []string{"get"}}}})
		s.Must(err)
		t.Cleanup(server.Close)
	}
	serve("alive", customv1beta1.SchemeGroupVersion)
	serve("dead", custom.SchemeGroupVersion)
	s.Must(s.Client.CoreV1().Services(metav1.NamespaceSystem).Delete(s.Context(), "dead", metav1.DeleteOptions{}))
	s.Eventually("the newer version to be unavailable", func() bool {
		return strings.Contains(s.Kubectl("get", "apiservice", "v1beta2."+custom.GroupName), "ServiceNotFound")
	})
	s.StartManager("--controllers=deployment,replicaset,horizontalpodautoscaling", harness.FastAutoscalers)
	deployment, autoscaler := autoscaledDeployment(s.Scenario, 2), harness.Autoscaler("web")
	autoscaler.Spec.Metrics = objectMetric("v1", "Service")

	s.Create(autoscaler)

	awaitSpecReplicas(s.Scenario, deployment, 4)
}
