package harness

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	custom "k8s.io/metrics/pkg/apis/custom_metrics/v1beta2"
	external "k8s.io/metrics/pkg/apis/external_metrics/v1beta1"
	resources "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/apiservice"
)

// FastAutoscalers is the flag with which the shared manager runs.
const FastAutoscalers = "--horizontal-pod-autoscaler-sync-period=500ms"

// Autoscaler scales the Deployment of the same name from 1 to 100 replicas, so that each has 10 of the External metric of
// that name. It moves in either direction at once.
func Autoscaler(name string) *autoscalingv2.HorizontalPodAutoscaler {
	atOnce := func() *autoscalingv2.HPAScalingRules {
		return &autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(int32(0)), Policies: []autoscalingv2.HPAScalingPolicy{
			{Type: autoscalingv2.PodsScalingPolicy, Value: 100, PeriodSeconds: 1},
		}}
	}
	return &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: name},
			MaxReplicas:    100, Behavior: &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleUp: atOnce(), ScaleDown: atOnce()},
			Metrics: []autoscalingv2.MetricSpec{{Type: autoscalingv2.ExternalMetricSourceType, External: &autoscalingv2.ExternalMetricSource{
				Metric: autoscalingv2.MetricIdentifier{Name: name},
				Target: autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: new(resource.MustParse("10"))},
			}}},
		},
	}
}

// adapter serves the three metrics APIs of one cluster, from the first time that a scenario needs them.
type adapter struct {
	mu       sync.Mutex
	server   *apiservice.Server
	handlers sync.Map // From a path to its http.HandlerFunc.
}

func (a *adapter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler, found := a.handlers.Load(r.URL.Path); found {
		handler.(http.HandlerFunc)(w, r)
	} else {
		http.NotFound(w, r)
	}
}

func (a *adapter) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.server != nil {
		a.server.Close()
	}
}

// ServeMetric has handler answer for a path, below the scenario's namespace, of one of the metrics APIs.
// It returns a count of the requests.
func (s *Scenario) ServeMetric(api schema.GroupVersion, path string, handler http.HandlerFunc) (requests *atomic.Int32) {
	s.t.Helper()
	a := &s.cluster.adapter
	requests = &atomic.Int32{}
	a.handlers.Store(strings.Join([]string{"/apis", api.String(), "namespaces", s.Namespace, path}, "/"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.server != nil {
		return requests
	}
	var apis []apiservice.API
	for _, served := range []schema.GroupVersion{resources.SchemeGroupVersion, custom.SchemeGroupVersion, external.SchemeGroupVersion} {
		// kubectl complains of an API with no resources.
		apis = append(apis, apiservice.API{GroupVersion: served, Resources: []metav1.APIResource{{Name: "samples", Kind: "Sample", Verbs: []string{"get"}}}})
	}
	var err error
	a.server, err = apiservice.Start(s.Context(), s.cluster.Config, apiservice.Options{Name: "adapter"}, a, apis...)
	s.Must(err)
	return requests
}

// SetExternalMetric serves an External metric with one series for each value, and returns a count of the requests.
func (s *Scenario) SetExternalMetric(name string, values ...string) (requests *atomic.Int32) {
	s.t.Helper()
	return s.ServeMetric(external.SchemeGroupVersion, name, ExternalMetric(values...))
}

// ExternalMetric answers with one series for each value.
func ExternalMetric(values ...string) http.HandlerFunc {
	list := &external.ExternalMetricValueList{TypeMeta: metav1.TypeMeta{APIVersion: external.SchemeGroupVersion.String(), Kind: "ExternalMetricValueList"}}
	for _, value := range values {
		list.Items = append(list.Items, external.ExternalMetricValue{Timestamp: metav1.Now(), Value: resource.MustParse(value)})
	}
	return func(w http.ResponseWriter, _ *http.Request) { apiservice.Reply(w, list.DeepCopy()) }
}
