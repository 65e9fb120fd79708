package rollout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/intervals"
)

// Ordinals describes the ordinals of a StatefulSet.
type Ordinals struct {
	// The wanted ordinals run from Start up to, but not including, End.
	Start, End int
	// InOrder is true if no pod is created above one that is unavailable.
	InOrder bool
}

func (o *Ordinals) wanted() intervals.Set {
	return intervals.Below(o.End).Minus(intervals.Below(o.Start))
}

// assignment lists the ordinals that have been given a revision other than the base. A revision may have migrated an ordinal's data,
// so a pod that is lost must return on the revision that it had. The lists are written as a Job's completedIndexes are.
type assignment struct {
	Updated string `json:"updated,omitempty"`
	// Superseded has the ordinals of earlier rollouts that did not finish, by the name of their revision.
	Superseded map[string]string `json:"superseded,omitempty"`
}

func (g assignment) superseded() []string { return slices.Sorted(maps.Keys(g.Superseded)) }

// with returns the assignment with these ordinals superseded on the named revision. An empty list or map is left out,
// so that a record equals what is read back from its JSON.
func (g assignment) with(name string, ordinals intervals.Set) assignment {
	lists := map[string]string{}
	maps.Copy(lists, g.Superseded)
	if lists[name] = ordinals.String(); ordinals.Len() == 0 {
		delete(lists, name)
	}
	if g.Superseded = lists; len(lists) == 0 {
		g.Superseded = nil
	}
	return g
}

func (g assignment) without(name string) assignment { return g.with(name, intervals.Set{}) }

func ordinalsOf(pods []Pod, test func(Pod) bool) intervals.Set {
	var ordinals []int
	for _, pod := range pods {
		if test(pod) {
			ordinals = append(ordinals, pod.Ordinal)
		}
	}
	return intervals.Of(ordinals...)
}

func anyPod(Pod) bool { return true }

func (m *machine) oldOrdinals(test func(Pod) bool) (ordinals intervals.Set) {
	for _, old := range m.Old {
		ordinals = ordinals.Union(ordinalsOf(old.Pods, test))
	}
	return ordinals
}

// firmOrdinals returns the ordinals that have run the current revision, or may have. An ordinal that was chosen but still has its old pod is left out.
func (m *machine) firmOrdinals(r record) intervals.Set {
	return intervals.Parse(r.Ordinals.Updated).Minus(m.oldOrdinals(anyPod)).Union(ordinalsOf(m.Current.Pods, anyPod))
}

// inheritedOrdinals returns what a new rollout takes over from the one before. An existing pod's revision overrides the lists.
func (m *machine) inheritedOrdinals(last *record) assignment {
	if m.Ordinals == nil {
		return assignment{}
	}
	lists := map[string]string{}
	switch {
	case last == nil:
		for _, old := range m.Old {
			lists[old.Name] = ""
		}
	case m.base != nil && m.base.is(last.Base):
		for name, list := range last.Ordinals.Superseded {
			lists[name] = intervals.Parse(list).Minus(intervals.Parse(last.Ordinals.Updated)).String()
		}
		if list, undoesLast := last.Ordinals.Superseded[m.Current.Name]; undoesLast {
			lists[m.Current.Name] = list
		} else if last.Phase != aborted {
			lists[last.Revision] = last.Ordinals.Updated
		}
	}
	occupied := m.oldOrdinals(anyPod).Union(ordinalsOf(m.Current.Pods, anyPod))
	var inherited assignment
	for name, list := range lists {
		ordinals := intervals.Parse(list).Minus(occupied).Union(ordinalsOf(cmp.Or(m.old(name), &Revision{}).Pods, anyPod))
		switch {
		case m.Current.is(name):
			inherited.Updated = ordinals.String()
		case m.base == nil || !m.base.is(name):
			inherited = inherited.with(name, ordinals)
		}
	}
	return inherited
}

// regained counts the ordinals that the current revision had before it was superseded. An undo gives them back to it.
func (m *machine) regained(last *record) int64 {
	if last == nil || m.Ordinals == nil {
		return 0
	}
	return int64(intervals.Parse(last.Ordinals.Superseded[m.Current.Name]).Intersect(m.Ordinals.wanted()).Len())
}

// scaledAway counts the ordinals that were given the revision, and are not wanted at present. A scale-up brings them back updated.
func (m *machine) scaledAway(r record) int64 {
	if m.Ordinals == nil {
		return 0
	}
	return int64(m.firmOrdinals(r).Minus(m.Ordinals.wanted()).Len())
}

