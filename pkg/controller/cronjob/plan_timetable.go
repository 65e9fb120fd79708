package cronjob

import (
	"cmp"
	"errors"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/cronjob/internal/schedule"
)

// editedAnnotation keeps memory.editedAt across a restart.
const editedAnnotation = object.AnnotationPrefix + "schedule-edited-at"

// timetable is a CronJob's schedule and zone, parsed. It has no times if err is set.
type timetable struct {
	text     string
	zoneName *string
	schedule schedule.Schedule
	// zone is that in which times are written.
	zone *time.Location
	err  error
}

// of returns the timetable of cronJob, which is t unless that was edited. Loading a zone reads a file.
func (t timetable) of(cronJob *batchv1.CronJob, local *time.Location) timetable {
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

func (p *planner) edited() bool {
	return p.last.timetable.known() && !p.last.timetable.same(p.timetable)
}

// noteEdit keeps an edit from making a past time due. A run that was due before the edit, and still is, stays due.
func (p *planner) noteEdit() {
	p.next.editedAt = later(p.last.editedAt, p.storedEdit())
	if !p.edited() {
		return
	}
	if due := p.due(p.timetable); !due.IsZero() && !due.Equal(p.due(p.last.timetable)) {
		p.next.editedAt = p.now.Truncate(time.Second)
	}
}

func (p *planner) storedEdit() time.Time {
	// Garbage gives the zero time.
	editedAt, _ := time.Parse(time.RFC3339, p.cronJob.Annotations[editedAnnotation])
	return p.unlessFuture(editedAt)
}

func (p *planner) times(t timetable) schedule.Schedule {
	return t.schedule.From(cmp.Or(p.lastRun, p.cronJob.CreationTimestamp.Time))
}

// settledUntil is the time up to which no run is owed.
func (p *planner) settledUntil() time.Time {
	if p.lastRun.IsZero() {
		return later(p.cronJob.CreationTimestamp.Time, p.next.editedAt)
	}
	// Job names count minutes, so no other run fits into that of the last.
	return later(p.lastRun.Truncate(time.Minute).Add(time.Minute-time.Second), p.next.editedAt)
}

// due returns the latest time at which a run should have started and has not, or zero. Earlier ones are dropped.
func (p *planner) due(t timetable) time.Time { return p.times(t).Latest(p.settledUntil(), p.now) }

func (p *planner) explainUnusable() {
	t, reason := p.timetable, "UnparseableSchedule"
	switch {
	case errors.Is(t.err, schedule.ErrUnknownZone):
		reason = "UnknownTimeZone"
	case errors.Is(t.err, schedule.ErrNeverFires):
		reason = "InvalidSchedule"
	}
	p.plan.Notice(plan.Warning(reason, "The schedule %q starts no runs: %v", t.text, t.err))
	p.plan.Await(plan.Wait{What: "a usable schedule in place of \"" + t.text + "\": " + t.err.Error()})
}

// editHoldsBack reports whether the last edit still matters: no run has started since.
func (p *planner) editHoldsBack() bool { return p.next.editedAt.After(p.lastRun) }
