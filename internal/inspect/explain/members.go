package explain

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

// Member is a pod that a Service selects.
type Member struct {
	Pod string `json:"pod"`
	// In is true if the Service should send new traffic to the pod, at Addresses.
	In        bool     `json:"in"`
	Addresses []string `json:"addresses,omitempty"`
	// Reasons say why the pod is out, or what is amiss with one that is in.
	Reasons []string `json:"reasons,omitempty"`
}

// The state of a pod under a Service begins with one of these.
const (
	in  = "in"
	out = "out"
)

func (m Member) state() string {
	side := out
	if m.In {
		side = in
	}
	return words.Joined(", ", append([]string{side}, m.Reasons...)...)
}

// membership puts into words what the rules of package services make of one Service's pods.
type membership struct {
	service  *corev1.Service
	resolver services.Resolver
	hasNode  func(name string) bool
}

func (ms membership) of(pod *slim.PodAddresses) Member {
	m := Member{Pod: pod.Name}
	switch {
	case pod.Terminal:
		m.Reasons = []string{"finished"}
		return m
	case !pod.Reachable():
		m.Reasons = []string{"no IP"}
		return m
	}
	addresses, addressReasons := ms.addressesOf(pod)
	served, portReasons := ms.portsOf(pod)
	nodeless := !ms.hasNode(pod.Node) && services.NeedsNode(ms.service)
	m.In = services.Ready(ms.service, pod) && len(addresses) > 0 && served && !nodeless
	if m.In {
		m.Addresses = addresses
	}
	switch {
	case pod.Deleting:
		m.Reasons = []string{podstate.Terminating}
	case !pod.Ready:
		m.Reasons = []string{podstate.NotReady}
	}
	if m.In && len(m.Reasons) > 0 {
		m.Reasons[0] += " but published"
	}
	m.Reasons = slices.Concat(m.Reasons, addressReasons, portReasons)
	if nodeless {
		m.Reasons = append(m.Reasons, "missing node")
	}
	return m
}

func (ms membership) addressesOf(pod *slim.PodAddresses) (usable, reasons []string) {
	for _, family := range services.Families(ms.service) {
		switch ip, found := pod.IP(family); {
		case !found:
			reasons = append(reasons, fmt.Sprintf("no %s address", family))
		case ip.Special:
			reasons = append(reasons, fmt.Sprintf("link-local, loopback or unspecified %s address", family))
		default:
			usable = append(usable, ip.Text)
		}
	}
	return usable, reasons
}

// portsOf reports whether the pod serves any of the Service's ports, or the Service has none.
func (ms membership) portsOf(pod *slim.PodAddresses) (served bool, reasons []string) {
	resolved := ms.resolver.Resolve(pod).Ports
	for _, port := range ms.service.Spec.Ports {
		if !slices.ContainsFunc(resolved, func(found services.Port) bool { return found.Name == port.Name }) {
			reasons = append(reasons, fmt.Sprintf("no %s port named %s", port.Protocol, port.TargetPort.StrVal))
		}
	}
	return len(resolved) > 0 || len(reasons) == 0, reasons
}
