package reconcile

import (
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

const (
	// defaultStatusWindow is how long routine changes are gathered. It leaves the write time to land within the second.
	defaultStatusWindow = 800 * time.Millisecond
	awaitedWindow       = 100 * time.Millisecond
)

// statusDelay is how long a planned status may wait. busy is true if its plan has other writes to send,
// whose replies would outdate even an urgent status at once.
func (o *ownerState) statusDelay(urgency plan.Urgency, busy bool) time.Duration {
	switch {
	case urgency == plan.Routine:
		return o.loop.statusWindow - o.lastApplyTook // The change may have come when that began.
	case urgency == plan.Awaited, busy:
		return awaitedWindow
	default:
		return 0
	}
}

// statusToWrite returns the plan's status write if its time has come, or else when to plan it again.
// A later plan can bring that time forward, but never put it off.
func (o *ownerState) statusToWrite(p plan.Plan, busy bool, now time.Time) ([]plan.Write, time.Time) {
	if p.Status == nil {
		o.statusDue = time.Time{}
		return nil, time.Time{}
	}
	o.statusDue = plan.Earliest(o.statusDue, now.Add(o.statusDelay(p.Urgency, busy)))
	if now.Before(o.statusDue) {
		return nil, o.statusDue
	}
	return o.backoffs.sendable([]plan.Write{*p.Status}, false, now)
}
