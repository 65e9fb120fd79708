package cronjob

import (
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/cronjob/internal/schedule"
)

// manyMissed is the number of missed times above which a run comes with a warning.
const manyMissed = 100

// plannedRun is what the next pass must remember of the writes for a run.
type plannedRun struct {
	// starting is the time of the run, if the plan creates its Job.
	starting time.Time
	// replaced are the Jobs that the plan deletes to make way for the run.
	replaced []types.UID
}

// followSchedule starts the run that is due, if there is one, and waits for the next.
func followSchedule(p *plan.Plan, s situation, active []corev1.ObjectReference) (run plannedRun) {
	if schedule.NamesZone(s.timetable.text) {
		p.Notice(plan.Warning("UnsupportedSchedule", "The schedule %q names a time zone; use spec.timeZone for that", s.timetable.text))
	}
	var remark string
	switch due := s.due(s.timetable); {
	case due.IsZero() && s.editedSinceLastRun():
		remark = "; times before the schedule was edited, at " + s.timetable.format(s.editedAt) + ", are not run"
	case due.IsZero():
		// Every scheduled time so far has been dealt with.
	case !due.After(s.tooLateUntil()):
		p.Notice(plan.Warning("MissSchedule", "Missed the starting deadline of the run for %s", s.timetable.format(due)).As(plan.Blocking))
		remark = "; the run for " + s.timetable.format(due) + " was skipped, as its starting deadline has passed"
	default:
		run = startRun(p, s, active, due)
	}
	next := s.times(s.timetable).Next(later(s.settledUntil(), s.now))
	p.Await(plan.Wait{What: "the next run, at " + s.timetable.format(next) + remark, Until: next})
	return run
}

// tooLateUntil is the time up to which runs have missed their starting deadline, or zero.
func (s situation) tooLateUntil() time.Time {
	deadline := s.cronJob.Spec.StartingDeadlineSeconds
	if deadline == nil || *deadline > s.now.Unix() {
		return time.Time{}
	}
	return time.Unix(s.now.Unix()-*deadline, 0)
}

// startRun creates the Job of the run that is due, unless its name is taken or the concurrency policy stands in the way.
func startRun(p *plan.Plan, s situation, active []corev1.ObjectReference, due time.Time) plannedRun {
	name, run := s.runName(due), "the run for "+s.timetable.format(due)
	policy := s.cronJob.Spec.ConcurrencyPolicy
	unknownCreate := s.feedback.MayLandBeside(object.Job, name)
	switch {
	case s.taken(name):
		p.Notice(plan.Warning("FailedCreate", "Cannot start %s: Job %s exists and belongs to someone else", run, name).As(plan.Blocking))
		p.Await(plan.Wait{What: fmt.Sprintf("Job %s, which belongs to someone else, to give up the name of %s", name, run)})
	case unknownCreate != "" && (policy == batchv1.ForbidConcurrent || policy == batchv1.ReplaceConcurrent):
		p.Await(plan.Wait{What: fmt.Sprintf("the outcome of the create of Job %s, which must not run beside %s", unknownCreate, run)})
	case policy == batchv1.ForbidConcurrent && len(active) > 0:
		p.Notice(plan.Normal("JobAlreadyActive", "Not starting %s while a Job is active, as the concurrency policy is Forbid", run))
		p.Await(plan.Wait{What: fmt.Sprintf("Job %s to finish, as the concurrency policy Forbid holds back %s", firstNames(active), run)})
	case policy == batchv1.ReplaceConcurrent && slices.ContainsFunc(active, s.notYetDeleted):
		// A later pass creates the new Job, so that it never runs beside one whose deletion failed.
		p.Await(plan.Wait{What: fmt.Sprintf("Job %s to be deleted, as %s replaces it", firstNames(active), run)})
		var replaced []types.UID
		for _, job := range s.replaceableJobs(active) {
			p.Add(deleteJob(job).Because(rules.Replaced, run+" takes its place"))
			replaced = append(replaced, job.UID)
		}
		return plannedRun{replaced: replaced}
	default:
		if s.times(s.timetable).MoreThan(manyMissed, later(s.settledUntil(), s.tooLateUntil()), s.now) {
			p.Notice(plan.Warning("TooManyMissedTimes", "Over %d start times were missed, and only the latest is run", manyMissed))
		}
		p.Add(plan.CreateObject(s.newJob(due)).Expecting(rules.SameOwner).
			Announce(plan.Normal("SuccessfulCreate", "Created job %s", name)).OrWarn("FailedCreate", "Error creating job: "))
		return plannedRun{starting: due}
	}
	return plannedRun{}
}

// notYetDeleted reports whether the Job of an entry in the active list may still run. That includes a Job that the cache lacks.
func (s situation) notYetDeleted(ref corev1.ObjectReference) bool {
	job := s.jobFor(ref)
	return job == nil || job.DeletionTimestamp == nil
}

// replaceableJobs returns the active Jobs that may be deleted now. While a run is unrecorded there are none,
// since only its Job would keep that run from starting again after a restart.
func (s situation) replaceableJobs(active []corev1.ObjectReference) (jobs []*slim.Job) {
	if !s.unrecordedRun().IsZero() {
		return nil
	}
	for _, ref := range active {
		if job := s.jobFor(ref); job != nil && job.DeletionTimestamp == nil {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

func firstNames(refs []corev1.ObjectReference) string {
	var names []string
	for _, ref := range refs[:min(len(refs), plan.MaxNames)] {
		names = append(names, ref.Name)
	}
	return strings.Join(names, ", ")
}

func (s situation) newJob(due time.Time) *batchv1.Job {
	template := s.cronJob.Spec.JobTemplate
	scheduled := map[string]string{batchv1.CronJobScheduledTimestampAnnotation: s.timetable.format(due)}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.cronJob.Namespace, Name: s.runName(due),
			Labels: template.Labels, Annotations: rules.Merged(template.Annotations, scheduled),
			OwnerReferences: []metav1.OwnerReference{object.ControllerRef(s.cronJob)},
		},
		Spec: template.Spec,
	}
}
