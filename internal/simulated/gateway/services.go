package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/klog/v2"
)

var errUnknownHost = errors.New("no Service or pod has that name or address")

// intoCluster connects to a Service or a pod. namespace is that of short names.
func (r *Routes) intoCluster(ctx context.Context, namespace, host string, port int) (net.Conn, error) {
	if _, err := netip.ParseAddr(host); err == nil {
		return r.toAddress(ctx, host, port)
	}
	// A name is [POD.]SERVICE[.NAMESPACE[.svc[.cluster.local]]]. Of two parts, the second may be a namespace or a Service.
	type reading struct{ hostname, service, namespace string }
	var readings []reading
	switch parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(host, ".cluster.local"), ".svc"), "."); len(parts) {
	case 1:
		readings = []reading{{"", parts[0], namespace}}
	case 2:
		readings = []reading{{"", parts[0], parts[1]}, {parts[0], parts[1], namespace}}
	case 3:
		readings = []reading{{parts[0], parts[1], parts[2]}}
	}
	for _, each := range readings {
		if service, err := r.Core.Services(each.namespace).Get(ctx, each.service, metav1.GetOptions{}); err == nil {
			return r.toService(ctx, service, each.hostname, port)
		}
	}
	return nil, errUnknownHost
}

func (r *Routes) toAddress(ctx context.Context, ip string, port int) (net.Conn, error) {
	services, err := r.Core.Services(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.clusterIP", ip).String()})
	if err != nil {
		return nil, err
	} else if len(services.Items) > 0 {
		return r.toService(ctx, &services.Items[0], "", port)
	}
	pods, err := r.Core.Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("status.podIP", ip).String()})
	if err != nil || len(pods.Items) == 0 {
		return nil, cmp.Or(err, errUnknownHost)
	}
	for _, pod := range pods.Items {
		if r.Processes.Runs(pod.UID) {
			return r.Processes.Dial(pod.UID, port)
		}
	}
	return nil, fmt.Errorf(`no process runs in the pod %s, which is simulated. Give it the fate "run"`, klog.KObj(&pods.Items[0]))
}

// toService connects to one of a Service's pods, or to the one with a hostname.
func (r *Routes) toService(ctx context.Context, service *corev1.Service, hostname string, port int) (net.Conn, error) {
	name := klog.KObj(service)
	if len(service.Spec.Selector) == 0 {
		return nil, fmt.Errorf("the Service %s selects no pods, and endpoints of other kinds are not dialed. The API server is at $KUBERNETES_SERVICE_HOST", name)
	}
	target := intstr.FromInt(port)
	if hostname == "" && service.Spec.ClusterIP != corev1.ClusterIPNone {
		i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return int(p.Port) == port && p.Protocol == corev1.ProtocolTCP })
		if i < 0 {
			return nil, fmt.Errorf("the Service %s has no port %d", name, port)
		}
		target = service.Spec.Ports[i].TargetPort
	}
	selected, err := r.Core.Pods(service.Namespace).List(ctx, metav1.ListOptions{LabelSelector: labels.FormatLabels(service.Spec.Selector)})
	if err != nil {
		return nil, err
	}
	pods := slices.DeleteFunc(selected.Items, func(pod corev1.Pod) bool {
		return !r.Processes.Runs(pod.UID) || (hostname != "" && pod.Spec.Hostname != hostname)
	})
	if len(pods) == 0 {
		return nil, fmt.Errorf(`no process runs behind the Service %s. Give its pods the fate "run", or serve a webhook beside the suite, with --webhooks`, name)
	}
	if pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !service.Spec.PublishNotReadyAddresses && !isServing(pod) }); len(pods) == 0 {
		return nil, fmt.Errorf("no pod of the Service %s is ready", name)
	}
	pod := pods[r.turn.Add(1)%uint32(len(pods))]
	number, err := PortNumber(target, slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)...)
	if err != nil {
		return nil, err
	}
	return r.Processes.Dial(pod.UID, number)
}

func isServing(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}

// PortNumber returns a port's number. One that has a name is looked for in the containers.
func PortNumber(port intstr.IntOrString, containers ...corev1.Container) (int, error) {
	if port.Type == intstr.Int {
		return port.IntValue(), nil
	}
	for _, container := range containers {
		for _, declared := range container.Ports {
			if declared.Name == port.StrVal {
				return int(declared.ContainerPort), nil
			}
		}
	}
	return 0, fmt.Errorf("the pod has no port named %s", port.StrVal)
}
