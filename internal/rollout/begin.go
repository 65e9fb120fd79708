package rollout

import (
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// resume returns the record of the current revision's rollout. isNew is true if the rollout begins with this pass.
func (m *machine) resume(last *record) (r record, isNew bool, events []plan.Event) {
	if last != nil && m.isOutOfDate(*last) {
		last = nil
	}
	switch {
	case last == nil:
	case m.Current.is(last.Revision):
		return m.addressed(*last), false, nil
	default:
		r, events = m.withDueAbort(*last)
		last = new(r)
	}
	r, more := m.begin(last)
	return r, true, append(events, more...)
}

// addressed gives r the name and number by which commands address the current revision. Both can change when a twin appears.
func (m *machine) addressed(r record) record {
	if r.Revision != m.Current.Name || r.Number != m.Current.Number {
		r.Revision, r.Number = m.Current.Name, m.Current.Number
		r.Commands = m.leftOver(r)
	}
	return r
}

// isOutOfDate reports whether a later revision was rolled out without a record, as by stock.
func (m *machine) isOutOfDate(r record) bool {
	noPods := !m.hasOldPods() && m.Current.Size == 0
	return slices.ContainsFunc(m.Old, func(old Revision) bool {
		mayHaveRun := old.Size > 0 || (noPods && !old.Untried)
		// The base of an unfinished rollout is expected to have pods, even if an undo that never began has given it a higher number.
		accountedFor := old.is(r.Revision) || (old.is(r.Base) && r.Phase != complete)
		return old.Number > r.Number && mayHaveRun && !accountedFor
	})
}

// begin returns the record of a rollout that begins now. last is nil if the rollout before is unknown.
func (m *machine) begin(last *record) (record, []plan.Event) {
	r := m.addressed(record{Phase: filling, Attempt: 1, Completed: m.completedBefore(last)})
	if at := slices.IndexFunc(r.Completed, m.Current.is); at >= 0 {
		return m.beginReturn(r, r.Completed[:at])
	}
	if last != nil && m.restartsAborted(*last) {
		r = m.addressed(*last)
		r.Ordinals = r.Ordinals.without(r.Revision)
		_, r.Failure.Restarted = m.Current.Template().Annotations[restartedAtKey]
		return r, nil
	}
	if m.wasRolledOutByOthers(last) {
		// No pod is left for the steps to hold back, and an abort to a base would bring back a version that is long gone.
		if r.Completed = nil; slices.ContainsFunc(m.Current.Pods, m.available) {
			return m.toComplete(r), nil
		}
	}
	if len(r.Completed) > 0 {
		r.Base = r.Completed[len(r.Completed)-1]
	}
	m = m.withBase(r.Base)
	r.Completed = m.withTwinsOfBase(r)
	switch at := slices.IndexFunc(r.Completed, func(name string) bool { return m.onlyRestarts(m.old(name)) }); {
	case at < 0, m.restartsUnproven(last):
		r.Position.Skip = m.skipAtBegin(r)
	case m.onlyRestarts(m.base) && !m.hasThirdRevision(r):
		r.Position.Skip = skipRestart
	default:
		return m.beginReturn(r, r.Completed[:at+1])
	}
	r.Ordinals = m.inheritedOrdinals(last)
	r.Position.Away = m.scaledAway(r)
	r = m.placed(r, 1, max(m.updated(r), m.regained(last)))
	if r.Position.Skip == skipBaseDown && m.hasSteps {
		return r, []plan.Event{plan.Warning("StepsSkipped", "Revision %d does not wait at its timed steps while no pod of revision %d is available", r.Number, m.base.Number)}
	}
	return r, nil
}

// wasRolledOutByOthers reports whether the current revision has every pod already, and not from an unfinished rollout of ours.
func (m *machine) wasRolledOutByOthers(last *record) bool {
	own, hasCopy := m.Stored.copies[m.Current.Name]
	gotPodsFromUs := last != nil && last.Phase != complete && hasCopy && own.Revision == m.Current.Name && own.Phase != complete
	return m.Current.Size > 0 && !m.hasOldPods() && !gotPodsFromUs
}

// beginReturn begins the way back to a revision that completed. Revisions that completed after it count as undone.
func (m *machine) beginReturn(r record, earlier []string) (record, []plan.Event) {
	r.Phase, r.Base, r.Position, r.Completed = returning, "", position{}, withCompleted(earlier, r.Revision)
	if !m.hasSteps {
		return r, nil
	}
	return r, []plan.Event{plan.Normal("StepsSkipped", "Revision %d skips the steps, as it is a return to a template that was rolled out before", r.Number)}
}

func (m *machine) hasThirdRevision(r record) bool {
	return slices.ContainsFunc(m.Old, func(old Revision) bool { return old.Size > 0 && !old.is(r.Base) })
}

// skipAtBegin returns why the rollout skips steps, or "". It is called only at the beginning, so that no later loss of pods or of room ends the steps.
func (m *machine) skipAtBegin(r record) skip {
	hasNoRoom := m.room == 0 && (m.Wanted > 0 || m.Strategy == Recreate)
	switch {
	case r.Base == "":
		return skipFirstInstall
	case !m.replacesPods():
		return skipOnDelete
	case hasNoRoom:
		return skipNoRoom
	case m.serviceIsDown() && m.Current.Size == 0:
		return skipBaseDown
	default:
		return ""
	}
}
