package job

import (
	"math"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// From this minor version on, a suspended Job has no startTime.
const clearsStartTimeSince = 36

func resuming(job *batchv1.Job) bool {
	return !suspended(job) && holds(&job.Status, batchv1.JobSuspended)
}

// startTimeFixed reports whether the server has refused this resumption's new startTime. Early patch
// releases do, and their minor version does not tell them from the later ones.
func startTimeFixed(o observed) bool {
	failure := o.feedback.Failed(plan.UpdateStatus, object.Job)
	return resuming(o.job) && (o.memory.startTimeFixed || failure != nil && apierrors.IsInvalid(failure.Err))
}

// followSuspension keeps startTime and the Suspended condition in step with spec.suspend.
// The condition waits until the Job is idle, with no pod active or on its way: others take it to mean that.
func (d *draft) followSuspension(serverMinor int, remembered memory, idle bool) {
	if d.StartTime == nil && !suspended(d.job) {
		d.StartTime = &d.now
	}
	switch _, ending := storedOutcome(d.job); {
	case ending, deleting(d.job):
	case resuming(d.job):
		d.setCondition(batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", "Job resumed")
		d.events = append(d.events, plan.Normal("Resumed", "Job resumed"))
		if !remembered.startTimeFixed {
			d.StartTime = &d.now
		}
	case d.resumedEarly(remembered.suspendedAt):
		// The server keeps the startTime, so the deadline runs from the condition, which must be a new one.
		d.Conditions = slices.DeleteFunc(d.Conditions, func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobSuspended })
		d.setCondition(batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", "Job resumed")
		d.events = append(d.events, plan.Normal("Resumed", "Job resumed"))
	case suspended(d.job) && idle && !holds(&d.JobStatus, batchv1.JobSuspended):
		d.setCondition(batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended", "Job suspended")
		d.events = append(d.events, plan.Normal("Suspended", "Job suspended"))
		if serverMinor >= clearsStartTimeSince {
			d.StartTime = nil
		}
	}
}

// resumedEarly reports whether a suspension has ended before its condition could be stored.
func (d *draft) resumedEarly(suspendedAt time.Time) bool {
	recorded := conditionOf(&d.JobStatus, batchv1.JobSuspended).LastTransitionTime
	return !suspended(d.job) && !suspendedAt.IsZero() && recorded.Unix() < suspendedAt.Unix()
}

// deadline is when activeDeadlineSeconds run out, and zero if they do not.
func (d *draft) deadline() time.Time {
	seconds := d.job.Spec.ActiveDeadlineSeconds
	if seconds == nil || suspended(d.job) || *seconds > math.MaxInt64/int64(time.Second) {
		return time.Time{}
	}
	since := d.StartTime.Time
	// Where the server kept the old startTime, only the condition says when the Job was resumed.
	if resumed := conditionOf(&d.JobStatus, batchv1.JobSuspended).LastTransitionTime; resumed.After(since) {
		since = resumed.Time
	}
	return since.Add(time.Duration(*seconds) * time.Second)
}
