package endpointslice

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

// member is a pod that the slices of one address type should list.
type member struct {
	pod                     *slim.PodAddresses
	ports                   *services.PortSet
	address, hostname, zone string
	ready                   bool
	hint                    hint

	// home is the slice that is to list the pod, and has its ports. listing is the pod's stored endpoint in that slice, or nil.
	home    *draft
	listing *discoveryv1.Endpoint
	// listedAtHome is true if the stored home lists the pod under the right ports. Only then may another slice drop the pod.
	listedAtHome bool
}

// leftOut are the pods with an address of the family that still get no endpoint.
type leftOut struct {
	special, nodeless []*slim.PodAddresses
}

// membersOf returns the members of one address type, sorted by name.
func membersOf(o observed, family corev1.IPFamily) (members []member, out leftOut) {
	resolver, nodes := services.NewResolver(o.service), map[string]*slim.NodeTopology{}
	members = make([]member, 0, len(o.pods))
	for _, pod := range o.pods {
		ip, found := pod.IP(family)
		if !found {
			continue
		}
		m := member{pod: pod, address: ip.Text, hostname: services.Hostname(o.service, pod), ready: services.Ready(o.service, pod)}
		node, known := nodes[pod.Node]
		if !known {
			node = o.node(pod.Node)
			nodes[pod.Node] = node
		}
		if node != nil {
			m.zone = node.Zone
		}
		switch {
		case ip.Special:
			out.special = append(out.special, pod)
		case node == nil && services.NeedsNode(o.service):
			out.nodeless = append(out.nodeless, pod)
		default:
			m.ports = resolver.Resolve(pod)
			members = append(members, m)
		}
	}
	return members, out
}

func (out leftOut) report(p *plan.Plan, service *corev1.Service) {
	if len(out.special) > 0 {
		p.Notice(services.SpecialAddressWarning(out.special))
	}
	if len(out.nodeless) > 0 {
		pod := out.nodeless[0]
		cause := fmt.Sprintf("skipping Pod %s for Service %s/%s: Node %s Not Found", pod.Name, service.Namespace, service.Name, pod.Node)
		p.Notice(plan.Warning(reasonFailed, "%s%s", failurePrefix(service), cause).As(plan.Blocking))
		p.Await(plan.Wait{What: "the nodes of some pods to exist", Pods: plan.FirstNames(out.nodeless)})
	}
}

type membersByName map[string]*member

func indexMembers(members []member) membersByName {
	named := make(membersByName, len(members))
	for i := range members {
		named[members[i].pod.Name] = &members[i]
	}
	return named
}

// find returns the member that a stored endpoint stands for, or nil. A new pod under an old name takes the old one's place.
func (named membersByName) find(stored *discoveryv1.Endpoint) *member {
	if stored.TargetRef == nil {
		return nil
	}
	return named[stored.TargetRef.Name]
}

// isListedBy reports whether a stored endpoint leads to this very pod.
func (m *member) isListedBy(stored *discoveryv1.Endpoint) bool {
	return len(stored.Addresses) == 1 && stored.Addresses[0] == m.address && services.Refers(stored.TargetRef, m.pod)
}

// matches reports whether a stored endpoint needs no write. Hints are ignored while the endpoint is not ready, as nobody reads them.
func (m *member) matches(stored *discoveryv1.Endpoint) bool {
	c := stored.Conditions
	samePlace := ptr.Deref(stored.Hostname, "") == m.hostname && ptr.Deref(stored.NodeName, "") == m.pod.Node && ptr.Deref(stored.Zone, "") == m.zone
	sameConditions := ptr.Equal(c.Ready, &m.ready) && ptr.Equal(c.Serving, &m.pod.Ready) && ptr.Equal(c.Terminating, &m.pod.Deleting)
	sameHints := !m.ready || m.hint.matches(stored.Hints)
	return m.isListedBy(stored) && samePlace && sameConditions && sameHints
}

func (m *member) endpoint() discoveryv1.Endpoint {
	return discoveryv1.Endpoint{
		Addresses: []string{m.address}, TargetRef: services.TargetRef(m.pod),
		Hostname: nilIfEmpty(m.hostname), NodeName: nilIfEmpty(m.pod.Node), Zone: nilIfEmpty(m.zone), Hints: m.hint.toAPI(),
		Conditions: discoveryv1.EndpointConditions{Ready: new(m.ready), Serving: new(m.pod.Ready), Terminating: new(m.pod.Deleting)},
	}
}

func nilIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
