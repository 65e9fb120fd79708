package job

import (
	"slices"
	"sort"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// replay goes through the results that are yet to be counted in the order of their times,
// so that a Job ends the same way however late we look at it.
type replay struct {
	job  *batchv1.Job
	pods []*slim.Pod
	now  slim.Time
}

// firstOutcome returns the earliest outcome that the pods brought about before the deadline, which may be zero.
func (r replay) firstOutcome(deadline time.Time) (outcome, bool) {
	moments := []slim.Time{0}
	for _, pod := range r.pods {
		if at := r.resultTime(pod); deadline.IsZero() || at < slim.TimeOf(deadline) {
			moments = append(moments, at)
		}
	}
	slices.Sort(moments)
	moments = slices.Compact(moments)
	// Further results never undo an outcome, so a binary search finds the first moment that has one, or else ends at the last moment.
	first := sort.Search(len(moments)-1, func(i int) bool {
		_, decided := r.outcomeAt(moments[i])
		return decided
	})
	return r.outcomeAt(moments[first])
}

// outcomeAt returns the outcome that the Job had at a past moment, when the pods that ended later were still running.
func (r replay) outcomeAt(moment slim.Time) (outcome, bool) {
	pods := slices.Clone(r.pods)
	for i, pod := range pods {
		if r.resultTime(pod) > moment {
			running := *pod
			// We cannot tell which restarts had happened by that moment, so none counts. Those of a pod that has ended never do anyway.
			running.Phase, running.DeleteAsked, running.End, running.TotalRestarts = corev1.PodRunning, 0, nil, 0
			pods[i] = &running
		}
	}
	return outcomeOfResults(r.job, tallyPods(r.job, pods))
}

// resultTime is when a pod stopped being active. It is zero for a pod that adds no result: one that is active or has no finalizer.
func (r replay) resultTime(pod *slim.Pod) slim.Time {
	switch {
	case pod.Active() || !pod.Tracked:
		return 0
	case pod.Terminating():
		return min(pod.DeleteAsked, r.now)
	case pod.Phase == corev1.PodSucceeded && !pod.End.AtByNode:
		// The node did not say when the pod finished, so we cannot assume that it was before the deadline.
		return r.now
	case pod.Phase == corev1.PodFailed && pod.Deleting() && !replacementWaits(r.job):
		return min(pod.DeleteAsked, pod.End.At, r.now)
	default:
		return min(pod.End.At, r.now)
	}
}
