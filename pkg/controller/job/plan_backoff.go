package job

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/record"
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
	lastSuccess record.Time
	// failed holds the latest failure first.
	failed []*record.Pod
}

// after returns the streak once it has taken note of a Job's pods.
func (s streak) after(job *batchv1.Job, pods []*record.Pod) streak {
	failed := slices.Clone(s.failed)
	for _, pod := range pods {
		switch {
		case pod.Phase == corev1.PodSucceeded:
			s.lastSuccess = max(s.lastSuccess, pod.End.At)
		case !hasFailed(job, pod):
		case pod.Deleting() && !pod.Tracked:
			// We removed this one ourselves, or have noted it before.
		case !slices.ContainsFunc(s.failed, func(known *record.Pod) bool { return known.UID == pod.UID }):
			failed = append(failed, pod)
		}
	}
	// Times are whole seconds. If a success excused the failures of its own second, they could use up backoffLimit within it.
	failed = slices.DeleteFunc(failed, func(pod *record.Pod) bool { return pod.End.At < s.lastSuccess })
	slices.SortStableFunc(failed, func(a, b *record.Pod) int { return cmp.Compare(b.End.At, a.End.At) })
	s.failed = slices.Clone(failed[:min(len(failed), longestStreak)])
	return s
}

// until is when pods may be created again.
func (s streak) until() time.Time {
	if len(s.failed) == 0 {
		return time.Time{}
	}
	return backoffEnd(s.failed[0], len(s.failed))
}

// backoffEnd is the end of the delay after pod, the nth to fail in a row.
func backoffEnd(pod *record.Pod, n int) time.Time {
	return pod.End.At.Time().Add(plan.Doubling(firstBackoff, longestBackoff, n))
}
