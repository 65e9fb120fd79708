// Package services holds the rules that turn a Service's pods into endpoints, for EndpointSlices and Endpoints alike.
package services

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	netutils "k8s.io/utils/net"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// Settings are the flags of one of the two controllers.
type Settings struct {
	// BatchPeriod delays a pass that a change to a pod causes.
	BatchPeriod time.Duration
	// MaxEndpointsPerSlice is for EndpointSlices only.
	MaxEndpointsPerSlice int
}

// DefaultSettings are stock's.
func DefaultSettings() Settings { return Settings{MaxEndpointsPerSlice: 100} }

// Selects reports whether a Service gets its endpoints from pods. A Service that stops selecting keeps its endpoints, as the user may be taking them over.
func Selects(service *corev1.Service) bool {
	return len(service.Spec.Selector) > 0 && service.Spec.Type != corev1.ServiceTypeExternalName
}

// LabelSelector returns a Service's selector, or nil if it selects nothing.
func LabelSelector(service *corev1.Service) *metav1.LabelSelector {
	if !Selects(service) {
		return nil
	}
	return &metav1.LabelSelector{MatchLabels: service.Spec.Selector}
}

// Selector is LabelSelector for matching pods.
func Selector(service *corev1.Service) labels.Selector {
	if !Selects(service) {
		return labels.Nothing()
	}
	return labels.SelectorFromValidatedSet(service.Spec.Selector)
}

// Headless reports whether a Service has no cluster IP.
func Headless(service *corev1.Service) bool {
	return service.Spec.ClusterIP == "" || service.Spec.ClusterIP == corev1.ClusterIPNone
}

// Families returns the families of a Service's addresses. A very old Service does not state them.
func Families(service *corev1.Service) []corev1.IPFamily {
	switch {
	case len(service.Spec.IPFamilies) > 0:
		return service.Spec.IPFamilies
	case Headless(service):
		return []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}
	case netutils.IsIPv6String(service.Spec.ClusterIP):
		return []corev1.IPFamily{corev1.IPv6Protocol}
	default:
		return []corev1.IPFamily{corev1.IPv4Protocol}
	}
}

// Labels returns the labels for a Service's EndpointSlice or Endpoints: the Service's labels, overridden by own and by the headless label.
func Labels(service *corev1.Service, own map[string]string) map[string]string {
	merged := rules.Merged(service.Labels, own)
	delete(merged, corev1.IsHeadlessService)
	if Headless(service) {
		merged[corev1.IsHeadlessService] = ""
	}
	return merged
}

// Hostname returns the name under which DNS lists the pod within the Service, or "".
func Hostname(service *corev1.Service, pod *slim.PodAddresses) string {
	if pod.Subdomain != service.Name {
		return ""
	}
	return pod.Hostname
}

// Ready reports whether the Service sends new traffic to the pod.
func Ready(service *corev1.Service, pod *slim.PodAddresses) bool {
	return service.Spec.PublishNotReadyAddresses || (pod.Ready && !pod.Deleting)
}

// NeedsNode reports whether the Service's slices leave out a pod whose node does not exist.
func NeedsNode(service *corev1.Service) bool { return !service.Spec.PublishNotReadyAddresses }

// TargetRef returns how an endpoint names its pod.
func TargetRef(pod *slim.PodAddresses) *corev1.ObjectReference {
	return &corev1.ObjectReference{Kind: string(object.Pod), Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
}

// Refers reports whether ref is TargetRef of pod. Older releases of stock also stored a resourceVersion, which does not count.
func Refers(ref *corev1.ObjectReference, pod *slim.PodAddresses) bool {
	return ref != nil && ref.Kind == string(object.Pod) && ref.Namespace == pod.Namespace && ref.Name == pod.Name && ref.UID == pod.UID
}

// SpecialAddressWarning says that pods are left out for their addresses, since the server would refuse the whole object.
func SpecialAddressWarning(pods []*slim.PodAddresses) plan.Event {
	ip := pods[0].IPs[slices.IndexFunc(pods[0].IPs, func(ip slim.IP) bool { return ip.Special })]
	return plan.Warning("UnusablePodAddress", "Leaving out %d pod(s) with a link-local, loopback or unspecified address, such as %s with %s",
		len(pods), pods[0].Name, ip.Text)
}

// Trigger gathers the time for the last-change-trigger-time annotation, from which proxies measure how long a change took to reach them.
type Trigger struct {
	earliest time.Time
}

// Note takes in a pod that the write adds, or whose readiness it changes.
func (t *Trigger) Note(pod *slim.PodAddresses) {
	t.earliest = plan.Earliest(t.earliest, pod.ReadyChanged.Time())
}

// FirstTrigger is the trigger for a Service's first EndpointSlices or Endpoints: the time of its creation.
func FirstTrigger(service *corev1.Service) Trigger {
	return Trigger{earliest: service.CreationTimestamp.Time}
}

// Annotate returns a copy of annotations with the trigger time, or without any if no pod's readiness caused the write.
func (t Trigger) Annotate(annotations map[string]string) map[string]string {
	annotations = rules.Merged(annotations)
	delete(annotations, corev1.EndpointsLastChangeTriggerTime)
	if !t.earliest.IsZero() {
		annotations[corev1.EndpointsLastChangeTriggerTime] = t.earliest.UTC().Format(time.RFC3339)
	}
	return annotations
}
