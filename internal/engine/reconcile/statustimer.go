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

// statusTimer picks the time of an owner's status write.
type statusTimer struct {
	// window is how long a routine change may wait.
	window time.Duration
	// due is zero while the stored status is up to date.
	due time.Time
	// lastPassTook is how long the last pass spent sending. It is taken off the window, as a change may have waited that long unseen.
	lastPassTook time.Duration
}

// schedule returns when the plan's status is to be written, or zero if it has none. A later plan can bring that time forward,
// but never put it off. busy is true if the plan has other writes to send, whose replies would outdate even an urgent status at once.
func (t *statusTimer) schedule(p plan.Plan, busy bool, now time.Time) time.Time {
	switch {
	case p.Status == nil:
		t.due = time.Time{}
	case p.Urgency == plan.Routine:
		t.due = plan.Earliest(t.due, now.Add(t.window-t.lastPassTook))
	case p.Urgency == plan.Awaited, busy:
		t.due = plan.Earliest(t.due, now.Add(awaitedWindow))
	default:
		t.due = plan.Earliest(t.due, now)
	}
	return t.due
}
