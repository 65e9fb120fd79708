package rollout

import (
	"slices"
	"strings"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// clock is the state of the progress deadline.
type clock struct {
	// Against counts the time in which pods have counted against the revision. It adds up separate spells, so that flapping fails too.
	Against stopwatch `json:"against,omitzero"`
	// CalmSince is when the last spell ended. After a deadline's length of calm, Against is back at 0.
	CalmSince time.Time `json:"calmSince,omitzero"`
	// StuckSince is set while the rollout lacks pods although no pod counts against the revision.
	StuckSince time.Time `json:"stuckSince,omitzero"`
	// High is the most updated pods that have been available at once. Only more than that is progress.
	High int64 `json:"high,omitempty"`
	// Lost is how far below High the cluster has pushed the available pods, by taking or disturbing some.
	Lost int64 `json:"lost,omitempty"`
}

// decidesFailure reports whether the machine alone says if the rollout has failed.
func (m *machine) decidesFailure(r record) bool {
	return r.Phase == failed || r.Phase == aborted || (r.underWay() && m.Wanted > 0)
}

// withClock runs the deadline while pods count against the revision. It also notes when the rollout is stuck although none does.
func (m *machine) withClock(r record, provenPods int64) record {
	c := m.withProgress(r, provenPods)
	active := m.Wanted > 0 && !m.Paused && m.replacesPods()
	counts := active && r.underWay() && m.isBlamed(r)
	switch {
	case c.Against.running() && !counts:
		c.Against.Since = later(c.Against.Since, m.Memory.watchedSince)
		c.CalmSince = m.now
	case !c.Against.running() && counts:
		if !m.now.Before(c.CalmSince.Add(m.deadline)) {
			c.Against = stopwatch{}
		}
		c.CalmSince = time.Time{}
	}
	c.Against = c.Against.runIf(counts, m.now)
	if stuck := active && !counts && m.awaitsPods(r); !stuck {
		c.StuckSince = time.Time{}
	} else if c.StuckSince.IsZero() {
		c.StuckSince = m.now
	}
	r.Clock = c
	r.Blocked = m.blockedCause(r)
	return r
}

// awaitsPods reports whether the rollout lacks pods, and no partition accounts for that.
func (m *machine) awaitsPods(r record) bool {
	_, lacksLabel := m.unlabelledCanary(r)
	return (!m.isFull(r) || m.lacksCanary(r) || lacksLabel) && !m.isAtPartition(r)
}

// blockedCause returns the value for record.Blocked. Once set, that stays set while the rollout is stuck,
// even under a new manager that has not yet watched for a deadline's length.
func (m *machine) blockedCause(r record) string {
	notYetReported := r.Blocked == "" || r.Clock.StuckSince.Equal(m.now)
	switch at := m.blockedAt(r); {
	case at.IsZero():
		return ""
	case m.now.Before(at) && notYetReported:
		return ""
	default:
		return strings.ToValidUTF8(m.whyBlocked(r), "?") // Invalid UTF-8 would read back from JSON as another string.
	}
}

// withProgress returns the clock, set back to 0 if more pods are available than before.
func (m *machine) withProgress(r record, provenPods int64) clock {
	c, available := r.Clock, count(m.Current.Pods, m.available)
	c.Lost = max(c.Lost, c.High-provenPods)
	switch {
	case available > c.High:
		return clock{High: available}
	case available <= c.High-c.Lost:
		return c
	}
	// Replacing pods that the cluster took is progress too, but does not excuse a pod that has been down all along.
	blamed := m.blameTest(r)
	downAllAlong := count(m.Current.Pods, func(pod Pod) bool { return blamed(pod) && !m.inTroubleSince(pod).After(c.Against.Since) })
	if c.Lost = c.High - available; downAllAlong > m.tolerated() {
		return c
	}
	return clock{High: c.High, Lost: c.Lost}
}

// inTroubleSince returns the time since which a pod has been unavailable on a ready node.
func (m *machine) inTroubleSince(pod Pod) time.Time {
	_, nodeChanged := m.node(pod)
	return max(pod.Created, pod.ReadyChanged, nodeChanged).Time()
}

// blamesUnstarted reports whether pods that do not start count against the revision. That is mostly the cluster's doing,
// so they count only while going back loses nothing: no updated pod has served, or any old pod can do the work of one.
func (m *machine) blamesUnstarted(r record) bool {
	return !r.Served || (m.Interchangeable && r.Phase == filling)
}

// blameTest returns the test for an active pod that counts against the revision.
func (m *machine) blameTest(r record) func(Pod) bool {
	return func(pod Pod) bool {
		return m.activeOnReadyNode(pod) && !m.available(pod) && (pod.Started || m.blamesUnstarted(r))
	}
}

// isBlamed reports whether the deadline should run: more pods count against the revision than are tolerated. Tolerated pods
// run it too if they alone keep a step from filling, since they use up maxUnavailable and would hold the step for ever.
func (m *machine) isBlamed(r record) bool {
	against := m.countAgainst(r)
	if against == 0 || against > m.tolerated() || r.Phase != filling {
		return against > m.tolerated()
	}
	blamed := m.blameTest(r)
	hasOtherObstacle := m.Refusal != "" || m.anyOldPod(m.isObstacle) ||
		slices.ContainsFunc(m.Current.Pods, func(pod Pod) bool { return m.isObstacle(pod) && !blamed(pod) })
	return !hasOtherObstacle && !m.isFull(r) && !m.isAtPartition(r)
}

// countAgainst counts the updated pods that count against the revision, and those that are missing because they were refused, or ended by a kubelet.
func (m *machine) countAgainst(r record) int64 {
	if m.baseIsDown {
		return 0
	}
	against := count(m.Current.Pods, m.blameTest(r))
	size, _ := m.size(r)
	active := count(m.Current.Pods, Pod.Active)
	endedByOwnFault := func(pod Pod) bool {
		return m.endedOnReadyNode(pod) && (m.blamesUnstarted(r) || (pod.Started && m.wasEvicted(pod)))
	}
	switch {
	case m.Refusal != "" && m.blamesUnstarted(r) && !m.Crowded:
		against += max(0, size-active)
	case slices.ContainsFunc(m.Current.Pods, endedByOwnFault):
		against += max(0, min(size, m.Current.Size)-active)
	}
	return against
}

func (m *machine) endedOnReadyNode(pod Pod) bool {
	return pod.Terminal() && !pod.Deleting() && m.onReadyNode(pod)
}

// expiry is when the deadline passes, or zero if it is not running. Time in which no manager watched does not count,
// unless an updated pod was in trouble during that time while the base was available.
func (m *machine) expiry(r record) time.Time {
	against := r.Clock.Against
	if !against.running() {
		return time.Time{}
	}
	var baseUpSince time.Time
	for _, ready := range m.baseReadyTimes() {
		baseUpSince = plan.Earliest(baseUpSince, ready.Time())
	}
	couldAct, blamed := m.Memory.watchedSince, m.blameTest(r)
	for _, pod := range m.Current.Pods {
		if blamed(pod) {
			couldAct = plan.Earliest(couldAct, later(m.inTroubleSince(pod), baseUpSince))
		}
	}
	against.Since = later(against.Since, couldAct)
	expiry := against.reaches(m.deadline)
	// A pod that turned ready in time gets its full minReadySeconds, which can be longer than the deadline.
	grace := expiry
	for _, pod := range m.Current.Pods {
		if blamed(pod) && pod.Ready && !pod.ReadyChanged.Time().After(expiry) {
			grace = later(grace, pod.AvailableAt(m.MinReadySeconds))
		}
	}
	return grace
}

func (m *machine) isOverdue(r record) bool {
	expiry := m.expiry(r)
	return !expiry.IsZero() && !m.now.Before(expiry)
}

// blockedAt is when a rollout that is stuck counts as blocked, or zero.
func (m *machine) blockedAt(r record) time.Time {
	if r.Clock.StuckSince.IsZero() {
		return time.Time{}
	}
	return later(r.Clock.StuckSince, m.Memory.watchedSince).Add(m.deadline)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
