package ttl

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
)

const (
	// An expired Job waits at most this long for its CronJob to record it, as the CronJob controller may be turned off.
	longestCronJobWait = time.Minute
	cronJobRecheck     = time.Second
)

// observed is all that the planner knows.
type observed struct {
	job *slim.Job
	// cronJob is the CronJob that the Job's controller reference names, or nil. It may be a newer one of the same name.
	cronJob *batchv1.CronJob
	// waitingSince is when a pass first found the Job expired. It is the planner's memory.
	waitingSince time.Time
}

// expires reports whether a Job has finished, has a time to live, and is not being deleted already.
func expires(job *slim.Job) bool {
	ending := job.Ending()
	finished := ending != nil && !ending.LastTransitionTime.IsZero()
	return finished && job.Spec.TTLSecondsAfterFinished != nil && job.DeletionTimestamp == nil
}

func expiry(job *slim.Job) time.Time {
	return job.Ending().LastTransitionTime.Add(time.Duration(*job.Spec.TTLSecondsAfterFinished) * time.Second)
}

// decide plans for a finished Job that has a time to live.
func decide(o observed, now time.Time) (p plan.Plan, waitingSince time.Time) {
	if at := expiry(o.job); now.Before(at) {
		p.Await(plan.Wait{What: "the Job's time to live to pass", Until: at})
		return p, time.Time{}
	}
	waitingSince = cmp.Or(o.waitingSince, now)
	if o.unrecordedRun() && now.Sub(waitingSince) < longestCronJobWait {
		p.Await(plan.Wait{What: "CronJob " + o.cronJob.Name + " to record this run and its end"})
		p.Wake(now.Add(cronJobRecheck))
		return p, waitingSince
	}
	// The TTL may have been raised since the version that we see, and then the delete must fail.
	p.Add(plan.DeleteObject(o.job).Unchanged().Propagate(metav1.DeletePropagationForeground).
		Because(rules.Expired, "its ttlSecondsAfterFinished has passed"))
	return p, waitingSince
}

// unrecordedRun reports whether deleting the Job now would make its CronJob start the run again, or miss how it ended.
func (o observed) unrecordedRun() bool {
	if o.cronJob == nil || o.cronJob.UID != object.OwnerOf(o.job).UID {
		return false
	}
	return jobfacts.ScheduledTime(o.job).After(jobfacts.LastRecorded(o.cronJob)) ||
		slices.ContainsFunc(o.cronJob.Status.Active, func(ref corev1.ObjectReference) bool { return ref.UID == o.job.UID })
}
