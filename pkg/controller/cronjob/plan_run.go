package cronjob

import (
	"fmt"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/cronjob/internal/schedule"
)

// manyMissed is the number of missed times above which a run comes with a warning.
const manyMissed = 100

func (p *planner) followSchedule() {
	if schedule.NamesZone(p.timetable.text) {
		p.plan.Notice(plan.Warning("UnsupportedSchedule", "The schedule %q names a time zone; use spec.timeZone for that", p.timetable.text))
	}
	next := p.times(p.timetable).Next(later(p.settledUntil(), p.now))
	switch due := p.due(p.timetable); {
	case due.IsZero() && p.editHoldsBack():
		p.awaitNext(next, "; times before the schedule was edited, at "+p.timetable.format(p.next.editedAt)+", are not run")
	case due.IsZero():
		p.awaitNext(next, "")
	case !due.After(p.tooLateUntil()):
		p.plan.Notice(plan.Warning("MissSchedule", "Missed the starting deadline of the run for %s", p.timetable.format(due)))
		p.awaitNext(next, "; the run for "+p.timetable.format(due)+" was skipped, as its starting deadline has passed")
	default:
		p.start(due)
		p.awaitNext(next, "")
	}
}

func (p *planner) awaitNext(next time.Time, remark string) {
	p.plan.Await(plan.Wait{What: "the next run, at " + p.timetable.format(next) + remark, Until: next})
}

// tooLateUntil is the time up to which runs have missed their starting deadline, or zero.
func (p *planner) tooLateUntil() time.Time {
	deadline := p.cronJob.Spec.StartingDeadlineSeconds
	if deadline == nil || *deadline > p.now.Unix() {
		return time.Time{}
	}
	return time.Unix(p.now.Unix()-*deadline, 0)
}

func (p *planner) start(due time.Time) {
	name, run := p.runName(due), "the run for "+p.timetable.format(due)
	policy := p.cronJob.Spec.ConcurrencyPolicy
	late := p.feedback.MayLandBeside(object.Job, name)
	switch {
	case p.taken(name):
		p.plan.Notice(plan.Warning("FailedCreate", "Cannot start %s: Job %s exists and belongs to someone else", run, name))
		p.plan.Await(plan.Wait{What: fmt.Sprintf("Job %s, which belongs to someone else, to give up the name of %s", name, run)})
	case late != "" && (policy == batchv1.ForbidConcurrent || policy == batchv1.ReplaceConcurrent):
		p.plan.Await(plan.Wait{What: fmt.Sprintf("the outcome of the create of Job %s, which must not run beside %s", late, run)})
	case policy == batchv1.ForbidConcurrent && len(p.active) > 0:
		p.plan.Notice(plan.Normal("JobAlreadyActive", "Not starting %s while a Job is active, as the concurrency policy is Forbid", run))
		p.plan.Await(plan.Wait{What: fmt.Sprintf("Job %s to finish, as the concurrency policy Forbid holds back %s", p.activeNames(), run)})
	case policy == batchv1.ReplaceConcurrent && !p.makeWay():
		p.plan.Await(plan.Wait{What: fmt.Sprintf("Job %s to be deleted, as %s replaces it", p.activeNames(), run)})
	default:
		if p.times(p.timetable).MoreThan(manyMissed, later(p.settledUntil(), p.tooLateUntil()), p.now) {
			p.plan.Notice(plan.Warning("TooManyMissedTimes", "Over %d start times were missed, and only the latest is run", manyMissed))
		}
		p.next.starting = due
		p.plan.Add(plan.CreateObject(p.newJob(due)).Expecting(rules.SameOwner).
			Announce(plan.Normal("SuccessfulCreate", "Created job %s", name)).OrWarn("FailedCreate", "Error creating job: "))
	}
}

// makeWay deletes the active Jobs, and reports whether that has been done. Their successor
// is left to the next pass, so that it never runs beside one whose deletion failed.
func (p *planner) makeWay() (done bool) {
	done = true
	for _, ref := range p.active {
		job := p.jobFor(ref)
		if job != nil && job.DeletionTimestamp != nil {
			continue
		}
		done = false
		if job != nil && p.next.unrecorded.IsZero() {
			p.plan.Add(deleteJob(job))
			p.next.replaced = append(p.next.replaced, job.UID)
		}
	}
	return done
}

func (p *planner) activeNames() string {
	var names []string
	for _, ref := range p.active[:min(len(p.active), plan.MaxNames)] {
		names = append(names, ref.Name)
	}
	return strings.Join(names, ", ")
}

func (p *planner) newJob(due time.Time) *batchv1.Job {
	template := p.cronJob.Spec.JobTemplate
	scheduled := map[string]string{batchv1.CronJobScheduledTimestampAnnotation: p.timetable.format(due)}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: p.cronJob.Namespace, Name: p.runName(due),
			Labels: template.Labels, Annotations: rules.Merged(template.Annotations, scheduled),
			OwnerReferences: []metav1.OwnerReference{object.ControllerRef(p.cronJob)},
		},
		Spec: template.Spec,
	}
}
