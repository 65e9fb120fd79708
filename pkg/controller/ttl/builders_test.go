package ttl

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// finishedJob ended a minute ago.
func finishedJob(ttl int32, options ...func(*slim.Job)) *slim.Job {
	return plantest.With(&slim.Job{
		ObjectMeta: plantest.Meta("job"), Spec: slim.JobSpec{TTLSecondsAfterFinished: &ttl},
		Status: batchv1.JobStatus{Conditions: []batchv1.JobCondition{
			{Type: batchv1.JobFailureTarget, Status: corev1.ConditionTrue, LastTransitionTime: plantest.Ago(time.Hour)},
			{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, LastTransitionTime: plantest.Ago(time.Minute)},
		}},
	}, options...)
}
