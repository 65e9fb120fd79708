package cronjob

import (
	"cmp"
	"errors"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/cronjob/internal/schedule"
)

// timetable is a CronJob's schedule and zone, parsed. It has no times if err is set.
type timetable struct {
	text     string
	zoneName *string
	schedule schedule.Schedule
	// zone is the one in which we format times, for annotations and messages.
	zone *time.Location
	err  error
}

// updatedFor returns the timetable of cronJob. It reuses t if the schedule and zone are unchanged, as loading a zone reads a file.
func (t timetable) updatedFor(cronJob *batchv1.CronJob, local *time.Location) timetable {
	next := timetable{text: cronJob.Spec.Schedule, zoneName: cronJob.Spec.TimeZone, zone: time.UTC}
	if t.known() && t.same(next) {
		return t
	}
	next.schedule, next.err = schedule.Parse(next.text, next.zoneName, local)
	if zone, err := time.LoadLocation(ptr.Deref(next.zoneName, "UTC")); err == nil {
		next.zone = zone
	}
	return next
}

func (t timetable) known() bool { return t.zone != nil }

func (t timetable) same(other timetable) bool {
	return t.text == other.text && ptr.Equal(t.zoneName, other.zoneName)
}

func (t timetable) format(at time.Time) string { return at.In(t.zone).Format(time.RFC3339) }

// editMadePastTimeDue reports whether the schedule was edited since the last pass, so that a time in the past is
// newly due. That time is not run. A run that was due before the edit, and still is, stays due.
func (s situation) editMadePastTimeDue() bool {
	before := s.last.timetable
	if !before.known() || before.same(s.timetable) {
		return false
	}
	due := s.due(s.timetable)
	return !due.IsZero() && !due.Equal(s.due(before))
}

// storedEdit returns memory.editedAt as an annotation keeps it across restarts, or zero if that is missing, malformed or in the future.
func (o observed) storedEdit(now time.Time) time.Time {
	editedAt, _ := time.Parse(time.RFC3339, o.cronJob.Annotations[optin.ScheduleEditedAt])
	return unlessFuture(editedAt, now)
}

// times returns the scheduled times of t. An "@every" schedule counts from the last run, or else from the CronJob's creation.
func (s situation) times(t timetable) schedule.Schedule {
	return t.schedule.From(cmp.Or(s.lastRun, s.cronJob.CreationTimestamp.Time))
}

// settledUntil is the time up to which no run will be started any more.
func (s situation) settledUntil() time.Time {
	if s.lastRun.IsZero() {
		return later(s.cronJob.CreationTimestamp.Time, s.editedAt)
	}
	// A Job's name is made from the minute of its run, so there can be no second run in the minute of the last one.
	return later(s.lastRun.Truncate(time.Minute).Add(time.Minute-time.Second), s.editedAt)
}

// due returns the latest time at which a run should have started and has not, or zero. Earlier ones are dropped.
func (s situation) due(t timetable) time.Time { return s.times(t).Latest(s.settledUntil(), s.now) }

func explainUnusable(p *plan.Plan, t timetable) {
	reason := "UnparseableSchedule"
	switch {
	case errors.Is(t.err, schedule.ErrUnknownZone):
		reason = "UnknownTimeZone"
	case errors.Is(t.err, schedule.ErrNeverFires):
		reason = "InvalidSchedule"
	}
	p.Notice(plan.Warning(reason, "The schedule %q starts no runs: %v", t.text, t.err).As(plan.Blocking))
	p.Await(plan.Wait{What: "a usable schedule in place of \"" + t.text + "\": " + t.err.Error()})
}

// editedSinceLastRun reports whether no run has started since the last edit. Only then can the edit cause a run to be skipped.
func (s situation) editedSinceLastRun() bool { return s.editedAt.After(s.lastRun) }
