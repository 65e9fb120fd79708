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
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
)

const (
	// A Job waits no longer than this for its CronJob, whose controller may be turned off.
	longestHold = time.Minute
	holdRecheck = time.Second
)

// observed is all that the planner knows.
type observed struct {
	job *batchv1.Job
	// cronJob has the name of the Job's controller, or is nil.
	cronJob *batchv1.CronJob
	// heldSince is when the expired Job was first kept for its CronJob.
	heldSince time.Time
}

func expires(job *batchv1.Job) bool {
	ending := jobfacts.Ending(job)
	return job.Spec.TTLSecondsAfterFinished != nil && job.DeletionTimestamp == nil && ending != nil && !ending.LastTransitionTime.IsZero()
}

func expiry(job *batchv1.Job) time.Time {
	return jobfacts.Ending(job).LastTransitionTime.Add(time.Duration(*job.Spec.TTLSecondsAfterFinished) * time.Second)
}

// decide plans for a Job that expires.
func decide(o observed, now time.Time) (p plan.Plan, heldSince time.Time) {
	if at := expiry(o.job); now.Before(at) {
		p.Await(plan.Wait{What: "the Job's time to live to pass", Until: at})
		return p, time.Time{}
	}
	heldSince = cmp.Or(o.heldSince, now)
	if o.unrecordedRun() && now.Sub(heldSince) < longestHold {
		p.Await(plan.Wait{What: "CronJob " + o.cronJob.Name + " to record this run and its end"})
		p.Wake(now.Add(holdRecheck))
		return p, heldSince
	}
	// The TTL may have been raised since the version that we see.
	p.Add(plan.DeleteObject(o.job).Unchanged().Propagate(metav1.DeletePropagationForeground))
	return p, heldSince
}

// unrecordedRun reports whether the Job's going would make its CronJob start the run again, or miss how it ended.
func (o observed) unrecordedRun() bool {
	if o.cronJob == nil || o.cronJob.UID != object.OwnerOf(o.job).UID {
		return false
	}
	return jobfacts.ScheduledTime(o.job).After(jobfacts.LastRecorded(o.cronJob)) ||
		slices.ContainsFunc(o.cronJob.Status.Active, func(ref corev1.ObjectReference) bool { return ref.UID == o.job.UID })
}
