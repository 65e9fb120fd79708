package job

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/job/internal/intervals"
)

// tally is a Job's results: those in its stored status, and those that only its pods show yet.
//
// A result is counted in three steps, each planned from what the one before has stored, so that a crash between any
// two loses nothing: the status lists the pod or its index, the pod loses its finalizer, and the listed pod
// moves to a counter. A finished pod with no finalizer has therefore been dealt with.
type tally struct {
	active, terminating []*slim.Pod
	// tracked are the pods with the finalizer, and settled are those of them that no longer need it.
	tracked, settled []*slim.Pod

	// successes and failures are not in the stored status yet. An Indexed Job's successes go into completedIndexes.
	successes []*slim.Pod
	failures  []failure

	// These take in every result, stored or not.
	succeeded, failed               int64
	completedIndexes, failedIndexes intervals.Set

	// retries has the last failure of each index that is to run again under backoffLimitPerIndex.
	retries map[int]failure
}

func takeTally(job *batchv1.Job, pods []*slim.Pod) tally {
	uncounted := ptr.Deref(job.Status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	t := tally{
		succeeded:        int64(job.Status.Succeeded) + int64(len(uncounted.Succeeded)),
		failed:           int64(job.Status.Failed) + int64(len(uncounted.Failed)),
		completedIndexes: indexesIn(job, job.Status.CompletedIndexes),
		failedIndexes:    indexesIn(job, ptr.Deref(job.Status.FailedIndexes, "")),
	}
	listed := sets.New(slices.Concat(uncounted.Succeeded, uncounted.Failed)...)
	for _, pod := range pods {
		switch {
		case pod.Active():
			t.active = append(t.active, pod)
		case pod.Terminating():
			t.terminating = append(t.terminating, pod)
		}
		if pod.Tracked {
			t.addTracked(job, pod, listed)
		}
	}
	t.succeeded += int64(len(t.successes))
	if indexed(job) {
		t.completeIndexes()
	}
	// Pods that the outcome cuts short say nothing about their indexes.
	if _, stored := storedOutcome(job); limitedPerIndex(job) && !stored {
		t.failIndexes(*job.Spec.BackoffLimitPerIndex)
		t.findRetries(job)
	}
	return t
}

func (t *tally) addTracked(job *batchv1.Job, pod *slim.Pod, listed sets.Set[types.UID]) {
	t.tracked = append(t.tracked, pod)
	index, validIndex := indexOf(job, pod)
	succeeded := pod.Phase == corev1.PodSucceeded
	switch {
	case pod.Active() && !deleting(job):
	case listed.Has(pod.UID),
		indexed(job) && (!validIndex || succeeded && t.indexDecided(index)),
		!pod.Terminal() && (deleting(job) || holds(&job.Status, batchv1.JobSuccessCriteriaMet)):
		t.settled = append(t.settled, pod)
	case succeeded:
		t.successes = append(t.successes, pod)
	case hasFailed(job, pod), holds(&job.Status, batchv1.JobFailureTarget):
		failed := judge(job, pod)
		t.failures = append(t.failures, failed)
		if !failed.ignored() {
			t.failed++
		}
	}
}

func (t *tally) indexDecided(index int) bool {
	return t.completedIndexes.Has(index) || t.failedIndexes.Has(index)
}

func (t *tally) completeIndexes() {
	var indexes []int
	for _, pod := range t.successes {
		indexes = append(indexes, int(pod.Index.Completion))
	}
	t.completedIndexes = t.completedIndexes.Union(intervals.Of(indexes...))
	t.successes, t.succeeded = nil, int64(t.completedIndexes.Len())
}

func (t *tally) failIndexes(limit int32) {
	var indexes []int
	for _, failed := range t.failures {
		if failed.action == batchv1.PodFailurePolicyActionFailIndex || !failed.ignored() && failed.pod.Index.Failures >= limit {
			indexes = append(indexes, failed.index())
		}
	}
	t.failedIndexes = t.failedIndexes.Union(intervals.Of(indexes...)).Minus(t.completedIndexes)
}

func (t *tally) findRetries(job *batchv1.Job) {
	t.retries = map[int]failure{}
	running := indexesOf(job, t.active)
	for _, failed := range t.failures {
		index := failed.index()
		if t.indexDecided(index) || running.Has(index) {
			continue
		}
		last, found := t.retries[index]
		if !found || cmp.Or(cmp.Compare(failed.attempt(), last.attempt()), cmp.Compare(failed.pod.End.At, last.pod.End.At)) > 0 {
			t.retries[index] = failed
		}
	}
}

// awaitsRetry reports whether a failed pod must stay, uncounted, because only it knows how often its index has failed.
func (t *tally) awaitsRetry(failed failure) bool {
	return len(t.retries) > 0 && t.retries[failed.index()].pod == failed.pod
}

func indexesOf(job *batchv1.Job, pods []*slim.Pod) intervals.Set {
	var indexes []int
	for _, pod := range pods {
		if index, valid := indexOf(job, pod); valid {
			indexes = append(indexes, index)
		}
	}
	return intervals.Of(indexes...)
}
