package cronjob

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// withNextStatus returns a copy of the CronJob with its status brought up to date, and whether that differs from what is stored.
func (s situation) withNextStatus(active []corev1.ObjectReference) (next *batchv1.CronJob, changed bool) {
	updated := *s.cronJob
	updated.Status.Active, updated.Status.LastSuccessfulTime = active, s.lastSuccess()
	if run := s.unrecordedRun(); !run.IsZero() {
		updated.Status.LastScheduleTime = new(metav1.NewTime(run))
	}
	// The annotation travels in the status write. The server accepts it there, and such a write cannot change the spec.
	annotate := s.editedSinceLastRun() && s.editedAt.After(s.storedEdit(s.now))
	if annotate {
		updated.Annotations = rules.Merged(updated.Annotations, map[string]string{optin.ScheduleEditedAt: s.editedAt.UTC().Format(time.RFC3339)})
	}
	return &updated, annotate || !equality.Semantic.DeepEqual(s.cronJob.Status, updated.Status)
}

// warnOfUnexpectedJobs warns of running Jobs that the CronJob controls and did not schedule, such as those made by hand.
func warnOfUnexpectedJobs(p *plan.Plan, jobs []*slim.Job, active []corev1.ObjectReference) {
	for _, job := range jobs {
		if running := job.Ending() == nil && job.DeletionTimestamp == nil; running && !isListed(active, job) {
			p.Notice(plan.Warning("UnexpectedJob", "Job %s is not a scheduled run, so the concurrency policy ignores it", job.Name))
		}
	}
}

// unlistedRuns returns references to the Jobs of runs that started after the last one that the stored status records.
func (s situation) unlistedRuns() (refs []corev1.ObjectReference) {
	for _, job := range s.jobs {
		scheduled := unlessFuture(jobfacts.ScheduledTime(job), s.now)
		if job.Name == s.runName(s.lastRun) {
			scheduled = s.lastRun
		}
		if scheduled.After(jobfacts.LastRecorded(s.cronJob)) && !isListed(s.cronJob.Status.Active, job) {
			refs = append(refs, corev1.ObjectReference{
				APIVersion: batchv1.SchemeGroupVersion.String(), Kind: string(object.Job),
				Namespace: job.Namespace, Name: job.Name, UID: job.UID, ResourceVersion: job.ResourceVersion,
			})
		}
	}
	return refs
}

// activeList is the next status.active, and what became of the entries that leave it.
type activeList struct {
	// active refers to the Jobs that may still be running.
	active []corev1.ObjectReference
	// toRead names the active Jobs that the cache does not show. The server must say whether they exist.
	toRead []string
	// missing and replaced leave the list, and no longer count for Forbid or Replace. Someone else has deleted
	// the missing ones, or taken them from the CronJob. We delete the replaced ones.
	missing, replaced []types.UID
	events            []plan.Event
}

// reviewActiveList checks the stored active list, and the runs that it lacks, against the Jobs that exist.
func (s situation) reviewActiveList() (list activeList) {
	for _, ref := range slices.Concat(s.cronJob.Status.Active, s.unlistedRuns()) {
		switch job := s.jobFor(ref); {
		case job != nil && job.Ending() == nil:
			list.active = append(list.active, ref)
		case job != nil:
			list.events = append(list.events, plan.Normal("SawCompletedJob", "Saw completed job: %s, condition: %s", job.Name, job.Ending().Type))
		case slices.Contains(s.last.replaced, ref.UID):
			list.replaced = append(list.replaced, ref.UID)
		case s.confirmedMissing(ref):
			list.missing = append(list.missing, ref.UID)
			list.events = append(list.events, plan.Normal("MissingJob", "Active job went missing: %s", ref.Name))
		default:
			// The cache of Jobs may be behind that of CronJobs, so the Job counts as active until the server says otherwise.
			list.active, list.toRead = append(list.active, ref), append(list.toRead, ref.Name)
		}
	}
	return list
}

func (s situation) confirmedMissing(ref corev1.ObjectReference) bool {
	invalidName := len(validation.IsDNS1123Subdomain(ref.Name)) > 0 // An entry that was edited by hand may be impossible to read.
	return s.feedback.JustRead(object.Job, ref.Name) || slices.Contains(s.last.missing, ref.UID) || invalidName
}

func (s situation) lastSuccess() *metav1.Time {
	last := s.cronJob.Status.LastSuccessfulTime
	for _, job := range s.jobs {
		ending, completed := job.Ending(), job.Status.CompletionTime
		succeeded := ending != nil && ending.Type == batchv1.JobComplete && completed != nil
		if succeeded && (last == nil || last.Before(completed)) {
			last = completed
		}
	}
	return last
}

func isListed(refs []corev1.ObjectReference, job *slim.Job) bool {
	return slices.ContainsFunc(refs, func(ref corev1.ObjectReference) bool { return ref.UID == job.UID && ref.Name == job.Name })
}
