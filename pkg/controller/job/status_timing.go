package job

import (
	"math"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// From this minor version on, a suspended Job has no startTime.
const clearsStartTimeSince = 36

func resuming(job *batchv1.Job) bool {
	return !suspended(job) && conditionTrue(&job.Status, batchv1.JobSuspended)
}

// startTimeRefused reports whether the server has refused the new startTime of the Job that is being resumed. Early patch
// releases of Kubernetes do that, and we know only the minor version, so we find out by trying.
func startTimeRefused(o observed) bool {
	failure := o.feedback.Failed(plan.UpdateStatus, object.Job)
	justRefused := failure != nil && apierrors.IsInvalid(failure.Err)
	return resuming(o.job) && (o.memory.startTimeRefused || justRefused)
}

// timing is the part of the next status that says since when a Job has been running.
type timing struct {
	startTime *metav1.Time
	// conditions are the stored ones, with Suspended brought up to date. events announce a change of Suspended.
	conditions []batchv1.JobCondition
	events     []plan.Event
}

// timingOf keeps startTime and the Suspended condition in step with spec.suspend. The condition becomes true only once the
// Job is idle, with no pod active, being adopted or perhaps being created, because other controllers take it to mean that.
func timingOf(o observed, idle bool, now time.Time) timing {
	job, stamp := o.job, statusTime(now)
	t := timing{startTime: job.Status.StartTime, conditions: job.Status.Conditions}
	if t.startTime == nil && !suspended(job) {
		t.startTime = &stamp
	}
	resumed := newCondition(batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", "Job resumed", stamp)
	_, outcomeStored := storedOutcome(job)
	switch {
	case outcomeStored, deleting(job):
		// A Job that is ending can be neither suspended nor resumed.
	case resuming(job):
		t.conditions, t.events = withCondition(t.conditions, resumed), []plan.Event{plan.Normal("Resumed", "Job resumed")}
		if !startTimeRefused(o) {
			t.startTime = &stamp
		}
	case resumedEarly(job, o.memory.suspendedAt):
		// The server allows no new startTime here, so the deadline runs from the condition's transition time.
		// The old condition may be false already, and is dropped so that this time is renewed.
		others := slices.DeleteFunc(slices.Clone(t.conditions), func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobSuspended })
		t.conditions, t.events = withCondition(others, resumed), []plan.Event{plan.Normal("Resumed", "Job resumed")}
	case suspended(job) && idle && !conditionTrue(&job.Status, batchv1.JobSuspended):
		t.conditions = withCondition(t.conditions, newCondition(batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended", "Job suspended", stamp))
		t.events = []plan.Event{plan.Normal("Suspended", "Job suspended")}
		if o.serverMinor >= clearsStartTimeSince {
			t.startTime = nil
		}
	}
	return t
}

// resumedEarly reports whether a suspension has ended before its condition could be stored.
func resumedEarly(job *batchv1.Job, suspendedAt time.Time) bool {
	recorded := conditionOf(&job.Status, batchv1.JobSuspended).LastTransitionTime
	return !suspended(job) && !suspendedAt.IsZero() && recorded.Unix() < suspendedAt.Unix()
}

// deadline is when activeDeadlineSeconds run out, and zero if they do not.
func (t timing) deadline(job *batchv1.Job) time.Time {
	seconds := job.Spec.ActiveDeadlineSeconds
	if seconds == nil || suspended(job) || *seconds > math.MaxInt64/int64(time.Second) {
		return time.Time{}
	}
	since := t.startTime.Time
	// Where the server kept the old startTime, only the condition says when the Job was resumed.
	if at := conditionIndex(t.conditions, batchv1.JobSuspended); at >= 0 && t.conditions[at].LastTransitionTime.After(since) {
		since = t.conditions[at].LastTransitionTime.Time
	}
	return since.Add(time.Duration(*seconds) * time.Second)
}
