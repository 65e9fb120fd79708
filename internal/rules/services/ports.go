package services

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// Port is one port of a Service, with the number that a pod serves it on.
type Port struct {
	Name     string
	Protocol corev1.Protocol
	// AppProtocol is "" if there is none. The server accepts no empty one.
	AppProtocol string
	Number      int32
}

// AppProtocolOrNil returns the field as the API has it.
func (p Port) AppProtocolOrNil() *string {
	if p.AppProtocol == "" {
		return nil
	}
	return &p.AppProtocol
}

// KeyOf returns the same string for the same ports in any order.
func KeyOf(ports []Port) string {
	words := make([]string, len(ports))
	for i, port := range ports {
		words[i] = fmt.Sprintf("%s:%d/%s/%s", port.Name, port.Number, port.Protocol, port.AppProtocol)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

// PortSet is the ports that some pods offer. A Resolver returns the same pointer for equal sets.
type PortSet struct {
	Ports []Port
	Key   string
}

// Resolver finds the ports of a Service on its pods. Pods of one template share the work.
type Resolver struct {
	service *corev1.Service
	byPod   map[slim.NamedPorts]*PortSet
	byKey   map[string]*PortSet
}

// NewResolver returns the resolver of a Service.
func NewResolver(service *corev1.Service) Resolver {
	return Resolver{service: service, byPod: map[slim.NamedPorts]*PortSet{}, byKey: map[string]*PortSet{}}
}

// Resolve returns the Service's ports on a pod. It leaves out a port whose named targetPort the pod lacks.
func (r Resolver) Resolve(pod *slim.PodAddresses) *PortSet {
	if set := r.byPod[pod.Ports]; set != nil {
		return set
	}
	var ports []Port
	for _, port := range r.service.Spec.Ports {
		number, found := port.TargetPort.IntVal, true
		if port.TargetPort.Type == intstr.String {
			number, found = pod.Ports.Number(port.TargetPort.StrVal, port.Protocol)
		}
		if found {
			ports = append(ports, Port{Name: port.Name, Protocol: port.Protocol, AppProtocol: ptr.Deref(port.AppProtocol, ""), Number: number})
		}
	}
	key := KeyOf(ports)
	if r.byKey[key] == nil {
		r.byKey[key] = &PortSet{Ports: ports, Key: key}
	}
	r.byPod[pod.Ports] = r.byKey[key]
	return r.byKey[key]
}
