package job

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/intervals"
)

func completionMode(job *batchv1.Job) batchv1.CompletionMode {
	return ptr.Deref(job.Spec.CompletionMode, batchv1.NonIndexedCompletion)
}

func knownCompletionMode(job *batchv1.Job) bool {
	return completionMode(job) == batchv1.NonIndexedCompletion || indexed(job)
}

func indexed(job *batchv1.Job) bool { return completionMode(job) == batchv1.IndexedCompletion }

func limitedPerIndex(job *batchv1.Job) bool {
	return indexed(job) && job.Spec.BackoffLimitPerIndex != nil
}

func suspended(job *batchv1.Job) bool { return ptr.Deref(job.Spec.Suspend, false) }

func deleting(job *batchv1.Job) bool { return job.DeletionTimestamp != nil }

func parallelismOf(job *batchv1.Job) int { return int(ptr.Deref(job.Spec.Parallelism, 1)) }

// completionsOf is 0 for a Job that leaves them unset.
func completionsOf(job *batchv1.Job) int { return int(ptr.Deref(job.Spec.Completions, 0)) }

func managedElsewhere(managedBy *string) bool {
	return ptr.Deref(managedBy, batchv1.JobControllerName) != batchv1.JobControllerName
}

// replacementWaits reports whether a deleted pod is replaced only once it has stopped.
func replacementWaits(job *batchv1.Job) bool {
	return job.Spec.PodFailurePolicy != nil || ptr.Deref(job.Spec.PodReplacementPolicy, "") == batchv1.Failed
}

// hasFailed counts a deleted pod as failed at once, unless the Job waits to see how it ends.
func hasFailed(job *batchv1.Job, pod *slim.Pod) bool {
	return pod.Phase == corev1.PodFailed || (pod.Terminating() && !replacementWaits(job))
}

// indexOf returns a pod's completion index. It is valid if it is at least 0 and below the Job's completions.
func indexOf(job *batchv1.Job, pod *slim.Pod) (index int, valid bool) {
	if pod.Index == nil {
		return -1, false
	}
	index = int(pod.Index.Completion)
	return index, index >= 0 && index < completionsOf(job)
}

// indexesIn parses a list such as "1,3-5", and leaves out the indexes that an elastic Job has lost by scaling down.
func indexesIn(job *batchv1.Job, list string) intervals.Set {
	return intervals.Parse(list).Intersect(intervals.Below(completionsOf(job)))
}

func finished(job *slim.Job) bool { return job.Unfinished == nil }

func conditionTrue(status *batchv1.JobStatus, kind batchv1.JobConditionType) bool {
	return conditionOf(status, kind).Status == corev1.ConditionTrue
}

// conditionOf returns the zero condition if there is none of that type.
func conditionOf(status *batchv1.JobStatus, kind batchv1.JobConditionType) batchv1.JobCondition {
	if at := conditionIndex(status.Conditions, kind); at >= 0 {
		return status.Conditions[at]
	}
	return batchv1.JobCondition{}
}

func conditionIndex(conditions []batchv1.JobCondition, kind batchv1.JobConditionType) int {
	return slices.IndexFunc(conditions, func(c batchv1.JobCondition) bool { return c.Type == kind })
}
