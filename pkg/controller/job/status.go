package job

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// maxListed bounds the uncounted lists, and with them the size of a Job.
const maxListed = 500

// planStatus plans the Job's next status, if it differs from the stored one. It follows from what was observed,
// and never from the other writes of the plan, since those may fail.
func planStatus(p *plan.Plan, s situation) {
	status, countsUrgent := countPods(s)
	status.StartTime, status.Conditions = s.timing.startTime, s.timing.conditions
	events := s.timing.events
	if s.decided {
		interim, _ := s.outcome.stages()
		status.Conditions = withCondition(status.Conditions, s.outcome.condition(interim, s.now))
		wait, podsRemain := remainingPods(s)
		switch {
		case len(s.adoption.Adopt) > 0:
			// The pods that are being adopted have to be stopped and counted too.
		case podsRemain:
			p.Await(wait)
		case countListed(status.UncountedTerminatedPods) == 0:
			status = finishedStatus(status, s.outcome, s.now)
			events = slices.Concat(events, finishEvents(s.job, status, s.outcome))
		}
	}

	stored := s.job.Status
	if rules.SameIfKept(stored.Terminating, status.Terminating) {
		stored.Terminating = status.Terminating
	}
	if equality.Semantic.DeepEqual(stored, status) {
		return
	}
	updated := *s.job
	updated.Status = status
	urgent := countsUrgent || s.decided || len(events) > 0 || deleting(s.job) || !stored.StartTime.Equal(status.StartTime)
	p.SetStatus(&updated, plan.UrgentIf(urgent), events...)
}

// countPods returns the stored status with its counts of pods and indexes brought up to date, and whether they must be written at once.
func countPods(s situation) (status batchv1.JobStatus, urgent bool) {
	job, pods := s.job, s.tally
	var ready int32
	for _, pod := range pods.active {
		if pod.Ready {
			ready++
		}
	}
	status = moveToCounters(job.Status, s.pods)
	status.Active, status.Ready, status.Terminating = rules.Int32(len(pods.active)), &ready, new(rules.Int32(len(pods.terminating)))
	lists := withNewResults(*status.UncountedTerminatedPods, pods)
	newFailure := len(lists.Failed) > len(status.UncountedTerminatedPods.Failed)
	status.UncountedTerminatedPods = &lists

	if indexed(job) {
		status.CompletedIndexes, status.Succeeded = pods.completedIndexes.String(), rules.Int32(pods.succeeded)
		if completionsOf(job) != parallelismOf(job) {
			// The server lets status.succeeded fall only in an elastic Job, whose completions equal its parallelism.
			status.Succeeded = max(status.Succeeded, job.Status.Succeeded)
		}
	}
	if limitedPerIndex(job) {
		status.FailedIndexes = new(pods.failedIndexes.String())
	}
	// A queueing system gives a suspended Job's quota to another as soon as it has no active pod.
	lastPodSuspended := suspended(job) && status.Active == 0 && job.Status.Active > 0
	// JobSet, for one, starts the next Job once all the pods of this one are ready.
	allReady := int(ready) >= wantedActive(job, pods) && ready > ptr.Deref(job.Status.Ready, 0)
	// A new failure is urgent because a deleted pod may still exit with 0, and it stays a failure only once that is stored.
	return status, lastPodSuspended || allReady || newFailure || countListed(&lists) >= maxListed
}

