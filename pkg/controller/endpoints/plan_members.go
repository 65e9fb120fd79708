package endpoints

import (
	"iter"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

// member is a pod that the Endpoints should list.
type member struct {
	pod          *slim.PodAddresses
	ports        *services.PortSet
	ip, hostname string
	ready        bool
}

// membersOf returns the members, sorted by name, and the pods that are left out only because their address is special.
func membersOf(service *corev1.Service, pods []*slim.PodAddresses) (members []member, special []*slim.PodAddresses) {
	resolver := services.NewResolver(service)
	needsNoPort := services.Headless(service) && len(service.Spec.Ports) == 0
	members = make([]member, 0, len(pods))
	for _, pod := range pods {
		ip, found := addressOf(service, pod)
		ports := resolver.Resolve(pod)
		leaving, portless := pod.Deleting && !service.Spec.PublishNotReadyAddresses, len(ports.Ports) == 0 && !needsNoPort
		switch {
		case !found, leaving, portless:
			// Unlike an EndpointSlice, an Endpoints has no way to show a terminating pod, or one without ports.
		case ip.Special:
			special = append(special, pod)
		default:
			members = append(members, member{pod: pod, ports: ports, ip: ip.Text, hostname: services.Hostname(service, pod), ready: services.Ready(service, pod)})
		}
	}
	return members, special
}

// addressOf returns the pod's address in the Service's first IP family. A very old headless Service has no family, and takes the pod's first address.
func addressOf(service *corev1.Service, pod *slim.PodAddresses) (slim.IP, bool) {
	if len(service.Spec.IPFamilies) == 0 && services.Headless(service) {
		return pod.IPs[0], true
	}
	return pod.IP(services.Families(service)[0])
}

// findMember returns the member that a stored address stands for, or nil.
func findMember(members []member, stored *corev1.EndpointAddress) *member {
	if stored.TargetRef == nil {
		return nil
	}
	at, found := sort.Find(len(members), func(i int) int { return strings.Compare(stored.TargetRef.Name, members[i].pod.Name) })
	if !found {
		return nil
	}
	return &members[at]
}

func (m *member) matches(stored *corev1.EndpointAddress) bool {
	return stored.IP == m.ip && stored.Hostname == m.hostname && ptr.Deref(stored.NodeName, "") == m.pod.Node && services.Refers(stored.TargetRef, m.pod)
}

func (m *member) address() corev1.EndpointAddress {
	address := corev1.EndpointAddress{IP: m.ip, Hostname: m.hostname, TargetRef: services.TargetRef(m.pod)}
	if m.pod.Node != "" { // The server refuses an empty name.
		address.NodeName = new(m.pod.Node)
	}
	return address
}

// addressesIn yields each address of a subset, and whether it is ready.
func addressesIn(stored *subset) iter.Seq2[*corev1.EndpointAddress, bool] {
	return func(yield func(*corev1.EndpointAddress, bool) bool) {
		for i := range stored.Addresses {
			if !yield(&stored.Addresses[i], true) {
				return
			}
		}
		for i := range stored.NotReadyAddresses {
			if !yield(&stored.NotReadyAddresses[i], false) {
				return
			}
		}
	}
}
