package rollout

import "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/intervals"

// observe brings a record up to date with the pods, the time and the terms. It never changes the phase,
// and doing it twice changes no more than doing it once.
func (m *machine) observe(r record) record {
	if r.Phase == complete {
		return r
	}
	r.Terms = termsOf(m.settings)
	if !m.stillSkips(r.Position.Skip) {
		r.Position.Skip = ""
	}
	r.Position.Granted, r.Position.Open = m.granted(r), m.isOpen(r)
	switch r.Phase {
	case aborted:
		return m.observeAbort(r)
	case returning:
		return m.withClock(r, count(m.Current.Pods, m.available))
	case failed:
		return r
	default:
		if r.Phase == waiting {
			var lostPods bool
			r.Wait, lostPods = m.observeWait(r)
			r.Check = m.observeCheck(r, lostPods)
		}
		var provenPods int64
		r.Proven, provenPods = m.observeProven(r)
		r.Served, r.Crash = r.Served || provenPods > 0, m.observeCrash(r)
		return m.withClock(r, provenPods)
	}
}

// isOpen returns the value for Position.Open.
func (m *machine) isOpen(r record) bool {
	_, all := m.size(r)
	_, listed := m.listedStep(r)
	isCanaryAgain := r.underWay() && listed && m.baseHasPods() && m.hasLivePod(m.base)
	return all || (r.Position.Open && !isCanaryAgain)
}

// granted returns the value for Position.Granted, which rises before the revision is given more pods, and falls only once they are gone.
func (m *machine) granted(r record) int64 {
	size, all := m.size(r)
	if m.Ordinals != nil {
		// A listed ordinal returns on the revision, whatever the size.
		size = max(size, int64(intervals.Parse(r.Ordinals.Updated).Intersect(m.Ordinals.wanted()).Len()))
	}
	standsInForBase := !m.base.usable() && (m.Current.Size < m.Wanted || size >= m.Wanted)
	switch {
	case all, standsInForBase:
		return max(r.Position.Granted, m.Wanted)
	case m.Current.Size > size:
		return max(r.Position.Granted, size)
	case m.Interchangeable && size >= m.Wanted:
		return m.grantedToSurge(r, size)
	default:
		return size
	}
}

// grantedToSurge is granted for a workload of one replica. Its canary is a surge pod beside the base's, so it does not count as the wanted pod.
func (m *machine) grantedToSurge(r record, size int64) int64 {
	switch {
	case m.baseHasPods():
		return 0
	case m.Current.Size < size, m.hasReplacedBase(r):
		return size
	default:
		return r.Position.Granted
	}
}

func (m *machine) observeAbort(r record) record {
	if template := m.Current.Template(); template != nil {
		r.Failure.Template = restartDigest(template)
	}
	return r
}

// tolerated is how many of the updated pods may have crashed or be unavailable. One at least must be well.
func (m *machine) tolerated() int64 {
	updated := count(m.Current.Pods, Pod.Active)
	return max(0, min(m.tolerance.of(updated), updated-1))
}

// hasPods reports whether at least size pods are updated, and no more of them are unavailable than is tolerated.
// If all is true, Uncounted pods are left out.
func (m *machine) hasPods(size int64, all bool) bool {
	matters := func(pod Pod) bool { return pod.Active() && (!all || !pod.Uncounted) }
	lacking := count(m.Current.Pods, func(pod Pod) bool { return matters(pod) && (!m.available(pod) || pod.TakingOver) })
	return count(m.Current.Pods, matters) >= size && lacking <= m.tolerated()
}

// isFull reports whether the rollout has all the pods that it is allowed.
func (m *machine) isFull(r record) bool {
	size, all := m.size(r)
	return m.hasPods(size, all) && (!all || !m.hasOldPods())
}

// isAtPartition reports whether the rollout has all the pods that a partition allows, and needs more.
func (m *machine) isAtPartition(r record) bool {
	allowed := max(0, m.Wanted-m.Partitioned)
	size, _ := m.size(r)
	return allowed < size && m.hasPods(allowed, false) && !m.isFull(r)
}
