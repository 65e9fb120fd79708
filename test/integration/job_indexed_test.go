package integration

import (
	"math"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestJobIndexedRunsEachIndexOnce(t *testing.T) {
	s := harness.New(t)
	s.Always("at most 2 unfinished", func(pods harness.Pods) bool { return len(pods.Unfinished()) <= 2 })
	job := indexedJob(jobSize{completions: 4, parallelism: 2})
	job.Spec.Template.Spec.InitContainers = []corev1.Container{{Name: "init", Image: "v1"}}
	s.Create(job)

	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 4}))
	harness.Equal(t, "completedIndexes", job.Status.CompletedIndexes, "0-3")
	harness.Equal(t, "failedIndexes", job.Status.FailedIndexes, nil)
	created := s.History().Created
	harness.Equal(t, "indexes run", jobIndexesOf(created), []string{"0", "1", "2", "3"})
	env := []corev1.EnvVar{{Name: "JOB_COMPLETION_INDEX", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{
		APIVersion: "v1", FieldPath: "metadata.labels['batch.kubernetes.io/job-completion-index']",
	}}}}
	for _, pod := range created {
		index := jobIndexOf(pod)
		harness.Equal(t, "identity", []string{pod.GenerateName, pod.Spec.Hostname, pod.Labels[batchv1.JobCompletionIndexAnnotation]},
			[]string{"work-" + index + "-", "work-" + index, index})
		harness.Equal(t, "environment", [][]corev1.EnvVar{pod.Spec.InitContainers[0].Env, pod.Spec.Containers[0].Env}, [][]corev1.EnvVar{env, env})
	}
}

func TestJobIndexedRemovesDuplicateAndBadIndexes(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := indexedJob(jobSize{completions: 2, parallelism: 2})
	job.Spec.BackoffLimit = new(int32(0))
	s.Create(job)
	model := awaitJobReady(s, job, 2)[0]

	for name, index := range map[string]string{"duplicate": "0", "beyond": "2", "garbage": "x"} {
		intruder := &corev1.Pod{Spec: job.Spec.Template.Spec, ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: model.Labels, OwnerReferences: model.OwnerReferences, Finalizers: model.Finalizers,
			Annotations: map[string]string{batchv1.JobCompletionIndexAnnotation: index},
		}}
		intruder.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "never"}}
		s.Create(intruder)
		s.AwaitGone(intruder)
	}

	s.SetFate(simnode.Exit(0))
	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 2}))
	harness.Equal(t, "pods deleted", len(s.History().Deleted), 3)
}

func TestJobElasticDropsAndRerunsIndexes(t *testing.T) {
	s := harness.New(t)
	setJobIndexFates(s, map[string]simnode.Fate{"0": simnode.Exit(0), "3": simnode.Exit(0)})
	job := indexedJob(jobSize{completions: 4, parallelism: 4})
	s.Create(job)
	s.Await(job, "indexes 0 and 3", func() bool { return job.Status.CompletedIndexes == "0,3" })
	s.AwaitPods("2 with the finalizer", func(pods harness.Pods) bool { return len(pods.Where(hasJobFinalizer)) == 2 })

	s.Edit(job, func() { job.Spec.Completions, job.Spec.Parallelism = new(int32(2)), new(int32(2)) })
	s.Await(job, "only index 0 done, and 1 running", func() bool {
		return job.Status.CompletedIndexes == "0" && job.Status.Succeeded == 1 && job.Status.Active == 1
	})

	s.Edit(job, func() { job.Spec.Completions, job.Spec.Parallelism = new(int32(4)), new(int32(4)) })
	s.SetFate(simnode.Exit(0))
	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 4}))
	harness.Equal(t, "indexes run", jobIndexesOf(s.History().Created), []string{"0", "1", "2", "2", "3", "3"})
}

func TestJobSuccessPolicyCutsOtherPodsShort(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := indexedJob(jobSize{completions: math.MaxInt32, parallelism: 3})
	job.Spec.SuccessPolicy = &batchv1.SuccessPolicy{Rules: []batchv1.SuccessPolicyRule{
		{SucceededIndexes: new("0-2")},
		{SucceededIndexes: new("1-100000"), SucceededCount: new(int32(1))},
	}}
	s.Create(job)
	awaitJobReady(s, job, 3)

	setJobIndexFates(s, map[string]simnode.Fate{"1": simnode.Exit(0)})
	awaitJobEnd(t, s, job, jobEnd{Condition: batchv1.JobComplete, Reason: batchv1.JobReasonSuccessPolicy, Succeeded: 1})
	harness.Equal(t, "message", jobCondition(job, batchv1.JobComplete).Message, "Matched rules at index 1")
	harness.Equal(t, "indexes cut short", jobIndexesOf(s.History().Deleted), []string{"0", "2"})
}

func TestJobRetriesEachIndexUpToItsLimit(t *testing.T) {
	s := harness.New(t)
	setJobIndexFates(s, map[string]simnode.Fate{"0": simnode.Exit(0), "1": simnode.Exit(1), "2": simnode.Exit(0)})
	job := indexedJob(jobSize{completions: 3, parallelism: 3})
	job.Spec.BackoffLimitPerIndex = new(int32(1))
	s.Create(job)

	awaitJobEnd(t, s, job, jobFailed(batchv1.JobReasonFailedIndexes, podCounts{succeeded: 2, failed: 2}))
	harness.Equal(t, "indexes", []string{job.Status.CompletedIndexes, *job.Status.FailedIndexes}, []string{"0,2", "1"})
	tries := s.History().Created.WithLabel(batchv1.JobCompletionIndexAnnotation, "1")
	var counts []string
	for _, pod := range tries {
		counts = append(counts, pod.Annotations[batchv1.JobIndexFailureCountAnnotation])
	}
	harness.Equal(t, "failure counts", counts, []string{"0", "1"})
	if waited := jobBackoffBetween(s, tries[0], tries[len(tries)-1]); waited < 10*time.Second {
		t.Errorf("the retry came after %s", waited)
	}
}

func TestJobFailsBeyondMaxFailedIndexes(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := indexedJob(jobSize{completions: 3, parallelism: 3})
	job.Spec.BackoffLimitPerIndex, job.Spec.MaxFailedIndexes = new(int32(5)), new(int32(1))
	job.Spec.PodFailurePolicy = jobExitCodeRule(batchv1.PodFailurePolicyActionFailIndex, 42)
	s.Create(job)
	awaitJobReady(s, job, 3)
	harness.Equal(t, "failedIndexes at first", job.Status.FailedIndexes, new(""))

	setJobIndexFates(s, map[string]simnode.Fate{"0": simnode.Exit(42), "2": simnode.Exit(42)})
	awaitJobEnd(t, s, job, jobFailed(batchv1.JobReasonMaxFailedIndexesExceeded, podCounts{failed: 3}))
	harness.Equal(t, "failedIndexes", job.Status.FailedIndexes, new("0,2"))
	harness.Equal(t, "pods created", len(s.History().Created), 3)
}