// moveToCounters moves the listed pods that have lost their finalizer, or are gone, to status.succeeded and status.failed.
// pods includes orphans: a listed pod that has lost its owner reference may be adopted again, and must not be counted twice.
func moveToCounters(status batchv1.JobStatus, pods []*slim.Pod) batchv1.JobStatus {
	tracked := sets.New[types.UID]()
	for _, pod := range pods {
		if pod.Tracked {
			tracked.Insert(pod.UID)
		}
	}
	move := func(listed []types.UID, counted int32) (left []types.UID, total int32) {
		for _, uid := range listed {
			if tracked.Has(uid) {
				left = append(left, uid)
			}
		}
		return left, rules.Int32(int64(counted) + int64(len(listed)-len(left)))
	}
	lists := ptr.Deref(status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	lists.Succeeded, status.Succeeded = move(lists.Succeeded, status.Succeeded)
	lists.Failed, status.Failed = move(lists.Failed, status.Failed)
	status.UncountedTerminatedPods = &lists
	return status
}

// withNewResults adds newly finished pods to the uncounted lists, failures first, for as long as there is room.
func withNewResults(lists batchv1.UncountedTerminatedPods, pods tally) batchv1.UncountedTerminatedPods {
	for _, failed := range pods.failures {
		if countsNow := !failed.ignored() && !pods.awaitsRetry(failed); countsNow && countListed(&lists) < maxListed {
			lists.Failed = append(lists.Failed, failed.pod.UID)
		}
	}
	for _, pod := range pods.successes {
		if countListed(&lists) < maxListed {
			lists.Succeeded = append(lists.Succeeded, pod.UID)
		}
	}
	return lists
}

func countListed(lists *batchv1.UncountedTerminatedPods) int {
	return len(lists.Succeeded) + len(lists.Failed)
}

// remainingPods reports whether pods keep a Job with an outcome from finishing, and says which.
func remainingPods(s situation) (wait plan.Wait, remain bool) {
	switch pods := s.tally; {
	case len(pods.active) > 0:
		return plan.Wait{What: "the remaining pods to be deleted", Pods: plan.FirstNames(pods.active)}, true
	case len(pods.terminating) > 0:
		return plan.Wait{What: "the remaining pods to terminate", Pods: plan.FirstNames(pods.terminating)}, true
	case len(pods.tracked) > 0:
		return plan.Wait{What: "finished pods to be counted", Pods: plan.FirstNames(pods.tracked)}, true
	case len(s.feedback.Reserved) > 0:
		return plan.Wait{What: "certainty about a pod whose creation the server did not answer"}, true
	default:
		return plan.Wait{}, false
	}
}

// finishedStatus adds the Complete or Failed condition, and the times that go with it.
func finishedStatus(status batchv1.JobStatus, result outcome, now time.Time) batchv1.JobStatus {
	stamp := statusTime(now)
	_, final := result.stages()
	status.Conditions = withCondition(status.Conditions, result.condition(final, now))
	if status.StartTime == nil {
		// A suspended Job can finish without having started, and some servers refuse a finished Job with no startTime.
		status.StartTime = &stamp
	}
	if result.success {
		status.CompletionTime = &stamp
		if stamp.Before(status.StartTime) {
			// A manager whose clock is ahead of ours started the Job, and it must not complete before it starts.
			status.CompletionTime = status.StartTime
		}
	}
	return status
}

func finishEvents(job *batchv1.Job, status batchv1.JobStatus, result outcome) (events []plan.Event) {
	if !result.success {
		return []plan.Event{plan.Warning(result.reason, "%s", result.message)}
	}
	if job.Spec.Completions != nil && int(status.Succeeded) > completionsOf(job) {
		events = append(events, plan.Warning("TooManySucceededPods", "%d pods succeeded, and only %d had to", status.Succeeded, completionsOf(job)))
	}
	return append(events, plan.Normal("Completed", "Job completed"))
}

// statusTime is now as the server would store it, in whole seconds.
func statusTime(now time.Time) metav1.Time { return metav1.NewTime(now.Truncate(time.Second)) }

func newCondition(kind batchv1.JobConditionType, status corev1.ConditionStatus, reason, message string, now metav1.Time) batchv1.JobCondition {
	return batchv1.JobCondition{Type: kind, Status: status, Reason: reason, Message: message, LastProbeTime: now, LastTransitionTime: now}
}

// withCondition returns a copy of conditions that has condition. One that already has the same type and status is kept as it is.
func withCondition(conditions []batchv1.JobCondition, condition batchv1.JobCondition) []batchv1.JobCondition {
	conditions = slices.Clone(conditions)
	switch at := conditionIndex(conditions, condition.Type); {
	case at < 0:
		conditions = append(conditions, condition)
	case conditions[at].Status != condition.Status:
		conditions[at] = condition
	}
	return conditions
}
