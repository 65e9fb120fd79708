// Package usage serves what simulated pods use as metrics.k8s.io, for kubectl top and for autoscalers.
package usage

import (
	"cmp"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	metrics "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/apiservice"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// API describes what Handler serves.
func API() apiservice.API {
	verbs := metav1.Verbs{"get", "list"}
	return apiservice.API{GroupVersion: metrics.SchemeGroupVersion, Resources: []metav1.APIResource{
		{Name: "nodes", Kind: "NodeMetrics", Verbs: verbs},
		{Name: "pods", Kind: "PodMetrics", Verbs: verbs, Namespaced: true},
	}}
}

// Handler answers with the usage of the moment. A sample has no window, so an autoscaler counts a pod as soon as it is ready.
func Handler(nodes *simnode.Simulator) http.Handler {
	routes, root := http.NewServeMux(), "GET /apis/"+metrics.SchemeGroupVersion.String()
	for _, path := range []string{"/pods", "/namespaces/{namespace}/pods", "/namespaces/{namespace}/pods/{name}"} {
		routes.HandleFunc(root+path, func(w http.ResponseWriter, r *http.Request) {
			reply(w, r, "pods", podMetrics(nodes, r.PathValue("namespace")), func(items []metrics.PodMetrics) runtime.Object {
				return &metrics.PodMetricsList{TypeMeta: typeOf("PodMetricsList"), Items: items}
			})
		})
	}
	for _, path := range []string{"/nodes", "/nodes/{name}"} {
		routes.HandleFunc(root+path, func(w http.ResponseWriter, r *http.Request) {
			reply(w, r, "nodes", nodeMetrics(nodes), func(items []metrics.NodeMetrics) runtime.Object {
				return &metrics.NodeMetricsList{TypeMeta: typeOf("NodeMetricsList"), Items: items}
			})
		})
	}
	return routes
}

func typeOf(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: metrics.SchemeGroupVersion.String(), Kind: kind}
}

func identityOf(obj metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName(), Labels: obj.GetLabels(), CreationTimestamp: metav1.Now()}
}

func podMetrics(nodes *simnode.Simulator, namespace string) (samples []metrics.PodMetrics) {
	for _, pod := range nodes.Usage(namespace) {
		sample := metrics.PodMetrics{TypeMeta: typeOf("PodMetrics"), ObjectMeta: identityOf(pod.Pod), Timestamp: metav1.Now()}
		for _, container := range pod.Containers {
			sample.Containers = append(sample.Containers, metrics.ContainerMetrics{Name: container.Name, Usage: container.Usage})
		}
		samples = append(samples, sample)
	}
	return samples
}

func nodeMetrics(nodes *simnode.Simulator) (samples []metrics.NodeMetrics) {
	containers := map[string][]simnode.ContainerUsage{}
	for _, pod := range nodes.Usage(metav1.NamespaceAll) {
		containers[pod.Pod.Spec.NodeName] = append(containers[pod.Pod.Spec.NodeName], pod.Containers...)
	}
	for _, node := range nodes.AnsweringNodes() {
		var cpu, memory resource.Quantity
		for _, container := range containers[node.Name] {
			cpu.Add(*container.Usage.Cpu())
			memory.Add(*container.Usage.Memory())
		}
		samples = append(samples, metrics.NodeMetrics{
			TypeMeta: typeOf("NodeMetrics"), ObjectMeta: identityOf(node), Timestamp: metav1.Now(),
			Usage: corev1.ResourceList{corev1.ResourceCPU: cpu, corev1.ResourceMemory: memory},
		})
	}
	return samples
}

type sample[T any] interface {
	*T
	metav1.Object
	runtime.Object
}

// reply sends the sample that the request names, or a list of those that it selects.
func reply[T any, P sample[T]](w http.ResponseWriter, r *http.Request, resource string, samples []T, list func([]T) runtime.Object) {
	if name := r.PathValue("name"); name != "" {
		if i := slices.IndexFunc(samples, func(s T) bool { return P(&s).GetName() == name }); i >= 0 {
			apiservice.Reply(w, P(&samples[i]))
		} else {
			apiservice.ReplyError(w, apierrors.NewNotFound(metrics.Resource(resource), name))
		}
		return
	}
	byLabel, labelErr := labels.Parse(r.URL.Query().Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(r.URL.Query().Get("fieldSelector"))
	if err := cmp.Or(labelErr, fieldErr); err != nil {
		apiservice.ReplyError(w, apierrors.NewBadRequest(err.Error()))
		return
	}
	selected := []T{}
	for _, s := range samples {
		identity := fields.Set{"metadata.name": P(&s).GetName(), "metadata.namespace": P(&s).GetNamespace()}
		if byLabel.Matches(labels.Set(P(&s).GetLabels())) && byField.Matches(identity) {
			selected = append(selected, s)
		}
	}
	slices.SortFunc(selected, func(a, b T) int {
		return cmp.Or(cmp.Compare(P(&a).GetNamespace(), P(&b).GetNamespace()), cmp.Compare(P(&a).GetName(), P(&b).GetName()))
	})
	apiservice.Reply(w, list(selected))
}
