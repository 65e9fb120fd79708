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
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
)

// clockSkew is how far the clock of an earlier leader may have been ahead of ours.
const clockSkew = time.Minute

// observed is all that the planner knows.
type observed struct {
	cronJob   *batchv1.CronJob
	timetable timetable
	// jobs are those that the CronJob controls.
	jobs []*batchv1.Job
	// taken reports whether any Job in the namespace has that name.
	taken    func(name string) bool
	feedback plan.Feedback
	last     memory
}

// memory is what one pass tells the next. Whatever must outlast a restart is on its way into the CronJob.
type memory struct {
	timetable timetable
	// editedAt is the last edit of the schedule that would have made a past time due.
	editedAt time.Time
	// starting is the run whose Job the plan creates, and unrecorded one that was started and is not in the stored status.
	starting, unrecorded time.Time
	// missing and replaced are Jobs in the stored active list: the server no longer has them, or we delete them.
	missing, replaced []types.UID
}

// planner holds one plan in the making.
//
// A run happens once because its Job's name is taken until the stored status records it. So status
// is derived from the Jobs that exist, and no Job is deleted while the stored status is behind.
type planner struct {
	observed
	now time.Time

	plan plan.Plan
	next memory
	// lastRun is the time of the latest run that is known to have started, or zero.
	lastRun time.Time
	active  []corev1.ObjectReference
}

func decide(o observed, now time.Time) (plan.Plan, memory) {
	p := &planner{observed: o, now: now, next: memory{timetable: o.timetable}}
	p.findLastRun()
	p.noteEdit()
	// A Job of ours with the run's name is that run, whatever became of its annotation.
	if due := p.due(p.timetable); !due.IsZero() && p.jobNamed(p.runName(due)) != nil {
		p.lastRun = due
	}
	p.report()
	if p.plan.Status == nil {
		p.trim(batchv1.JobComplete, o.cronJob.Spec.SuccessfulJobsHistoryLimit)
		p.trim(batchv1.JobFailed, o.cronJob.Spec.FailedJobsHistoryLimit)
	}
	switch {
	case o.cronJob.DeletionTimestamp != nil:
		p.plan.Await(plan.Wait{What: "the CronJob's deletion to finish; no run starts meanwhile"})
	case ptr.Deref(o.cronJob.Spec.Suspend, false):
		p.plan.Await(plan.Wait{What: "the CronJob to be resumed; no run starts while it is suspended"})
	case o.timetable.err != nil:
		p.explainUnusable()
	default:
		p.followSchedule()
	}
	return p.plan, p.next
}

func (p *planner) findLastRun() {
	p.lastRun = later(jobfacts.LastRecorded(p.cronJob), p.last.unrecorded)
	// The Job may have been deleted before any pass saw it.
	if p.feedback.JustCreated(object.Job, p.runName(p.last.starting)) {
		p.lastRun = later(p.lastRun, p.last.starting)
	}
	for _, job := range p.jobs {
		p.lastRun = later(p.lastRun, p.unlessFuture(jobfacts.ScheduledTime(job)))
	}
}

// unlessFuture discards a time from an annotation that would hold up all runs until then.
func (p *planner) unlessFuture(t time.Time) time.Time {
	if t.After(p.now.Add(clockSkew)) {
		return time.Time{}
	}
	return t
}

func (p *planner) runName(scheduled time.Time) string {
	return jobfacts.RunName(p.cronJob.Name, scheduled)
}

func (p *planner) jobNamed(name string) *batchv1.Job {
	if at := slices.IndexFunc(p.jobs, func(job *batchv1.Job) bool { return job.Name == name }); at >= 0 {
		return p.jobs[at]
	}
	return nil
}

// jobFor returns the Job that an entry of the active list stands for, or nil.
func (p *planner) jobFor(ref corev1.ObjectReference) *batchv1.Job {
	if job := p.jobNamed(ref.Name); job != nil && job.UID == ref.UID {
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