// sizeForOrdinals is the size of a StatefulSet's step. Updated ordinals that were scaled away during the step still count toward it,
// or else scaling down and up again would update every pod. A timed wait still gets one pod to watch.
func (m *machine) sizeForOrdinals(r record) int64 {
	planned, least := m.plannedSize(r.Position.Step), m.updated(r)
	if !m.schedule[r.Position.Step-1].manual {
		least = max(least, 1)
	}
	return max(planned-max(0, m.scaledAway(r)-r.Position.Away), min(planned, least))
}

// keepableOrdinals bounds Position.Kept, so that no further ordinal is updated in place of a kept one that was scaled away.
func (m *machine) keepableOrdinals(r record) int64 {
	if r.Phase == failed {
		return m.updated(r)
	}
	return m.updated(r) + int64(m.abandonedOrdinals(r).Intersect(m.Ordinals.wanted()).Len())
}

// withOrdinals chooses the ordinals that make up the step. A choice is stored before its pod is replaced.
func (m *machine) withOrdinals(r record) record {
	mayChoose := r.underWay() || r.Phase == failed
	if m.Ordinals == nil || !mayChoose {
		return r
	}
	updated, wanted := m.firmOrdinals(r), m.Ordinals.wanted()
	size, _ := m.size(r)
	free := wanted.Minus(intervals.Below(m.Ordinals.Start + int(m.Partitioned))).Minus(updated)
	lacking := func() int { return int(size) - updated.Intersect(wanted).Len() }
	take := func(chosen intervals.Set) { updated, free = updated.Union(chosen), free.Minus(chosen) }

	leaving := intervals.Parse(r.Ordinals.Updated).Intersect(m.oldOrdinals(Pod.Deleting))
	take(free.Intersect(leaving).Highest(lacking()))
	take(free.Intersect(m.brokenOrdinals(r)).Lowest(lacking()))
	take(free.Intersect(m.abandonedOrdinals(r)).Highest(lacking()))
	if m.scaledAway(r) > r.Position.Away {
		take(free.Lowest(lacking())) // The next scale-down would take the highest again.
	}
	take(free.Highest(lacking()))
	r.Ordinals.Updated = updated.String()
	return r
}

// brokenOrdinals are updated first: the new revision may mend them, and under OrderedReady no pod above them would come back.
// A lone broken pod of the base is not among them: its disk or its node may be at fault, and would fail a good revision.
func (m *machine) brokenOrdinals(r record) (broken intervals.Set) {
	for _, old := range m.Old {
		_, isSuperseded := r.Ordinals.Superseded[old.Name]
		isDownBaseInOrder := old.is(r.Base) && r.Position.Skip == skipBaseDown && m.Ordinals.InOrder
		if isSuperseded || isDownBaseInOrder {
			broken = broken.Union(ordinalsOf(old.Pods, func(pod Pod) bool { return m.activeOnReadyNode(pod) && !pod.Ready }))
		}
	}
	return broken
}

// abandonedOrdinals have a pod of a revision that was aborted or undone. Any that is not chosen goes back to the base.
func (m *machine) abandonedOrdinals(r record) (abandoned intervals.Set) {
	for _, old := range m.Old {
		if _, isSuperseded := r.Ordinals.Superseded[old.Name]; !isSuperseded && !old.is(r.Base) {
			abandoned = abandoned.Union(ordinalsOf(old.Pods, m.onReadyNode))
		}
	}
	return abandoned
}

// agreedOrdinals returns Target.Ordinals. An ordinal gets its first updated pod only if both the stored record and the next one choose it.
func (m *machine) agreedOrdinals(present, next record) map[string]intervals.Set {
	updated := intervals.Parse(present.Ordinals.Updated).Intersect(intervals.Parse(next.Ordinals.Updated)).Union(m.firmOrdinals(present))
	if present.Phase == aborted {
		updated = intervals.Set{}
	}
	byRevision, listed := map[string]intervals.Set{m.Current.Name: updated}, updated
	for _, name := range present.Ordinals.superseded() {
		// After an abort, an ordinal whose superseded revision is gone gets the base. Were it listed, it would get the aborted revision.
		if name != m.Current.Name && (present.Phase != aborted || m.old(name).usable()) {
			byRevision[name] = intervals.Parse(present.Ordinals.Superseded[name]).Minus(listed)
			listed = listed.Union(byRevision[name])
		}
	}
	return byRevision
}
