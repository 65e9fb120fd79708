package endpointslice

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// overload is how many times its fair share of traffic an endpoint may get under topology mode Auto.
const overload = 1.2

// zone is a zone that has worker nodes, with the endpoints that take its traffic.
type zone struct {
	name string
	// minimum is how many endpoints the zone needs, and ideal how many would be its fair share.
	minimum int
	ideal   float64
	// kept are the endpoints whose stored hint names the zone, and fresh those that get their hint in this pass.
	kept, fresh []*member
}

func (z *zone) size() int        { return len(z.kept) + len(z.fresh) }
func (z *zone) surplus() float64 { return float64(z.size()) - z.ideal }

// zonesFor returns the zones, sorted by name. If there can be no hints, obstacle says why, in stock's words.
func zonesFor(nodes []*slim.NodeTopology, ready []*member) (zones []*zone, obstacle string) {
	const unknownNodes = "Insufficient Node information: allocatable CPU or zone not specified on one or more nodes"
	cpu, total := map[string]float64{}, 0.0
	for _, node := range nodes {
		if !node.Worker {
			continue
		}
		if node.Zone == "" || node.MilliCPU <= 0 {
			return nil, unknownNodes
		}
		cpu[node.Zone] += float64(node.MilliCPU)
		total += float64(node.MilliCPU)
	}
	needed := 0
	for _, name := range slices.Sorted(maps.Keys(cpu)) {
		// The floating-point steps are the same as stock's, so that stock keeps our hints if it takes over again.
		fair := float64(len(ready)) * (cpu[name] / total)
		z := &zone{name: name, minimum: int(math.Ceil(fair * (1 / overload)))}
		z.ideal = max(fair, float64(z.minimum))
		zones, needed = append(zones, z), needed+z.minimum
	}
	counts := fmt.Sprintf("(%d endpoints, %d zones)", len(ready), len(zones))
	switch {
	case len(zones) < 2:
		return nil, unknownNodes
	case len(ready) < len(zones):
		return nil, "Insufficient number of endpoints " + counts
	case needed > len(ready):
		return nil, "Unable to allocate minimum required endpoints to each zone without exceeding overload threshold " + counts
	case slices.ContainsFunc(ready, func(m *member) bool { return m.zone == "" && cpu[m.storedZoneHint()] == 0 }):
		return nil, "One or more endpoints do not have a zone specified"
	}
	return zones, ""
}

// spread gives each endpoint a zone, so that every zone has its minimum. A stored hint changes only if a minimum requires it.
func spread(zones []*zone, ready []*member) {
	named := map[string]*zone{}
	for _, z := range zones {
		named[z.name] = z
	}
	var outside []*member
	for _, m := range ready {
		if z := named[m.storedZoneHint()]; z != nil {
			z.kept = append(z.kept, m)
		} else if z := named[m.zone]; z != nil {
			z.fresh = append(z.fresh, m)
		} else {
			outside = append(outside, m)
		}
	}
	for _, m := range outside {
		neediest := slices.MinFunc(zones, bySurplus)
		neediest.fresh = append(neediest.fresh, m)
	}
	for giver, taker := nextMove(zones); giver != nil; giver, taker = nextMove(zones) {
		taker.kept = append(taker.kept, giver.give(taker.name))
	}
	for _, z := range zones {
		for _, m := range slices.Concat(z.kept, z.fresh) {
			m.hint.zone = z.name
		}
	}
}

// nextMove returns nil if no endpoint should change its zone. Ties go to the first zone by name.
func nextMove(zones []*zone) (giver, taker *zone) {
	where := func(keep func(*zone) bool) []*zone {
		return slices.DeleteFunc(slices.Clone(zones), func(z *zone) bool { return !keep(z) })
	}
	if short := where(func(z *zone) bool { return z.size() < z.minimum }); len(short) > 0 {
		// The minimums add up to no more than the endpoints, so some zone has one to spare.
		return slices.MaxFunc(where(func(z *zone) bool { return z.size() > z.minimum }), bySurplus), slices.MinFunc(short, bySurplus)
	}
	givers := where(func(z *zone) bool { return len(z.fresh) > 0 && z.size() > z.minimum })
	if len(givers) == 0 {
		return nil, nil
	}
	// Traffic that crosses zones has a price, so a small imbalance stays.
	giver, taker = slices.MaxFunc(givers, bySurplus), slices.MinFunc(zones, bySurplus)
	over, under := giver.surplus(), -taker.surplus()
	if min(over, under) < 0.5 || max(over, under) < 1 {
		return nil, nil
	}
	return giver, taker
}

func bySurplus(a, b *zone) int { return cmp.Compare(a.surplus(), b.surplus()) }

// give takes one endpoint out of z: a fresh one, whose slice is written anyway, or else one that runs in the zone taker, or else the last.
func (z *zone) give(taker string) *member {
	from, at := &z.fresh, len(z.fresh)-1
	if at < 0 {
		from, at = &z.kept, len(z.kept)-1
		if native := slices.IndexFunc(z.kept, func(m *member) bool { return m.zone == taker }); native >= 0 {
			at = native
		}
	}
	given := (*from)[at]
	*from = slices.Delete(*from, at, at+1)
	return given
}
