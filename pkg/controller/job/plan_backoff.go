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
	// since is the time of the first pass.
	since time.Time
	// seen has when we first saw the end of each failed pod, and of each succeeded one that is yet to be counted.
	seen        map[types.UID]time.Time
	lastSuccess ending
	// failed holds the latest failure first.
	failed []ending
}

// ending is a pod that has ended, and when we first saw that. Its own finish time is by its node's clock, which may be wrong.
type ending struct {
	*slim.Pod
	seen time.Time
}

// compare goes by whole seconds. If a success excused the failures of its own second, they could use up backoffLimit within it.
func (e ending) compare(other ending) int {
	return cmp.Or(cmp.Compare(e.seen.Unix(), other.seen.Unix()), cmp.Compare(e.End.At, other.End.At))
}

// after returns the streak once it has taken note of a Job's pods.
func (s streak) after(job *batchv1.Job, pods []*slim.Pod, now time.Time) streak {
	next := streak{since: cmp.Or(s.since, now), seen: map[types.UID]time.Time{}, lastSuccess: s.lastSuccess}
	note := func(pod *slim.Pod) ending {
		next.seen[pod.UID] = cmp.Or(s.seen[pod.UID], now)
		return next.endingOf(pod)
	}
	failed := slices.Clone(s.failed)
	for _, pod := range pods {
		switch {
		case pod.Phase == corev1.PodSucceeded && (pod.Tracked || s.since.IsZero()):
			if success := note(pod); next.lastSuccess.Pod == nil || success.compare(next.lastSuccess) > 0 {
				next.lastSuccess = success
			}
		case pod.Phase == corev1.PodSucceeded, !hasFailed(job, pod):
		case pod.Deleting() && !pod.Tracked:
			// We removed this one ourselves, or have noted it before.
		default:
			if failure := note(pod); !slices.ContainsFunc(s.failed, func(known ending) bool { return known.UID == pod.UID }) {
				failed = append(failed, failure)
			}
		}
	}
	if next.lastSuccess.Pod != nil {
		failed = slices.DeleteFunc(failed, func(failure ending) bool { return failure.compare(next.lastSuccess) < 0 })
	}
	slices.SortStableFunc(failed, func(a, b ending) int { return b.compare(a) })
	next.failed = slices.Clone(failed[:min(len(failed), longestStreak)])
	return next
}

func (s streak) endingOf(pod *slim.Pod) ending { return ending{Pod: pod, seen: s.seen[pod.UID]} }

// until is when pods may be created again.
func (s streak) until() time.Time {
	if len(s.failed) == 0 {
		return time.Time{}
	}
	return s.backoffEnd(s.failed[0], len(s.failed))
}

// retryAt is when the index of last may run again. The zero failure delays nothing.
func (s streak) retryAt(last failure) time.Time {
	if last.pod == nil {
		return time.Time{}
	}
	return s.backoffEnd(s.endingOf(last.pod), last.attempt())
}

// backoffEnd is the end of the delay after the nth failure in a row. It runs from the pod's finish time, as with stock.
// A clock that is ahead cannot stretch it, and one that is behind cannot cut it below the delay of other workloads.
func (s streak) backoffEnd(failed ending, n int) time.Time {
	end := plan.Earliest(failed.End.At.Time(), failed.seen).Add(plan.Doubling(firstBackoff, longestBackoff, n))
	if soonest := failed.seen.Add(rules.ReplacementDelay(n)); failed.seen.After(s.since) && soonest.After(end) {
		return soonest
	}
	return end
}
