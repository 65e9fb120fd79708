package plan

// Urgency says how long a status may be put off, so that one write can carry later changes too.
type Urgency int

const (
	// Routine is for counts that nobody is waiting for. They are gathered for a second or so.
	Routine Urgency = iota
	// Awaited is for changes that a planner is waiting for, and that come in bursts. They are gathered for a tenth of a second.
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
