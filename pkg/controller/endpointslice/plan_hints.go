package endpointslice

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

const (
	reasonHintsEnabled  = "TopologyAwareHintsEnabled"
	reasonHintsDisabled = "TopologyAwareHintsDisabled"
	// preferClose is the older name of PreferSameZone.
	preferClose = "PreferClose"
)

// hint says which zone and node should send their traffic to an endpoint. Either may be "".
type hint struct {
	zone, node string
}

// hintIn returns the first zone and node of stored hints. Stock 1.32 may store a zone with an empty name, which counts as no zone.
func hintIn(stored *discoveryv1.EndpointHints) (h hint) {
	if stored != nil && len(stored.ForZones) > 0 {
		h.zone = stored.ForZones[0].Name
	}
	if stored != nil && len(stored.ForNodes) > 0 {
		h.node = stored.ForNodes[0].Name
	}
	return h
}

func (h hint) matches(stored *discoveryv1.EndpointHints) bool {
	return h == hintIn(stored) && (stored == nil || max(len(stored.ForZones), len(stored.ForNodes)) <= 1)
}

func (h hint) toAPI() *discoveryv1.EndpointHints {
	if h == (hint{}) {
		return nil
	}
	hints := &discoveryv1.EndpointHints{}
	if h.zone != "" {
		hints.ForZones = []discoveryv1.ForZone{{Name: h.zone}}
	}
	if h.node != "" {
		hints.ForNodes = []discoveryv1.ForNode{{Name: h.node}}
	}
	return hints
}

// autoTopology reads the annotations exactly as stock and kube-proxy do, as all must agree. The older key wins whenever it is there.
func autoTopology(service *corev1.Service) bool {
	mode, set := service.Annotations[corev1.DeprecatedAnnotationTopologyAwareHints]
	if !set {
		mode = service.Annotations[corev1.AnnotationTopologyMode]
	}
	return mode == "Auto" || mode == "auto"
}

// distributionOf returns the Service's trafficDistribution, or "" if it has none that we know.
func distributionOf(service *corev1.Service) string {
	known := []string{preferClose, corev1.ServiceTrafficDistributionPreferSameZone, corev1.ServiceTrafficDistributionPreferSameNode}
	if value := service.Spec.TrafficDistribution; value != nil && slices.Contains(known, *value) {
		return *value
	}
	return ""
}

// assignHints sets the hint of each ready member. If topology mode Auto is just taking effect, it returns an event that says so.
func assignHints(p *plan.Plan, o observed, family corev1.IPFamily, members []member) (announce []plan.Event) {
	auto, distribution := autoTopology(o.service), distributionOf(o.service)
	if !auto && distribution == "" {
		return nil
	}
	var ready []*member
	for i := range members {
		if members[i].ready {
			ready = append(ready, &members[i])
		}
	}
	if !auto {
		for _, m := range ready {
			m.hint.zone = m.zone
			if distribution == corev1.ServiceTrafficDistributionPreferSameNode {
				m.hint.node = m.pod.Node
			}
		}
		return nil
	}
	zones, obstacle := zonesFor(o.nodes(), ready)
	if obstacle != "" {
		p.Notice(plan.Warning(reasonHintsDisabled, "%s, addressType: %s", obstacle, family))
		return nil
	}
	if !slices.ContainsFunc(ready, func(m *member) bool { return m.storedZoneHint() != "" }) {
		announce = append(announce, plan.Normal(reasonHintsEnabled, "Topology Aware Hints has been enabled, addressType: %s", family))
	}
	spread(zones, ready)
	return announce
}

func (m *member) storedZoneHint() string {
	if m.listing == nil {
		return ""
	}
	return hintIn(m.listing.Hints).zone
}
