// Package jobfacts reads from a Job what the controllers around it need to know: how it ended, and which run of a CronJob it is.
package jobfacts

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Ending returns the Complete or Failed condition of a finished Job, and nil for any other.
func Ending(job *batchv1.Job) *batchv1.JobCondition {
	for i, condition := range job.Status.Conditions {
		if (condition.Type == batchv1.JobComplete || condition.Type == batchv1.JobFailed) && condition.Status == corev1.ConditionTrue {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

// RunName is the name of the Job for a CronJob's run. While that Job exists, the run cannot be started again.
func RunName(cronJob string, scheduled time.Time) string {
	return fmt.Sprintf("%s-%d", cronJob, scheduled.Unix()/60)
}

// ScheduledTime returns the time of the run that job was made for. It is zero unless the Job's annotation, name and
// controller reference all agree on that, and so for a Job that was made by hand.
func ScheduledTime(job *batchv1.Job) time.Time {
	scheduled, err := time.Parse(time.RFC3339, job.Annotations[batchv1.CronJobScheduledTimestampAnnotation])
	if owner := object.OwnerOf(job); err != nil || !owner.Is(object.CronJob) || job.Name != RunName(owner.Name, scheduled) {
		return time.Time{}
	}
	return scheduled.Truncate(time.Second).UTC()
}

// LastRecorded returns the time of the latest run that a CronJob's status shows, or zero.
func LastRecorded(cronJob *batchv1.CronJob) time.Time {
	if last := cronJob.Status.LastScheduleTime; last != nil {
		return last.Time
	}
	return time.Time{}
}
