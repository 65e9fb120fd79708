package plan

// Urgency says how long a status may be put off, so that one write can carry later changes too.
type Urgency int

const (
	// Routine is for counts that nobody is waiting for. They are gathered for a second or so.
	Routine Urgency = iota
	// Awaited is Urgent for a change of which more are about to follow. It waits a tenth of a second for those.
	Awaited
	// Urgent is for changes that a planner or a person is waiting for. They are written at once.
	Urgent
)

// UrgentIf returns Urgent if somebody is waiting, and otherwise Routine.
func UrgentIf(waitedFor bool) Urgency {
	if waitedFor {
		return Urgent
	}
	return Routine
}
