package plan

// Urgency says how long a status may be put off, so that one write can carry later changes too. Whatever its urgency, a status
// also waits briefly for the other writes of its plan.
type Urgency int

const (
	// Routine is for counts that hold up no pod and no person. They wait a second or so, and longer when writes are slow.
	Routine Urgency = iota
	// Awaited is for changes that somebody acts on, and of which more are about to follow. They wait a second, or two when
	// writes are slow.
	Awaited
	// Interim is for news that the step under way will soon outdate. It waits only when writes are slow.
	Interim
	// AwaitedInterim is for a status that is both, and takes the shorter of the two waits.
	AwaitedInterim
	// Urgent is for changes that somebody is waiting for.
	Urgent
)

// UrgentIf returns Urgent if somebody is waiting, and otherwise the given urgency.
func UrgentIf(waitedFor bool, otherwise Urgency) Urgency {
	if waitedFor {
		return Urgent
	}
	return otherwise
}
