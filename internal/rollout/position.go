package rollout

import "slices"

// position is where a rollout stands in its steps.
type position struct {
	// Step counts from 1. It is one more than the listed steps for the implied last one, and 0 if no steps apply.
	Step int `json:"step,omitempty"`
	// Steps is the digest of the steps that led here, by which an edit is noticed. It is empty if no steps apply.
	Steps string `json:"steps,omitempty"`
	Skip  skip   `json:"skip,omitempty"`
	// Kept is how many pods were updated at the latest edit, retry or failure. No step takes those back.
	Kept int64 `json:"kept,omitempty"`
	// Away is how many updated ordinals had been scaled away before the step began.
	Away int64 `json:"away,omitempty"`
	// Granted is how many of the wanted pods this rollout has allowed to be updated. Any more were updated by somebody else.
	Granted int64 `json:"granted,omitempty"`
	// Open is true once all pods were due for the revision. An abort ends that, as does an edit or a retry that spares a pod of the base.
	Open bool `json:"open,omitempty"`
}

// These stand in for the digest of steps that cannot be parsed, and of steps that a full promotion has ended.
const (
	unreadable   = "unreadable"
	fullPromoted = "promoted"
)

// skip is why a rollout does not take its steps as they are written.
type skip string

const (
	// These take no step at all.
	skipFirstInstall skip = "FirstInstall"
	skipRestart      skip = "Restart"
	skipOnDelete     skip = "OnDelete"
	// These cut timed waits short, as there is no room for a canary, or no working old pod to protect.
	skipNoRoom   skip = "NoRoom"
	skipBaseDown skip = "BaseDown"
)

// stillSkips reports whether the reason to skip still holds. A reason that has ceased to hold never applies again.
func (m *machine) stillSkips(reason skip) bool {
	switch reason {
	case skipOnDelete:
		return !m.replacesPods()
	case skipNoRoom:
		return m.room == 0
	case skipBaseDown:
		return m.serviceIsDown()
	default:
		return true
	}
}

// serviceIsDown reports whether the steps have nothing left to protect. That takes more than baseIsDown, which is also true
// while the base's pods are only starting, or after a release has raised minReadySeconds.
func (m *machine) serviceIsDown() bool {
	isBroken := func(pod Pod) bool { return m.activeOnReadyNode(pod) && (pod.Started || pod.Trouble() != "") }
	isReady := func(pod Pod) bool { return pod.Active() && pod.Ready }
	return m.baseIsDown && slices.ContainsFunc(m.base.Pods, isBroken) && !m.anyOldPod(isReady)
}

func (m *machine) replacesPods() bool { return m.Strategy == RollingUpdate || m.Strategy == Recreate }

// takesSteps reports whether the steps annotation applies to the rollout.
func (m *machine) takesSteps(r record) bool {
	reason := r.Position.Skip
	return m.hasSteps && reason != skipFirstInstall && reason != skipRestart && reason != skipOnDelete
}

// digest returns the value that Position.Steps has unless the steps were edited.
func (m *machine) digest(r record) string {
	switch {
	case !m.takesSteps(r):
		return ""
	case r.Position.Steps == fullPromoted:
		return fullPromoted
	case m.schedule == nil:
		return unreadable
	default:
		return m.schedule.digestUpTo(r.Position.Step)
	}
}

// edited reports whether steps were added, changed or removed since the rollout got where it is.
func (m *machine) edited(r record) bool { return r.Position.Steps != m.digest(r) }

// listedStep returns the annotation's step that the rollout is at. listed is false if no steps apply, or they are passed, edited or unreadable.
func (m *machine) listedStep(r record) (s step, listed bool) {
	at := r.Position
	inSchedule := at.Step >= 1 && at.Step <= len(m.schedule)
	stepsApply := at.Steps != fullPromoted && at.Steps != ""
	if !inSchedule || !stepsApply || m.edited(r) {
		return step{}, false
	}
	return m.schedule[at.Step-1], true
}

