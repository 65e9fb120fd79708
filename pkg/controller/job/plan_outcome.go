package job

import (
	"fmt"
	"math"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/intervals"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
)

// outcome is how a Job ends, and why.
type outcome struct {
	success         bool
	reason, message string
}

// stages returns the condition that settles the outcome, and the one that follows once every pod has stopped and been counted.
func (o outcome) stages() (interim, final batchv1.JobConditionType) {
	if o.success {
		return batchv1.JobSuccessCriteriaMet, batchv1.JobComplete
	}
	return batchv1.JobFailureTarget, batchv1.JobFailed
}

func (o outcome) condition(kind batchv1.JobConditionType, now time.Time) batchv1.JobCondition {
	return newCondition(kind, corev1.ConditionTrue, o.reason, o.message, statusTime(now))
}

func storedOutcome(job *batchv1.Job) (outcome, bool) {
	for _, interim := range []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobFailureTarget} {
		if c := conditionOf(&job.Status, interim); c.Status == corev1.ConditionTrue {
			return outcome{success: interim == batchv1.JobSuccessCriteriaMet, reason: c.Reason, message: c.Message}, true
		}
	}
	return outcome{}, false
}

// outcomeOf returns how the Job ends, or false if that is still open. A stored outcome is final. Otherwise, if the Job has
// grounds for several outcomes, the one that came about first wins.
func outcomeOf(job *batchv1.Job, owned []*slim.Pod, pods tally, deadline, now time.Time) (outcome, bool) {
	if stored, found := storedOutcome(job); found {
		return stored, true
	}
	past := replay{job: job, pods: owned, now: slim.TimeOf(now)}
	if !deadline.IsZero() && !now.Before(deadline) {
		if inTime, decided := past.firstOutcome(deadline); decided {
			return inTime, true
		}
		return outcome{reason: batchv1.JobReasonDeadlineExceeded, message: "Job was active longer than specified deadline"}, true
	}
	if _, decided := outcomeOfResults(job, pods); !decided {
		return outcome{}, false
	}
	return past.firstOutcome(time.Time{})
}

// outcomeOfResults returns the outcome that the pods amount to at one moment, if any. Failure beats success.
func outcomeOfResults(job *batchv1.Job, pods tally) (outcome, bool) {
	if reason, message := whyFailed(job, pods); reason != "" {
		return outcome{reason: reason, message: message}, true
	}
	reason, message := whySucceeded(job, pods)
	return outcome{success: true, reason: reason, message: message}, reason != ""
}

func whyFailed(job *batchv1.Job, pods tally) (reason, message string) {
	fatal := slices.IndexFunc(pods.failures, func(f failure) bool { return f.action == batchv1.PodFailurePolicyActionFailJob })
	backoffLimit := int64(ptr.Deref(job.Spec.BackoffLimit, math.MaxInt32))
	failedIndexes := pods.failedIndexes.Len()
	switch {
	case fatal >= 0:
		return batchv1.JobReasonPodFailurePolicy, pods.failures[fatal].message
	case jobfacts.TriesLeft(backoffLimit, pods.failed, restarts(job, pods)) <= 0:
		return batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit"
	case failedIndexes > int(ptr.Deref(job.Spec.MaxFailedIndexes, math.MaxInt32)):
		return batchv1.JobReasonMaxFailedIndexesExceeded, "Job has exceeded the specified maximal number of failed indexes"
	case failedIndexes > 0 && failedIndexes+pods.completedIndexes.Len() >= completionsOf(job):
		return batchv1.JobReasonFailedIndexes, "Job has failed indexes"
	default:
		return "", ""
	}
}

// restarts counts the container failures that a kubelet retries within the same pod.
func restarts(job *batchv1.Job, pods tally) (total int64) {
	if job.Spec.Template.Spec.RestartPolicy != corev1.RestartPolicyOnFailure {
		return 0
	}
	for _, pod := range slices.Concat(pods.active, pods.terminating) {
		if pod.Phase != corev1.PodUnknown {
			total += int64(pod.TotalRestarts)
		}
	}
	return total
}

func whySucceeded(job *batchv1.Job, pods tally) (reason, message string) {
	for i, rule := range ptr.Deref(job.Spec.SuccessPolicy, batchv1.SuccessPolicy{}).Rules {
		if satisfies(job, pods.completedIndexes, rule) {
			return batchv1.JobReasonSuccessPolicy, fmt.Sprintf("Matched rules at index %d", i)
		}
	}
	if len(pods.active) == 0 && pods.succeeded >= int64(ptr.Deref(job.Spec.Completions, 1)) {
		return batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods"
	}
	return "", ""
}

func satisfies(job *batchv1.Job, completed intervals.Set, rule batchv1.SuccessPolicyRule) bool {
	eligible := intervals.Below(completionsOf(job))
	if rule.SucceededIndexes != nil {
		eligible = indexesIn(job, *rule.SucceededIndexes)
	}
	needed := eligible.Len()
	if rule.SucceededCount != nil {
		needed = int(*rule.SucceededCount)
	}
	return completed.Intersect(eligible).Len() >= max(needed, 1)
}
