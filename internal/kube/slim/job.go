package slim

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Job has the fields that are read of a finished Job. An unfinished one is also kept whole.
type Job struct {
	// ObjectMeta lacks the annotation of "kubectl apply".
	metav1.ObjectMeta
	Spec   JobSpec
	Status batchv1.JobStatus
	// Unfinished is the API object, or nil if the Job has finished.
	Unfinished *batchv1.Job
}

// JobSpec is the part of a Job's spec that matters after its end.
type JobSpec struct {
	TTLSecondsAfterFinished *int32
	ManagedBy               *string
}

// NewJob returns the record of job, which nobody may change afterwards.
func NewJob(job *batchv1.Job) *Job {
	record := &Job{
		ObjectMeta: withoutLastApplied(job.ObjectMeta), Status: job.Status,
		Spec: JobSpec{TTLSecondsAfterFinished: job.Spec.TTLSecondsAfterFinished, ManagedBy: job.Spec.ManagedBy},
	}
	if record.Ending() == nil {
		record.Unfinished = job
	}
	return record
}

// Kind lets object.KindOf recognise this type.
func (*Job) Kind() object.Kind { return object.Job }

// Ending returns the Complete or Failed condition of a finished Job, and nil for any other.
func (j *Job) Ending() *batchv1.JobCondition {
	for i, condition := range j.Status.Conditions {
		if (condition.Type == batchv1.JobComplete || condition.Type == batchv1.JobFailed) && condition.Status == corev1.ConditionTrue {
			return &j.Status.Conditions[i]
		}
	}
	return nil
}
