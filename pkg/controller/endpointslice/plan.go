package endpointslice

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

// observed is all that the planner knows.
type observed struct {
	service *corev1.Service
	// pods are the reachable pods that the Service selects, sorted by name.
	pods []*slim.PodAddresses
	// slices are labelled as this controller's and as the Service's, and sorted by name.
	slices []*discoveryv1.EndpointSlice
	// node returns nil if there is no such node. nodes is called only under topology mode Auto.
	node  func(name string) *slim.NodeTopology
	nodes func() []*slim.NodeTopology

	maxPerSlice int
	wasAuto     bool
}

// memory is what one pass leaves for the next, and for the metrics.
type memory struct {
	auto bool
	// endpoints is how many are wanted, slices how many there will be, and fewestSlices how many perfect packing would need.
	endpoints, slices, fewestSlices int
	// added and removed count endpoints by the name of the slice, with "" for new slices.
	added, removed map[string]int
}

func decide(o observed) (plan.Plan, memory) {
	var p plan.Plan
	next := memory{auto: autoTopology(o.service), added: map[string]int{}, removed: map[string]int{}}
	families := services.Families(o.service)
	for _, family := range families {
		planFamily(&p, &next, o, family)
	}
	for _, slice := range o.slices {
		if slice.DeletionTimestamp == nil && !slices.Contains(families, corev1.IPFamily(slice.AddressType)) {
			p.Add(deleteSlice(o.service, slice).Because(rules.Unused, "the Service has no addresses of this type"))
		}
	}
	if o.wasAuto && !next.auto {
		p.Notice(plan.Warning(reasonHintsDisabled, "Topology Aware Hints has been disabled"))
	}
	return p, next
}

// planFamily plans the slices of one address type.
func planFamily(p *plan.Plan, next *memory, o observed, family corev1.IPFamily) {
	var owned, unowned []*discoveryv1.EndpointSlice
	for _, slice := range o.slices {
		switch {
		case slice.DeletionTimestamp != nil || corev1.IPFamily(slice.AddressType) != family:
			// The slice has another address type, or counts as gone though a finalizer keeps it.
		case object.OwnerOf(slice).UID == o.service.UID:
			owned = append(owned, slice)
		default:
			unowned = append(unowned, slice)
		}
	}
	members, leftOut := membersOf(o, family)
	leftOut.report(p, o.service)
	named := indexMembers(members)
	drafts := draftsOf(owned, named)
	hintEvents := assignHints(p, o, family, members)
	drafts = pack(drafts, members, wantedLabels(o.service), o.maxPerSlice)

	writer := sliceWriter{service: o.service, family: family, first: len(o.slices) == 0}
	writes := writer.writesFor(drafts, next)
	if len(writes) > 0 {
		writes[0] = writes[0].Announce(hintEvents...)
	}
	p.Add(writes...)
	for _, slice := range unowned {
		if len(owned) > 0 && isSuperseded(slice, named) {
			p.Add(deleteSlice(o.service, slice).Because(rules.Replaced, "it is not this Service's, whose own slices now list its endpoints"))
		}
	}
	next.endpoints += len(members)
	next.fewestSlices += fewestSlices(members, o.maxPerSlice)
}

// isSuperseded reports whether deleting a slice that the Service does not own would unlist no pod.
func isSuperseded(slice *discoveryv1.EndpointSlice, members membersByName) bool {
	return !slices.ContainsFunc(slice.Endpoints, func(stored discoveryv1.Endpoint) bool {
		m := members.find(&stored)
		return m != nil && !m.listedAtHome
	})
}

func fewestSlices(members []member, maxPerSlice int) (count int) {
	sizes := map[*services.PortSet]int{}
	for i := range members {
		sizes[members[i].ports]++
	}
	for _, size := range sizes {
		count += (size + maxPerSlice - 1) / maxPerSlice
	}
	return max(count, 1)
}

func wantedLabels(service *corev1.Service) map[string]string {
	return services.Labels(service, map[string]string{discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: object.SliceController})
}
