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
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/intervals"
)

// tally is a Job's results: those in its stored status, and those that only its pods show yet.
//
// A result is counted in three steps, each planned from what the one before has stored, so that a crash between any
// two loses nothing: the status lists the pod or its index, the pod loses its finalizer, and the listed pod
// moves to a counter. A finished pod with no finalizer has therefore been dealt with.
type tally struct {
	active, terminating []*slim.Pod
	// tracked are the pods with the finalizer, and doneTracking are those of them that no longer need it.
	tracked, doneTracking []*slim.Pod

	// successes and failures are not in the stored status yet. An Indexed Job's successes go into completedIndexes.
	successes []*slim.Pod
	failures  []failure

	// These include every result, whether or not the stored status has it.
	succeeded, failed               int64
	completedIndexes, failedIndexes intervals.Set

	// retries has the last failure of each index that is to run again under backoffLimitPerIndex.
	retries map[int]failure
}

func tallyPods(job *batchv1.Job, pods []*slim.Pod) tally {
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
		t.completedIndexes = t.completedIndexes.Union(indexesOf(job, t.successes))
		t.successes, t.succeeded = nil, int64(t.completedIndexes.Len())
	}
	// Once the outcome is stored we delete the remaining pods ourselves, and their failures must not fail their indexes.
	if _, stored := storedOutcome(job); limitedPerIndex(job) && !stored {
		newlyFailed := indexesFailedBy(t.failures, *job.Spec.BackoffLimitPerIndex)
		t.failedIndexes = t.failedIndexes.Union(newlyFailed).Minus(t.completedIndexes)
		t.retries = t.failuresToRetry(job)
	}
	return t
}

// addTracked adds a pod that has the finalizer to the tally. listed has the pods in the stored uncountedTerminatedPods.
func (t *tally) addTracked(job *batchv1.Job, pod *slim.Pod, listed sets.Set[types.UID]) {
	t.tracked = append(t.tracked, pod)
	index, validIndex := indexOf(job, pod)
	succeeded := pod.Phase == corev1.PodSucceeded
	resultStored := listed.Has(pod.UID) || (indexed(job) && succeeded && t.indexDecided(index))
	cutShort := !pod.Terminal() && (deleting(job) || conditionTrue(&job.Status, batchv1.JobSuccessCriteriaMet))
	neverCounts := cutShort || (indexed(job) && !validIndex)
	switch {
	case pod.Active() && !deleting(job):
		// The pod has no result yet, and keeps its finalizer.
	case resultStored, neverCounts:
		t.doneTracking = append(t.doneTracking, pod)
	case succeeded:
		t.successes = append(t.successes, pod)
	case hasFailed(job, pod), conditionTrue(&job.Status, batchv1.JobFailureTarget):
		failed := applyFailurePolicy(job, pod)
		t.failures = append(t.failures, failed)
		if !failed.ignored() {
			t.failed++
		}
	}
}

// indexDecided reports whether an index has completed or failed for good.
func (t *tally) indexDecided(index int) bool {
	return t.completedIndexes.Has(index) || t.failedIndexes.Has(index)
}

// indexesFailedBy returns the indexes that these failures end for good, by a FailIndex rule or by backoffLimitPerIndex.
func indexesFailedBy(failures []failure, limit int32) intervals.Set {
	var indexes []int
	for _, failed := range failures {
		overLimit := !failed.ignored() && failed.pod.Index.Failures >= limit
		if overLimit || failed.action == batchv1.PodFailurePolicyActionFailIndex {
			indexes = append(indexes, failed.index())
		}
	}
	return intervals.Of(indexes...)
}

// failuresToRetry returns the latest failure of each index that is undecided and has no active pod.
func (t *tally) failuresToRetry(job *batchv1.Job) map[int]failure {
	latest := map[int]failure{}
	running := indexesOf(job, t.active)
	for _, failed := range t.failures {
		index := failed.index()
		if t.indexDecided(index) || running.Has(index) {
			continue
		}
		last, found := latest[index]
		if !found || cmp.Or(cmp.Compare(failed.attempt(), last.attempt()), cmp.Compare(failed.pod.End.At, last.pod.End.At)) > 0 {
			latest[index] = failed
		}
	}
	return latest
}

// finalizersToRemove returns the pods whose finalizer has done its work.
// Among them are the failures that the podFailurePolicy ignores, as those are never listed in the status.
func (t *tally) finalizersToRemove() []*slim.Pod {
	pods := slices.Clip(t.doneTracking)
	for _, failed := range t.failures {
		if failed.ignored() && !t.awaitsRetry(failed) {
			pods = append(pods, failed.pod)
		}
	}
	return pods
}

// awaitsRetry reports whether a failed pod must keep its finalizer, uncounted, until its replacement exists. Its annotations
// are the only record of how often its index has failed.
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
