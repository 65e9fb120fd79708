package endpoints

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/dump"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

// capacity is how many addresses an Endpoints holds, counted over all subsets.
const capacity = 1000

// layout is the wanted subsets, before any is cut to the capacity.
type layout struct {
	members []member
	groups  []*group
	// ready and notReady count addresses. A pod counts in each subset that it is in.
	ready, notReady int
}

// group is one subset: the ports that exactly the same pods offer. A pod is in the group if its port set is among portSets.
type group struct {
	ports           []services.Port
	portSets        []*services.PortSet
	ready, notReady []*member
}

func layoutOf(members []member) layout {
	l := layout{members: members, groups: groupsOf(members)}
	for _, g := range l.groups {
		for i := range members {
			switch m := &members[i]; {
			case !slices.Contains(g.portSets, m.ports):
				// The pod belongs to other subsets.
			case m.ready:
				g.ready = append(g.ready, m)
			default:
				g.notReady = append(g.notReady, m)
			}
		}
		l.ready, l.notReady = l.ready+len(g.ready), l.notReady+len(g.notReady)
	}
	return l
}

func groupsOf(members []member) (groups []*group) {
	var ports []services.Port
	offeredBy, seen := map[services.Port][]*services.PortSet{}, map[*services.PortSet]bool{}
	for i := range members {
		set := members[i].ports
		if seen[set] {
			continue
		}
		seen[set] = true
		if len(set.Ports) == 0 {
			groups = append(groups, &group{portSets: []*services.PortSet{set}}) // A headless Service without ports.
		}
		for _, port := range set.Ports {
			if offeredBy[port] == nil {
				ports = append(ports, port)
			}
			offeredBy[port] = append(offeredBy[port], set)
		}
	}
	for _, port := range ports {
		at := slices.IndexFunc(groups, func(g *group) bool { return slices.Equal(g.portSets, offeredBy[port]) })
		if at < 0 {
			at, groups = len(groups), append(groups, &group{portSets: offeredBy[port]})
		}
		groups[at].ports = append(groups[at].ports, port)
	}
	return groups
}

func (l layout) overCapacity() bool { return l.ready+l.notReady > capacity }

// isStoredIn reports whether stored needs no write. Order is ignored. Over capacity, any choice among the wanted addresses
// will do, as long as ready ones are preferred.
func (l layout) isStoredIn(stored *endpoints) bool {
	unseen := map[string]*group{}
	for _, g := range l.groups {
		unseen[services.KeyOf(g.ports)] = g
	}
	ready, notReady := 0, 0
	for i := range stored.Subsets {
		s := &stored.Subsets[i]
		key := services.KeyOf(portsIn(s))
		if unseen[key] == nil || !l.allBelong(s, unseen[key]) {
			return false
		}
		delete(unseen, key)
		ready, notReady = ready+len(s.Addresses), notReady+len(s.NotReadyAddresses)
	}
	mark, marked := stored.Annotations[corev1.EndpointsOverCapacity]
	markedRight := marked == l.overCapacity() && (!marked || mark == truncated)
	return markedRight && ready == min(l.ready, capacity) && notReady == min(l.notReady, capacity-ready)
}

// allBelong reports whether each address of a stored subset is right for g, and is listed only once.
func (l layout) allBelong(stored *subset, g *group) bool {
	seen := make(map[*member]bool, len(stored.Addresses)+len(stored.NotReadyAddresses))
	for address, ready := range addressesIn(stored) {
		m := findMember(l.members, address)
		belongs := m != nil && m.ready == ready && m.matches(address) && slices.Contains(g.portSets, m.ports)
		if !belongs || seen[m] {
			return false
		}
		seen[m] = true
	}
	return true
}

func portsIn(stored *subset) (ports []services.Port) {
	for _, port := range stored.Ports {
		ports = append(ports, services.Port{Name: port.Name, Protocol: port.Protocol, AppProtocol: ptr.Deref(port.AppProtocol, ""), Number: port.Port})
	}
	return ports
}

// subsets returns what to store, in the one order that stock up to 1.34 does not rewrite.
func (l layout) subsets() (subsets []subset) {
	ready := ration{total: l.ready, allowed: min(l.ready, capacity)}
	notReady := ration{total: l.notReady, allowed: min(l.notReady, capacity-ready.allowed)}
	for _, g := range l.groups {
		s := subset{Addresses: ready.take(g.ready), NotReadyAddresses: notReady.take(g.notReady)}
		for _, port := range g.ports {
			s.Ports = append(s.Ports, corev1.EndpointPort{Name: port.Name, Port: port.Number, Protocol: port.Protocol, AppProtocol: port.AppProtocolOrNil()})
		}
		sortByDigest(s.Ports)
		if len(s.Addresses)+len(s.NotReadyAddresses) > 0 { // The server refuses a subset without addresses.
			subsets = append(subsets, s)
		}
	}
	sortByDigest(subsets)
	return subsets
}

// ration shares out the addresses that are allowed among subsets, in proportion to their sizes.
type ration struct {
	total, allowed, used int
}

func (r *ration) take(members []*member) (addresses []corev1.EndpointAddress) {
	if len(members) == 0 {
		return nil
	}
	share := min((len(members)*r.allowed+r.total-1)/r.total, r.allowed-r.used)
	r.used += share
	sorted := slices.SortedFunc(slices.Values(members), func(a, b *member) int { return cmp.Or(cmp.Compare(a.ip, b.ip), cmp.Compare(a.pod.UID, b.pod.UID)) })
	for _, m := range sorted[:share] {
		addresses = append(addresses, m.address())
	}
	return addresses
}

// sortByDigest sorts by the MD5 digest of each item's dump. The digest only gives an order, so MD5's weakness does not matter.
func sortByDigest[T subset | corev1.EndpointPort](items []T) {
	if len(items) < 2 {
		return
	}
	type digested struct {
		digest [md5.Size]byte
		item   T
	}
	all := make([]digested, len(items))
	for i, item := range items {
		all[i] = digested{md5.Sum([]byte(dump.ForHash(item))), item}
	}
	slices.SortFunc(all, func(a, b digested) int { return bytes.Compare(a.digest[:], b.digest[:]) })
	for i := range all {
		items[i] = all[i].item
	}
}