// isPastSteps reports whether the rollout is at the implied last step, or has no steps.
func (m *machine) isPastSteps(r record) bool {
	_, listed := m.listedStep(r)
	return !listed && !m.edited(r) && r.Position.Steps != unreadable
}

// updated counts the pods that have the revision, or are about to get it.
func (m *machine) updated(r record) int64 {
	if m.Ordinals != nil {
		return int64(m.firmOrdinals(r).Intersect(m.Ordinals.wanted()).Len())
	}
	return m.Current.Size
}

// plannedSize is what a listed step asks for. Only "all" takes the last pod of the base.
func (m *machine) plannedSize(step int) int64 {
	if m.schedule[step-1].all {
		return m.Wanted
	}
	return min(m.schedule.size(step, m.Wanted), m.room)
}

// size is how many pods the record allows to be updated. all is true if that is every pod, however many are wanted.
func (m *machine) size(r record) (pods int64, all bool) {
	current, listed := m.listedStep(r)
	kept := r.Position.Kept
	switch {
	case r.Phase == aborted:
		return 0, false
	case r.Phase == failed && r.Position.Steps != "":
		// A failed rollout with steps stays at the pods that it has kept.
	case !r.underWay(), m.isPastSteps(r), current.all:
		return m.Wanted, true
	case listed && m.Paused && r.Phase == filling:
		pods = min(m.plannedSize(r.Position.Step), m.updated(r))
	case listed && m.Ordinals != nil:
		pods = m.sizeForOrdinals(r)
	case listed:
		pods = m.plannedSize(r.Position.Step)
	case m.edited(r):
		kept = m.updated(r)
	}
	if m.Ordinals != nil {
		kept = min(kept, m.keepableOrdinals(r))
	}
	if !m.hasReplacedBase(r) {
		kept = min(kept, m.room)
	}
	pods = min(max(pods, kept), m.Wanted)
	if m.Strategy == Recreate && pods > 0 {
		return m.Wanted, true // Recreate cannot run two revisions side by side.
	}
	return pods, false
}

// unpaused returns the machine as if the workload were not paused. It gives a step's full size, which a pause lowers while the step is filling.
func (m *machine) unpaused() *machine {
	unpaused := *m
	unpaused.Paused = false
	return &unpaused
}

// hasReplacedBase reports whether the base has lost its last pod to this rollout, so that no pod is reserved for the base.
func (m *machine) hasReplacedBase(r record) bool { return r.Position.Open && !m.baseHasPods() }

// placedAnew follows an edit of the steps. The rollout goes to the first step that is as large as the updated pods,
// but never further than it was, since an edit passes no step.
func (m *machine) placedAnew(r record) record {
	updated, step := m.updated(r), 1
	latest := len(m.schedule)
	if r.Position.Step > 0 {
		latest = min(latest, r.Position.Step)
	}
	for step < latest && m.plannedSize(step) < min(updated, m.Wanted) {
		step++
	}
	if m.schedule == nil {
		step = r.Position.Step // The step number is kept, to bound the placement once the steps can be read.
	}
	r.Commands = m.withoutLatePromotion(r)
	next := m.placed(r, step, updated)
	if _, listed := m.listedStep(next); listed && r.Phase == waiting && m.plannedSize(step) <= max(updated, r.Position.Granted) {
		return m.toWaiting(next) // The step asks for no further pod, so this is still a hold.
	}
	return next
}

// placed puts the rollout at a step. kept is how many pods stay updated even if the step is smaller.
func (m *machine) placed(r record, step int, kept int64) record {
	if !m.takesSteps(r) {
		step, kept = 0, 0
	}
	r.Position.Kept = kept
	return m.atStep(r, step)
}

// atStep begins to fill a step, which may be the implied last one.
func (m *machine) atStep(r record, step int) record {
	r.Phase, r.Wait, r.Failure, r.Blocked, r.Clock = filling, wait{}, failure{}, "", clock{}
	r.Position.Step, r.Check = step, stepCheck{}
	r.Position.Steps = m.digest(r)
	return r
}
