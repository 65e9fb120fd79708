package slim

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	netutils "k8s.io/utils/net"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/podwire"
)

// PodAddresses is how a pod can be reached.
type PodAddresses struct {
	Identity
	Labels Labels
	// Node is where the pod is bound, and never a node that its affinity pins it to.
	Node                string
	Hostname, Subdomain string
	IPs                 []IP
	Ports               NamedPorts

	// ReadyChanged is the last transition of the Ready condition, in either direction.
	ReadyChanged              Time
	Ready, Deleting, Terminal bool
}

// IP is one address of a pod.
type IP struct {
	// Text is the canonical form.
	Text   string
	Family corev1.IPFamily
	// Special is true of a link-local, loopback or unspecified address, which the server accepts for no endpoint.
	Special bool
}

// NamedPorts are the container ports that have a name. Equal sets compare with ==.
type NamedPorts struct {
	numbers Labels
}

// Number returns the port of that name and protocol.
func (p NamedPorts) Number(name string, protocol corev1.Protocol) (int32, bool) {
	text, found := p.numbers.Lookup(portKey(name, protocol))
	return int32Or(text, 0), found
}

func portKey(name string, protocol corev1.Protocol) string {
	return name + "/" + string(cmp.Or(protocol, corev1.ProtocolTCP))
}

// AddressesSelection is what a PodAddresses is made from.
func AddressesSelection() podwire.Selection {
	return podwire.Selection{Name: "PodAddresses", Fields: func() podwire.Fields {
		return podwire.Fields{
			2: { // spec
				2:  {6: nil},          // containers: ports
				10: nil,               // nodeName
				16: nil,               // hostname
				17: nil,               // subdomain
				20: {6: nil, 24: nil}, // initContainers: ports, restartPolicy
			},
			3: { // status
				1:  nil,                      // phase
				2:  {1: nil, 2: nil, 4: nil}, // conditions: type, status, lastTransitionTime
				12: nil,                      // podIPs
			},
		}
	}}
}

// AddressesOf returns the record of a pod.
func AddressesOf(pod object.API) *PodAddresses {
	return podwire.Read(pod, AddressesSelection(), newPodAddresses)
}

func newPodAddresses(pod *corev1.Pod) *PodAddresses {
	p := &PodAddresses{
		Identity: identityOf(pod), Labels: NewLabels(pod.Labels), Node: intern(pod.Spec.NodeName),
		Hostname: pod.Spec.Hostname, Subdomain: intern(pod.Spec.Subdomain), Ports: namedPortsOf(&pod.Spec),
		Deleting: pod.DeletionTimestamp != nil, Terminal: pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed,
	}
	p.Ready, p.ReadyChanged = readinessOf(pod)
	for _, podIP := range pod.Status.PodIPs {
		// Older servers accept leading zeros, which Go's own parser does not.
		parsed := netutils.ParseIPSloppy(podIP.IP)
		if parsed == nil {
			continue
		}
		ip := IP{Text: parsed.String(), Family: corev1.IPv4Protocol}
		if parsed.To4() == nil {
			ip.Family = corev1.IPv6Protocol
		}
		ip.Special = parsed.IsUnspecified() || parsed.IsLoopback() || parsed.IsLinkLocalUnicast() || parsed.IsLinkLocalMulticast()
		p.IPs = append(p.IPs, ip)
	}
	return p
}

// namedPortsOf takes the first port of each name and protocol, from the containers and then from the sidecars.
func namedPortsOf(spec *corev1.PodSpec) NamedPorts {
	numbers := map[string]string{}
	add := func(container *corev1.Container) {
		for _, port := range container.Ports {
			if key := portKey(port.Name, port.Protocol); port.Name != "" && numbers[key] == "" {
				numbers[key] = strconv.Itoa(int(port.ContainerPort))
			}
		}
	}
	for i := range spec.Containers {
		add(&spec.Containers[i])
	}
	for i := range spec.InitContainers {
		if container := &spec.InitContainers[i]; isSidecar(container) {
			add(container)
		}
	}
	return NamedPorts{numbers: NewLabels(numbers)}
}

// Reachable reports whether a Service that selects the pod counts it at all.
func (p *PodAddresses) Reachable() bool { return !p.Terminal && len(p.IPs) > 0 }

// IP returns the pod's address of a family.
func (p *PodAddresses) IP(family corev1.IPFamily) (IP, bool) {
	for _, ip := range p.IPs {
		if ip.Family == family {
			return ip, true
		}
	}
	return IP{}, false
}

// Kind implements object.Record.
func (*PodAddresses) Kind() object.Kind { return object.Pod }

// Meta implements object.Record. A Service does not care who owns a pod.
func (p *PodAddresses) Meta() object.Meta { return object.Meta{Labels: p.Labels, Deleting: p.Deleting} }

// Same reports whether the two states give the same endpoints. A pod's hostname and subdomain never change.
func (p *PodAddresses) Same(other *PodAddresses) bool {
	return p.Labels == other.Labels && p.Node == other.Node && p.Ports == other.Ports && slices.Equal(p.IPs, other.IPs) &&
		p.Ready == other.Ready && p.Deleting == other.Deleting && p.Terminal == other.Terminal
}
