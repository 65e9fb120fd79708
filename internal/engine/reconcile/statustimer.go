package reconcile

import (
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

const (
	defaultStatusWindow = time.Second
	// longestWindow bounds every delay, and for how long a slow write counts.
	longestWindow = 10 * time.Second
	// longestAwaited bounds the window of a status that somebody acts on.
	longestAwaited = 2 * time.Second

	// A fixed window gathers least just when the server is slow, and a write costs most. So a status that is not urgent
	// waits longer, by slowdownFactor times what a write takes beyond quickWrite.
	quickWrite     = 40 * time.Millisecond
	slowdownFactor = 200

	// The replies to a plan's other writes would outdate its status at once. So even an urgent one waits for those: for
	// urgentWindow or, after slow writes, for foldedPasses passes.
	urgentWindow = 100 * time.Millisecond
	foldedPasses = 4
)

// statusTimer decides when one owner's status is written. It goes by that owner's writes alone, so that a slow webhook in one
// namespace delays nobody else's status.
type statusTimer struct {
	// window is that of a routine status when writes are quick.
	window time.Duration
	// plannedAt has, for each urgency, when a status of it was first planned since the last one was stored.
	plannedAt [plan.Urgent + 1]time.Time
	// busyPasses counts the passes since then that had other writes.
	busyPasses int

	// writeTimes are those of the last three batches, the latest of which comes first and ended at measuredAt. Windows go by the
	// median, since one slow write is not a slow server, nor one quick write an idle one.
	writeTimes [3]time.Duration
	measuredAt time.Time
}

// reset is for when the stored status is up to date.
func (t *statusTimer) reset() {
	clear(t.plannedAt[:])
	t.busyPasses = 0
}

// noteBatch takes in the time of the quickest write of a small batch. A large one slows itself down, even on an idle server.
func (t *statusTimer) noteBatch(results []Result, now time.Time) {
	if len(results) == 0 || len(results) > 2*smallBatch {
		return
	}
	quickest := results[0].took
	for _, result := range results {
		quickest = min(quickest, result.took)
	}
	if now.Sub(t.measuredAt) > longestWindow {
		clear(t.writeTimes[:])
	}
	t.writeTimes, t.measuredAt = [3]time.Duration{quickest, t.writeTimes[0], t.writeTimes[1]}, now
}

// due returns when the status that a pass has planned is to be written. busy is true if the pass has other writes to send.
func (t *statusTimer) due(urgency plan.Urgency, busy bool, now time.Time) (due time.Time) {
	t.plannedAt[urgency] = plan.Earliest(t.plannedAt[urgency], now)
	if busy {
		t.busyPasses++
	}
	for level, since := range t.plannedAt {
		if since.IsZero() {
			continue
		}
		usual, extra := t.delays(plan.Urgency(level), busy)
		at := since.Add(usual)
		if latest := plan.Earliest(since, t.measuredAt).Add(longestWindow); latest.After(at) {
			at = plan.Earliest(at.Add(extra), latest)
		}
		due = plan.Earliest(due, at)
	}
	return due
}

// delays returns how long a status waits when writes are quick, and how much longer because they are not.
func (t *statusTimer) delays(urgency plan.Urgency, busy bool) (usual, extra time.Duration) {
	switch {
	case urgency == plan.Routine, urgency == plan.Awaited:
		usual = t.window
	case busy:
		usual = urgentWindow
	}
	sorted := t.writeTimes
	slices.Sort(sorted[:])
	slowdown := sorted[1] - quickWrite
	switch {
	case busy && t.busyPasses <= foldedPasses && (slowdown > 0 || t.writeTimes[0] > quickWrite):
		extra = longestWindow
	case slowdown <= 0, urgency == plan.Urgent:
		// There is no reason to wait longer, or no time to.
	case urgency == plan.Awaited, urgency == plan.AwaitedInterim:
		extra = min(slowdown*slowdownFactor, max(0, longestAwaited-usual))
	default:
		extra = slowdown * slowdownFactor
	}
	return usual, extra
}
