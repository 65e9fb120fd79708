package workload

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

func ofJob(job *batchv1.Job) Facts {
	f := Facts{PodSpec: &job.Spec.Template.Spec, Standing: Running}
	var outcome string
	if ending := slim.NewJob(job).Ending(); ending != nil {
		outcome, f.Finished, f.Standing = string(ending.Type), true, Failed
		if ending.Type == batchv1.JobComplete {
			f.Standing = Healthy
		}
	} else if ptr.Deref(job.Spec.Suspend, false) {
		f.Suspended, f.Standing = true, Held
	}
	succeeded, failed := EndedPods(job)
	f.Summary = words.Joined(", ", outcome, fmt.Sprintf("%d of %d succeeded, %d active, %d failed", succeeded, ptr.Deref(job.Spec.Completions, 1), job.Status.Active, failed))
	if manager := ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName); manager != batchv1.JobControllerName {
		f.ManagedBy = manager
	}
	f.Unobserved = job.Status.StartTime == nil && len(job.Status.Conditions) == 0 && f.ManagedBy == ""
	for _, c := range job.Status.Conditions {
		if isFailure := c.Type == batchv1.JobFailureTarget || c.Type == batchv1.JobFailed; isFailure && c.Status == corev1.ConditionTrue {
			f.Troubles = append(f.Troubles, Trouble{c.Reason, c.Message})
		}
	}
	return f
}

// EndedPods counts a Job's finished pods, including those that are still in uncountedTerminatedPods.
func EndedPods(job *batchv1.Job) (succeeded, failed int64) {
	uncounted := ptr.Deref(job.Status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	return int64(job.Status.Succeeded) + int64(len(uncounted.Succeeded)), int64(job.Status.Failed) + int64(len(uncounted.Failed))
}

func ofCronJob(cronJob *batchv1.CronJob) Facts {
	last := "never run"
	if at := cronJob.Status.LastScheduleTime; at != nil {
		last = "last run " + at.UTC().Format(time.RFC3339)
	}
	return Facts{
		Summary: fmt.Sprintf("%q, %s, %d active", cronJob.Spec.Schedule, last, len(cronJob.Status.Active)),
		PodSpec: &cronJob.Spec.JobTemplate.Spec.Template.Spec, Suspended: ptr.Deref(cronJob.Spec.Suspend, false),
	}
}
