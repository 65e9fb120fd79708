package endpointslice

import (
	"cmp"
	"maps"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

// draft is a slice as it should be after this pass.
//
// Any of a plan's writes may fail or come late, and yet no pod may ever be unlisted. So a slice changes its ports in place and
// keeps its pods, and a pod that must move is added to its new slice in one pass and dropped from the old one in a later pass.
type draft struct {
	// stored is nil for a slice that is to be created.
	stored  *discoveryv1.EndpointSlice
	ports   *services.PortSet
	entries []entry
	// rewrite is set if the slice is to be created or updated, and remove if it is to be deleted instead.
	rewrite, remove bool
}

// entry is a member in a draft. was is its endpoint in the stored slice, or nil if the draft adds it.
type entry struct {
	*member
	was *discoveryv1.Endpoint
}

// draftsOf returns a draft of each stored slice. A member that is listed already gets its home among those slices, if their ports allow.
func draftsOf(stored []*discoveryv1.EndpointSlice, members membersByName) []*draft {
	drafts := make([]*draft, len(stored))
	for i, slice := range stored {
		d := &draft{stored: slice, ports: portsOf(slice), entries: make([]entry, 0, len(slice.Endpoints))}
		for j := range slice.Endpoints {
			if m := members.find(&slice.Endpoints[j]); m != nil {
				d.entries = append(d.entries, entry{member: m, was: &slice.Endpoints[j]})
			}
		}
		d.becomeHome(true)
		drafts[i] = d
	}
	for _, d := range drafts {
		if ports := d.betterPorts(); ports != nil {
			d.ports, d.rewrite = ports, true
			d.becomeHome(false)
		}
		// Once its home lists a pod, every other endpoint for that pod is dropped.
		d.entries = slices.DeleteFunc(d.entries, func(e entry) bool { return e.listedAtHome && e.listing != e.was })
	}
	return drafts
}

func portsOf(slice *discoveryv1.EndpointSlice) *services.PortSet {
	set := &services.PortSet{}
	for _, port := range slice.Ports {
		set.Ports = append(set.Ports, services.Port{
			Name: ptr.Deref(port.Name, ""), Protocol: ptr.Deref(port.Protocol, ""), AppProtocol: ptr.Deref(port.AppProtocol, ""), Number: ptr.Deref(port.Port, 0),
		})
	}
	set.Key = services.KeyOf(set.Ports)
	return set
}

// becomeHome makes d the home of the members that it lists, if they have its ports and no home yet.
func (d *draft) becomeHome(portsAreStored bool) {
	for _, e := range d.entries {
		if e.home == nil && e.ports.Key == d.ports.Key {
			e.home, e.listing = d, e.was
			e.listedAtHome = portsAreStored && e.isListedBy(e.was)
		}
	}
}

// betterPorts returns the ports that most of d's homeless members have, or nil if d is home to a pod with its present ports.
func (d *draft) betterPorts() (best *services.PortSet) {
	if slices.ContainsFunc(d.entries, func(e entry) bool { return e.home == d }) {
		return nil
	}
	votes := map[*services.PortSet]int{}
	for _, e := range d.entries {
		if e.home != nil {
			continue
		}
		votes[e.ports]++
		if votes[e.ports] > votes[best] {
			best = e.ports
		}
	}
	return best
}

func (d *draft) outdated(labels map[string]string) bool {
	return len(d.entries) != len(d.stored.Endpoints) || !maps.Equal(d.stored.Labels, labels) ||
		slices.ContainsFunc(d.entries, func(e entry) bool { return !e.matches(e.was) })
}

// pack finds a place for every homeless member, with as few writes as it can, and says what becomes of empty slices.
func pack(drafts []*draft, members []member, labels map[string]string, maxPerSlice int) []*draft {
	for _, d := range drafts {
		d.rewrite = d.rewrite || d.outdated(labels)
	}
	homeless, wanted := map[string][]*member{}, map[string]bool{}
	for i := range members {
		m := &members[i]
		wanted[m.ports.Key] = true
		if m.home == nil {
			homeless[m.ports.Key] = append(homeless[m.ports.Key], m)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(homeless)) {
		drafts = place(drafts, homeless[key], maxPerSlice)
	}
	if len(members) == 0 {
		return keepPlaceholder(drafts)
	}
	for _, d := range drafts {
		// A slice that was empty already is kept if some pod has its ports: it costs no write, and may take the next pod.
		d.remove = len(d.entries) == 0 && (len(d.stored.Endpoints) > 0 || !wanted[d.ports.Key])
	}
	return drafts
}

// place adds members with the same ports: first to the slices that are rewritten anyway, then as whole
// slices, and the rest to the fullest slice that can take all of it. Slices are never merged or rebalanced.
func place(drafts []*draft, members []*member, maxPerSlice int) []*draft {
	ports := members[0].ports
	fitting := slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool { return d.ports.Key != ports.Key })
	slices.SortStableFunc(fitting, func(a, b *draft) int { return cmp.Compare(len(b.entries), len(a.entries)) })
	for _, d := range fitting {
		if d.rewrite {
			members = d.fill(members, maxPerSlice)
		}
	}
	for len(members) > 0 {
		takesAll := func(d *draft) bool { return len(d.entries)+len(members) <= maxPerSlice }
		var chosen *draft
		if at := slices.IndexFunc(fitting, takesAll); at >= 0 {
			chosen = fitting[at]
		} else if at := slices.IndexFunc(drafts, func(d *draft) bool { return len(d.entries) == 0 }); at >= 0 {
			chosen = drafts[at] // An update of an empty slice saves a create and a delete.
		} else {
			chosen = &draft{}
			drafts = append(drafts, chosen)
		}
		chosen.ports, chosen.rewrite = ports, true
		members = chosen.fill(members, maxPerSlice)
	}
	return drafts
}

// fill adds members until the slice is full, and returns the rest.
func (d *draft) fill(members []*member, maxPerSlice int) []*member {
	for len(members) > 0 && len(d.entries) < maxPerSlice {
		members[0].home = d
		d.entries, members = append(d.entries, entry{member: members[0]}), members[1:]
	}
	return members
}

// keepPlaceholder leaves one slice without endpoints or ports, which tells a Service with no pods from one that nobody has looked at.
func keepPlaceholder(drafts []*draft) []*draft {
	if len(drafts) == 0 {
		return []*draft{{ports: &services.PortSet{}, rewrite: true}}
	}
	kept := max(0, slices.IndexFunc(drafts, func(d *draft) bool { return len(d.stored.Endpoints)+len(d.stored.Ports) == 0 }))
	for i, d := range drafts {
		d.remove = i != kept
	}
	placeholder := drafts[kept]
	placeholder.ports, placeholder.rewrite = &services.PortSet{}, placeholder.rewrite || len(placeholder.stored.Ports) > 0
	return drafts
}
