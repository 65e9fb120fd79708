// Package servicestest builds the Services and pods of planner tests.
package servicestest

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// Service returns the IPv4 Service web, whose port http goes to 8080.
func Service(options ...func(*corev1.Service)) *corev1.Service {
	return plantest.With(&corev1.Service{ObjectMeta: plantest.Meta("web"), Spec: corev1.ServiceSpec{
		Selector: plantest.Selector().MatchLabels, ClusterIP: "10.96.0.1", IPFamilies: []corev1.IPFamily{corev1.IPv4Protocol},
		Ports: []corev1.ServicePort{{Name: "http", Protocol: corev1.ProtocolTCP, Port: 80, TargetPort: intstr.FromInt32(8080)}},
	}}, options...)
}

// Targeting gives the Service one port for each targetPort, which is a number or a name.
func Targeting(targets ...string) func(*corev1.Service) {
	return func(service *corev1.Service) {
		service.Spec.Ports = nil
		for i, target := range targets {
			name := []string{"http", "admin", "debug"}[i]
			service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: name, Protocol: corev1.ProtocolTCP, TargetPort: intstr.Parse(target)})
		}
	}
}

// Headless takes the Service's cluster IP away.
func Headless(service *corev1.Service) { service.Spec.ClusterIP = corev1.ClusterIPNone }

// Publishing has the Service publish pods that are not ready.
func Publishing(service *corev1.Service) { service.Spec.PublishNotReadyAddresses = true }

// Pod returns a pod on the node "a" that has been ready for an hour. Pod 7 is named p0007, and has the address 10.0.0.7.
func Pod(n int, options ...plantest.PodOption) *slim.PodAddresses {
	pod := &corev1.Pod{ObjectMeta: plantest.Meta(fmt.Sprintf("p%04d", n)), Spec: corev1.PodSpec{NodeName: "a"}}
	At(fmt.Sprintf("10.0.%d.%d", n/256, n%256))(pod)
	plantest.ReadyFor(time.Hour)(pod)
	for _, option := range options {
		option(pod)
	}
	return slim.AddressesOf(pod)
}

// Pods returns the pods from first to last.
func Pods(first, last int, options ...plantest.PodOption) (pods []*slim.PodAddresses) {
	for n := first; n <= last; n++ {
		pods = append(pods, Pod(n, options...))
	}
	return pods
}

// At sets the pod's addresses.
func At(ips ...string) plantest.PodOption {
	return func(pod *corev1.Pod) {
		pod.Status.PodIPs = nil
		for _, ip := range ips {
			pod.Status.PodIPs = append(pod.Status.PodIPs, corev1.PodIP{IP: ip})
		}
	}
}

// Serving gives the pod a named port.
func Serving(name string, number int32) plantest.PodOption {
	return func(pod *corev1.Pod) {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Ports: []corev1.ContainerPort{{Name: name, ContainerPort: number}}})
	}
}
