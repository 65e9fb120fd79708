package harness

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Endpoints is the API type, which is deprecated but still served.
type Endpoints = corev1.Endpoints //nolint:staticcheck // Naming the deprecated type once spares the scenarios this directive.

// Service selects app=<name>, and has one port without a name, from 80 to 8080.
func Service(name string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.ServiceSpec{Selector: selector(name).MatchLabels, Ports: []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(8080)}}},
	}
}

// Slices lists the EndpointSlices that are labelled as the Service's, by name.
func (s *Scenario) Slices(service *corev1.Service) []*discoveryv1.EndpointSlice {
	s.t.Helper()
	var list discoveryv1.EndpointSliceList
	s.Must(s.cluster.client.List(s.Context(), &list, client.InNamespace(service.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: service.Name}))
	return pointers(list.Items)
}

// sendServiceCanary needs both the EndpointSlice and the Endpoints controller to run.
func (s *Scenario) sendServiceCanary(name string) {
	s.t.Helper()
	service, pod := Service(name), Pod(name, name)
	service.Namespace, pod.Namespace = ownNamespace, ownNamespace
	s.Create(service, pod)
	endpoints := &Endpoints{ObjectMeta: metav1.ObjectMeta{Namespace: ownNamespace, Name: name}}
	s.Await(endpoints, "the canary's pod, here and in a slice", func() bool {
		return len(endpoints.Subsets) > 0 && slices.ContainsFunc(s.Slices(service), func(slice *discoveryv1.EndpointSlice) bool { return len(slice.Endpoints) > 0 })
	})
	s.Delete(service)
	s.Delete(pod, client.GracePeriodSeconds(0))
}

// withDualStack lets a Service ask for IPv6 too. One that does not ask still gets IPv4 alone.
func withDualStack(apiServerFlags map[string]string) map[string]string {
	flags := map[string]string{"service-cluster-ip-range": "10.96.0.0/16,fd00:96::/112"}
	maps.Copy(flags, apiServerFlags)
	return flags
}
