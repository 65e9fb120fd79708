package cronjob

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
)

// report works out the active list, and plans the status. Every change is urgent, as deletions wait for it.
func (p *planner) report() {
	events := p.review(slices.Concat(p.cronJob.Status.Active, p.unlistedRuns()))
	for _, job := range p.jobs {
		if jobfacts.Ending(job) == nil && job.DeletionTimestamp == nil && !lists(p.active, job) {
			p.plan.Notice(plan.Warning("UnexpectedJob", "Job %s is not a scheduled run, so the concurrency policy ignores it", job.Name))
		}
	}

	updated := *p.cronJob
	updated.Status.Active, updated.Status.LastSuccessfulTime = p.active, p.lastSuccess()
	if p.lastRun.After(jobfacts.LastRecorded(p.cronJob)) {
		updated.Status.LastScheduleTime, p.next.unrecorded = new(metav1.NewTime(p.lastRun)), p.lastRun
	}
	// The server takes annotations along with a status, and then leaves the spec alone.
	annotate := p.editHoldsBack() && p.next.editedAt.After(p.storedEdit())
	if annotate {
		updated.Annotations = rules.Merged(updated.Annotations, map[string]string{editedAnnotation: p.next.editedAt.UTC().Format(time.RFC3339)})
	}
	if annotate || !equality.Semantic.DeepEqual(p.cronJob.Status, updated.Status) {
		p.plan.SetStatus(&updated, true, events...)
	}
}

// unlistedRuns refers to the Jobs of the runs that the stored status knows nothing of.
func (p *planner) unlistedRuns() (refs []corev1.ObjectReference) {
	for _, job := range p.jobs {
		scheduled := p.unlessFuture(jobfacts.ScheduledTime(job))
		if job.Name == p.runName(p.lastRun) {
			scheduled = p.lastRun
		}
		if scheduled.After(jobfacts.LastRecorded(p.cronJob)) && !lists(p.cronJob.Status.Active, job) {
			refs = append(refs, corev1.ObjectReference{
				APIVersion: batchv1.SchemeGroupVersion.String(), Kind: string(object.Job),
				Namespace: job.Namespace, Name: job.Name, UID: job.UID, ResourceVersion: job.ResourceVersion,
			})
		}
	}
	return refs
}

// review keeps as active those of refs that may still be running, and returns the events about the others.
func (p *planner) review(refs []corev1.ObjectReference) (events []plan.Event) {
	for _, ref := range refs {
		switch job := p.jobFor(ref); {
		case job != nil && jobfacts.Ending(job) == nil:
			p.active = append(p.active, ref)
		case job != nil:
			events = append(events, plan.Normal("SawCompletedJob", "Saw completed job: %s, condition: %s", job.Name, jobfacts.Ending(job).Type))
		case slices.Contains(p.last.replaced, ref.UID):
			p.next.replaced = append(p.next.replaced, ref.UID)
		case p.confirmedMissing(ref):
			p.next.missing = append(p.next.missing, ref.UID)
			events = append(events, plan.Normal("MissingJob", "Active job went missing: %s", ref.Name))
		default:
			// The cache of Jobs may be behind that of CronJobs.
			p.active = append(p.active, ref)
			if len(p.plan.Writes) < plan.MaxWrites {
				p.plan.Add(plan.ReadObject(object.Job, ref.Name))
			}
		}
	}
	return events
}

func (p *planner) confirmedMissing(ref corev1.ObjectReference) bool {
	return p.feedback.JustRead(object.Job, ref.Name) || slices.Contains(p.last.missing, ref.UID) ||
		// A hand-edited entry can have a name that no request could ask for.
		len(validation.IsDNS1123Subdomain(ref.Name)) > 0
}

func (p *planner) lastSuccess() *metav1.Time {
	last := p.cronJob.Status.LastSuccessfulTime
	for _, job := range p.jobs {
		ending, completed := jobfacts.Ending(job), job.Status.CompletionTime
		if ending != nil && ending.Type == batchv1.JobComplete && completed != nil && (last == nil || last.Before(completed)) {
			last = completed
		}
	}
	return last
}

func lists(refs []corev1.ObjectReference, job *batchv1.Job) bool {
	return slices.ContainsFunc(refs, func(ref corev1.ObjectReference) bool { return ref.UID == job.UID && ref.Name == job.Name })
}
