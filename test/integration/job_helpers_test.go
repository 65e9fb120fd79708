package integration

import (
	"net/http"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

type jobSize struct{ completions, parallelism int32 }

func indexedJob(size jobSize) *batchv1.Job {
	job := harness.Job("work", size.completions, size.parallelism)
	job.Spec.CompletionMode = new(batchv1.IndexedCompletion)
	return job
}

// jobCondition returns the zero condition if the Job has none of that type.
func jobCondition(job *batchv1.Job, kind batchv1.JobConditionType) batchv1.JobCondition {
	for _, condition := range job.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return batchv1.JobCondition{}
}

func jobIs(job *batchv1.Job, kind batchv1.JobConditionType) bool {
	return jobCondition(job, kind).Status == corev1.ConditionTrue
}

// awaitJobReady waits until the Job reports n pods, all ready, and returns the active ones.
func awaitJobReady(s *harness.Scenario, job *batchv1.Job, n int32) harness.Pods {
	s.Await(job, "its pods to be ready", func() bool { return job.Status.Active == n && job.Status.Ready != nil && *job.Status.Ready == n })
	return s.Pods().Active()
}

// jobEnd is what a finished Job reports.
type jobEnd struct {
	Condition         batchv1.JobConditionType
	Reason            string
	Succeeded, Failed int32
}

type podCounts struct{ succeeded, failed int32 }

func jobCompleted(pods podCounts) jobEnd {
	return jobEnd{batchv1.JobComplete, batchv1.JobReasonCompletionsReached, pods.succeeded, pods.failed}
}

func jobFailed(reason string, pods podCounts) jobEnd {
	return jobEnd{batchv1.JobFailed, reason, pods.succeeded, pods.failed}
}

// awaitJobEnd waits for the Job to finish, and checks its report, its two stages and that no finalizer stays.
func awaitJobEnd(t *testing.T, s *harness.Scenario, job *batchv1.Job, want jobEnd) {
	t.Helper()
	s.Await(job, "its end", func() bool { return jobIs(job, batchv1.JobComplete) || jobIs(job, batchv1.JobFailed) })
	interim, final := jobCondition(job, batchv1.JobSuccessCriteriaMet), jobCondition(job, batchv1.JobComplete)
	if jobIs(job, batchv1.JobFailed) {
		interim, final = jobCondition(job, batchv1.JobFailureTarget), jobCondition(job, batchv1.JobFailed)
	}
	harness.Equal(t, "end", jobEnd{final.Type, final.Reason, job.Status.Succeeded, job.Status.Failed}, want)
	harness.Equal(t, "first stage", []string{interim.Reason, interim.Message}, []string{final.Reason, final.Message})
	harness.Equal(t, "has a completionTime", job.Status.CompletionTime != nil, final.Type == batchv1.JobComplete)
	s.AwaitPods("no finalizer", func(pods harness.Pods) bool { return len(pods.OwnedBy(job).Where(hasJobFinalizer)) == 0 })
}

func hasJobFinalizer(pod *corev1.Pod) bool {
	return slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer)
}

func jobIndexOf(pod *corev1.Pod) string { return pod.Annotations[batchv1.JobCompletionIndexAnnotation] }

func jobIndexesOf(pods harness.Pods) []string {
	var indexes []string
	for _, pod := range pods {
		indexes = append(indexes, jobIndexOf(pod))
	}
	slices.Sort(indexes)
	return indexes
}

// setJobIndexFates gives some indexes a fate. The pods of the others run on.
func setJobIndexFates(s *harness.Scenario, fates map[string]simnode.Fate) {
	s.SetFateFunc(func(pod *corev1.Pod) simnode.Fate {
		if fate, set := fates[jobIndexOf(pod)]; set {
			return fate
		}
		return simnode.Ready()
	})
}

// jobBackoffBetween is the time from a pod's exit to another's creation.
func jobBackoffBetween(s *harness.Scenario, failed, next *corev1.Pod) time.Duration {
	failed = failed.DeepCopy()
	s.Get(failed)
	return next.CreationTimestamp.Sub(failed.Status.ContainerStatuses[0].State.Terminated.FinishedAt.Time)
}

// refusedJobWrites counts the manager's writes that the server found invalid.
func refusedJobWrites(s *harness.Scenario) int {
	return countWrites(s, func(r controlplane.Request) bool {
		return r.Resource == "jobs" && r.Code == http.StatusUnprocessableEntity
	})
}
