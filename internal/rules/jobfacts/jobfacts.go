// Package jobfacts has what code outside the Job controller needs to know of a Job: which run of a CronJob it is, and how near it is to failing.
package jobfacts

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// RunName is the name of the Job for a CronJob's run. While that Job exists, the run cannot be started again.
func RunName(cronJob string, scheduled time.Time) string {
	return fmt.Sprintf("%s-%d", cronJob, scheduled.Unix()/60)
}

// ScheduledTime returns the time of the run that job was made for. It is zero unless the Job's annotation, name and
// controller reference all agree on the run. So it is zero for a Job that was made by hand.
func ScheduledTime(job metav1.Object) time.Time {
	scheduled, err := time.Parse(time.RFC3339, job.GetAnnotations()[batchv1.CronJobScheduledTimestampAnnotation])
	if owner := object.OwnerOf(job); err != nil || !owner.Is(object.CronJob) || job.GetName() != RunName(owner.Name, scheduled) {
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
