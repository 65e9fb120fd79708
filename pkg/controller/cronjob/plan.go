package cronjob

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
)

// clockSkew is how far the clock of an earlier leader may have been ahead of ours.
const clockSkew = time.Minute

// observed is all that the planner knows.
type observed struct {
	cronJob   *batchv1.CronJob
	timetable timetable
	// jobs are those that the CronJob controls.
	jobs []*slim.Job
	// taken reports whether any Job in the namespace has that name.
	taken    func(name string) bool
	feedback plan.Feedback
	// last is what the previous pass remembered.
	last memory
}

// memory is what one pass tells the next. Whatever must outlast a restart is also written to the CronJob.
type memory struct {
	timetable timetable
	// editedAt is the time of the last edit of the schedule that would have made a past time due.
	editedAt time.Time
	// starting is the run whose Job the plan creates.
	starting time.Time
	// unrecorded is a run that has started, and that the stored status does not show yet.
	unrecorded time.Time
	// missing and replaced are Jobs in the stored active list: missing ones are gone or have another owner, and we delete replaced ones.
	missing, replaced []types.UID
}

// situation is an observation, and how far the schedule has been followed. Nothing changes it once assess has built it.
type situation struct {
	observed
	now time.Time
	// lastRun is the time of the latest run that is known to have started, or zero.
	lastRun time.Time
	// editedAt is when the schedule was edited, or zero. Runs that were scheduled before then are skipped.
	editedAt time.Time
}

// decide plans one pass over a CronJob.
//
// Each run happens once: until the stored status records a run, its Job exists, and a second Job for the run would need the
// same name. So the status is derived from the Jobs that exist, and no Job is deleted while the stored status is behind.
func decide(o observed, now time.Time) (plan.Plan, memory) {
	var p plan.Plan
	s := assess(o, now)
	list := s.reviewActiveList()
	for _, name := range list.toRead[:min(len(list.toRead), plan.MaxListed)] {
		p.Add(plan.ReadObject(object.Job, name))
	}
	warnOfUnexpectedJobs(&p, s.jobs, list.active)
	if updated, changed := s.withNextStatus(list.active); changed {
		// Every change is urgent, as the deletion of Jobs waits for the status.
		p.SetStatus(updated, plan.Urgent, list.events...)
	} else {
		p.Add(trimHistory(s.jobs, batchv1.JobComplete, s.cronJob.Spec.SuccessfulJobsHistoryLimit)...)
		p.Add(trimHistory(s.jobs, batchv1.JobFailed, s.cronJob.Spec.FailedJobsHistoryLimit)...)
	}

	var run plannedRun
	switch {
	case s.cronJob.DeletionTimestamp != nil:
		p.Await(plan.Wait{What: "the CronJob's deletion to finish; no run starts meanwhile"})
	case ptr.Deref(s.cronJob.Spec.Suspend, false):
		p.Await(plan.Wait{What: "the CronJob to be resumed; no run starts while it is suspended"})
	case s.timetable.err != nil:
		explainUnusable(&p, s.timetable)
	default:
		run = followSchedule(&p, s, list.active)
	}
	return p, memory{
		timetable: s.timetable, editedAt: s.editedAt, starting: run.starting, unrecorded: s.unrecordedRun(),
		missing: list.missing, replaced: slices.Concat(list.replaced, run.replaced),
	}
}

func assess(o observed, now time.Time) situation {
	s := situation{observed: o, now: now, lastRun: o.latestStartedRun(now), editedAt: later(o.last.editedAt, o.storedEdit(now))}
	if s.editMadePastTimeDue() {
		s.editedAt = now.Truncate(time.Second)
	}
	// If the CronJob has a Job with the name of the due run, that run has started, even if the Job has lost its annotation.
	if due := s.due(s.timetable); !due.IsZero() && s.jobNamed(s.runName(due)) != nil {
		s.lastRun = due
	}
	return s
}

// latestStartedRun returns the latest run that the status, the memory or the annotation of a Job shows.
func (o observed) latestStartedRun(now time.Time) time.Time {
	latest := later(jobfacts.LastRecorded(o.cronJob), o.last.unrecorded)
	// The Job that the last plan created may have been deleted before any pass saw it.
	if o.feedback.JustCreated(object.Job, o.runName(o.last.starting)) {
		latest = later(latest, o.last.starting)
	}
	for _, job := range o.jobs {
		latest = later(latest, unlessFuture(jobfacts.ScheduledTime(job), now))
	}
	return latest
}

// unrecordedRun returns the latest run if the stored status does not show it yet, and otherwise zero.
func (s situation) unrecordedRun() time.Time {
	if s.lastRun.After(jobfacts.LastRecorded(s.cronJob)) {
		return s.lastRun
	}
	return time.Time{}
}

// unlessFuture returns zero for a time in the future. Anyone can write one into an annotation, and no run would start until then.
func unlessFuture(t, now time.Time) time.Time {
	if t.After(now.Add(clockSkew)) {
		return time.Time{}
	}
	return t
}

func (o observed) runName(scheduled time.Time) string {
	return jobfacts.RunName(o.cronJob.Name, scheduled)
}

func (o observed) jobNamed(name string) *slim.Job {
	if at := slices.IndexFunc(o.jobs, func(job *slim.Job) bool { return job.Name == name }); at >= 0 {
		return o.jobs[at]
	}
	return nil
}

// jobFor returns the Job that an entry of the active list stands for, or nil.
func (o observed) jobFor(ref corev1.ObjectReference) *slim.Job {
	if job := o.jobNamed(ref.Name); job != nil && job.UID == ref.UID {
		return job
	}
	return nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
