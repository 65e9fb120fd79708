package job

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const (
	firstBackoff   = 10 * time.Second
	longestBackoff = 10 * time.Minute
	// longestStreak failures reach longestBackoff, so more need not be remembered.
	longestStreak = 7
)

// streak is the failures since a Job's last success. It is read from the pods, so it survives a restart,
// and remembered as well, so it survives their deletion.
type streak struct {
	// since is the time of our first pass over the Job. A pod that we saw end at that time may have ended long before.
	since time.Time
	// seen has the time at which we first saw each pod ended. It has the failed pods, and the succeeded ones that are yet to be counted.
	seen        map[types.UID]time.Time
	lastSuccess endedPod
	// failed holds the latest failure first.
	failed []endedPod
}

// endedPod is a pod that has ended, and when we first saw that. Its own finish time is by its node's clock, which may be wrong.
type endedPod struct {
	*slim.Pod
	seen time.Time
}

// compare orders by when we saw the pods end, and then by their finish times, both in whole seconds. So a success does not
// end the streak of failures in its own second. If it did, their replacements could use up backoffLimit within that second.
func (e endedPod) compare(other endedPod) int {
	return cmp.Or(cmp.Compare(e.seen.Unix(), other.seen.Unix()), cmp.Compare(e.End.At, other.End.At))
}

// after returns the streak, brought up to date with the Job's pods.
func (s streak) after(job *batchv1.Job, pods []*slim.Pod, now time.Time) streak {
	next := streak{since: cmp.Or(s.since, now), seen: map[types.UID]time.Time{}, lastSuccess: s.lastSuccess}
	note := func(pod *slim.Pod) endedPod {
		next.seen[pod.UID] = cmp.Or(s.seen[pod.UID], now)
		return next.endedPodOf(pod)
	}
	failed := slices.Clone(s.failed)
	for _, pod := range pods {
		switch {
		case pod.Phase == corev1.PodSucceeded && (pod.Tracked || s.since.IsZero()):
			success := note(pod)
			if next.lastSuccess.Pod == nil || success.compare(next.lastSuccess) > 0 {
				next.lastSuccess = success
			}
		case pod.Phase == corev1.PodSucceeded, !hasFailed(job, pod):
			// This is a success that an earlier pass has noted, or a pod that has not ended.
		case pod.Deleting() && !pod.Tracked:
			// Either we deleted this pod ourselves, or an earlier pass has noted its failure.
		default:
			failure := note(pod)
			if !slices.ContainsFunc(s.failed, func(known endedPod) bool { return known.UID == pod.UID }) {
				failed = append(failed, failure)
			}
		}
	}
	if next.lastSuccess.Pod != nil {
		failed = slices.DeleteFunc(failed, func(failure endedPod) bool { return failure.compare(next.lastSuccess) < 0 })
	}
	slices.SortStableFunc(failed, func(a, b endedPod) int { return b.compare(a) })
	next.failed = slices.Clone(failed[:min(len(failed), longestStreak)])
	return next
}

func (s streak) endedPodOf(pod *slim.Pod) endedPod { return endedPod{Pod: pod, seen: s.seen[pod.UID]} }

// until is when pods may be created again.
func (s streak) until() time.Time {
	if len(s.failed) == 0 {
		return time.Time{}
	}
	return s.backoffEnd(s.failed[0], len(s.failed))
}

// retryAt is when an index may run again, given its last failure. It is zero if the index has not failed.
func (s streak) retryAt(last failure) time.Time {
	if last.pod == nil {
		return time.Time{}
	}
	return s.backoffEnd(s.endedPodOf(last.pod), last.attempt())
}

// backoffEnd is the end of the delay after the nth failure in a row. It runs from the pod's finish time, as with stock, but
// that is by the node's clock. In case the clock is ahead, the delay starts no later than when we saw the failure. In case
// it is behind, a failure that we saw happen waits at least as long as the failed pod of any other workload.
func (s streak) backoffEnd(failed endedPod, n int) time.Time {
	end := plan.Earliest(failed.End.At.Time(), failed.seen).Add(plan.Doubling(firstBackoff, longestBackoff, n))
	if soonest := failed.seen.Add(rules.ReplacementDelay(n)); failed.seen.After(s.since) && soonest.After(end) {
		return soonest
	}
	return end
}
