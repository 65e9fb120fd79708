package rollout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

// Verdict is what Decide returns.
type Verdict struct {
	Target Target
	// Notes are keyed by revision name. The note for a revision that does not exist yet goes into the write that creates it.
	Notes map[string]Note
	// Writes start and stop checks, and label the canary's pods.
	Writes []plan.Write
	// Keep names the revisions that no history limit may delete in this pass.
	Keep []string
	// Condition is for the workload's status. It is zero if the status should have none of our conditions.
	Condition Condition
	// DecidesFailure is true while the machine decides whether the rollout has failed, so the caller must not apply a deadline of its own.
	DecidesFailure bool
	// Failure completes a sentence about the revision, if it has failed.
	Failure string
	Memory  Memory
}

// machine holds the inputs of one pass. Nothing changes it once it is built: its methods take a record and return another.
type machine struct {
	Facts
	settings
	now time.Time

	// The rest is set by withBase.

	// base is nil if the rollout has none, or it is gone without a trace.
	base *Revision
	// room is the most pods that a step can update beside a pod of the base.
	room int64
	// baseIsDown is true if the base has pods, and none is available.
	baseIsDown bool
}

// Decide says what the workload's pods should be. It adds to p the events, the waits and the state of the rollout.
//
// The writes of a plan may land in any order or not at all. So a step is passed, a command obeyed or an abort acted on only
// by the pass that finds it stored: until then the target allows no more than the stored record does.
func Decide(p *plan.Plan, f Facts, now time.Time) Verdict {
	m := machine{Facts: f, settings: readSettings(p, f), now: now.UTC()}
	m.Memory.watchedSince = plan.Earliest(m.Memory.watchedSince, m.now)
	last := m.recall()
	if last == nil {
		last = m.migrate()
	}
	isRecorded := last != nil && m.Current.is(last.Revision) && !m.isOutOfDate(*last) && m.follows(last)
	switch before := m.beforePause(last); {
	case before != nil:
		v := before.run(p, last)
		progress.In(*p).Deferred = true
		return v
	case m.Paused && !m.Current.Exists && !isRecorded:
		p.Progress = m.describeUnfollowed()
		progress.In(*p).Deferred = true
		return Verdict{Memory: m.Memory}
	case !m.follows(last):
		return m.standAside(p, last)
	default:
		return m.run(p, last)
	}
}

// follows reports whether the machine runs the rollout: the workload has opted in, an abort is given, or a recorded rollout is unfinished.
func (m *machine) follows(last *record) bool {
	abortsThisRevision := m.abort.revision > 0 && m.abort.revision == m.Current.Number && m.hasOldPods()
	return m.optedIn || abortsThisRevision || m.isUnfinished(last)
}

func (m *machine) isUnfinished(last *record) bool {
	return last != nil && last.Phase != complete && !m.isOutOfDate(*last)
}

func (m *machine) run(p *plan.Plan, last *record) Verdict {
	start, isNew, events := m.resume(last)
	m = m.withBase(start.Base).withStepForCheck(start)
	present, next, more := start, start, []plan.Event(nil)
	// A preview that cannot see nodes would take a dead node for a bad revision, so it trusts the record as the manager wrote it.
	if m.Nodes != nil || isNew {
		present = m.observe(start)
		next, more = m.advance(present)
	}
	if next.Phase == complete && m.finishedByOthers(present) {
		// To heed the stored hold or abort for one more pass would take serving pods back to the base, only to replace them again.
		present = next
	}
	notes, unstoredSince := m.store(next, append(events, more...))
	v := Verdict{Target: m.target(present, next), Notes: notes, Memory: m.Memory}
	v.Writes = slices.Concat(m.checkWrites(next), m.canaryWrites(m.labelsCanary(present)))
	// The old pods may be the only sign of which revision is the base, so they stay until the record is stored.
	v.Target.Provisional = isNew && next.Phase != complete && len(m.Old) > 0 && m.holder() != ""
	// A rollout enters the memory only once it is stored. Until then each pass begins it again, from what was seen of the one before.
	if !isNew {
		v.Memory.stored, v.Memory.observed, v.Memory.unstoredSince = m.Stored.newestOrZero(), &present, unstoredSince
	}
	v.Keep = slices.AppendSeq(append(m.neededRevisions(present), m.holder(), m.Stored.newestOrZero().Of), maps.Keys(notes))
	shown := present
	if present.underWay() && m.edited(present) {
		shown = m.observe(m.placedAnew(present))
	}
	v.Condition, v.DecidesFailure, v.Failure = m.report(p, shown), m.decidesFailure(shown), m.failureForStatus(shown)
	report := progress.In(*p)
	report.Unrecorded, report.Condition = isNew, v.Condition.Type
	p.Wake(m.nextCheck(next, m.storeBy(unstoredSince)))
	return v
}

func (m *machine) withBase(base string) *machine {
	with := *m
	with.base = m.old(base)
	switch {
	case m.Strategy == Recreate:
		with.room = 0
	case with.base != nil:
		with.room = m.Room(with.base.Template())
	default:
		with.room = m.Room(nil)
	}
	with.baseIsDown = with.base != nil && m.isDown(with.base)
	return &with
}

// withStepForCheck gives a rollout that has no room for a canary a last step with all pods, since its check could run at no other.
func (m *machine) withStepForCheck(r record) *machine {
	hasNoRoom := r.Position.Skip == skipNoRoom && m.stillSkips(skipNoRoom)
	if !m.hasCheck || !hasNoRoom || len(m.schedule) == 0 || m.schedule[len(m.schedule)-1].all {
		return m
	}
	with := *m
	with.schedule = append(slices.Clip(m.schedule), allAtOnce())
	return &with
}

// neededRevisions names the revisions that a rollout may yet make pods from.
func (m *machine) neededRevisions(r record) []string {
	if r.Phase == complete {
		return nil
	}
	names := r.Ordinals.superseded()
	if m.base != nil {
		names = append(names, m.base.Name)
	}
	return names
}

// standAside leaves the rollout to the strategy. A record stays for as long as it is true, in case the workload opts in again.
func (m *machine) standAside(p *plan.Plan, last *record) Verdict {
	p.Progress = m.describeUnfollowed()
	v := Verdict{Memory: Memory{watchedSince: m.Memory.watchedSince}}
	if !m.Stored.Empty() {
		v.Writes = slices.Concat(m.checkWrites(record{}), m.canaryWrites(false))
	}
	if recordIsTrue := m.Stored.newest != nil && m.Current.is(last.Revision) && last.Phase == complete; !recordIsTrue {
		v.Notes = m.dropAll()
		v.Keep = slices.Collect(maps.Keys(v.Notes))
	}
	return v
}

// nextCheck is when the passing of time alone will change something, or zero.
func (m *machine) nextCheck(r record, storeBy time.Time) (at time.Time) {
	if r.Phase == complete {
		return at
	}
	times := []time.Time{storeBy, m.endOfWait(r), m.expiry(r), m.blockedAt(r), m.recheckAt(r)}
	for _, revision := range []*Revision{&m.Current, cmp.Or(m.base, &Revision{})} {
		for _, pod := range revision.Pods {
			if !m.available(pod) {
				times = append(times, pod.AvailableAt(m.MinReadySeconds))
			}
		}
	}
	for _, t := range times {
		if t.After(m.now) {
			at = plan.Earliest(at, t)
		}
	}
	return at
}
