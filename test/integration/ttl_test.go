package integration

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func jobWithTTL(name string, seconds int32) *batchv1.Job {
	job := harness.Job(name, 1, 1)
	job.Spec.TTLSecondsAfterFinished, job.Spec.BackoffLimit = &seconds, new(int32(0))
	return job
}

// awaitExpiry relies on the Job staying, as no garbage collector ends a foreground deletion.
func awaitExpiry(s *harness.Scenario, job *batchv1.Job) {
	s.Await(job, "its deletion", func() bool { return job.DeletionTimestamp != nil })
}

func TestTTLDeletesJobAfterItsTime(t *testing.T) {
	for name, code := range map[string]int32{"complete": 0, "failed": 1} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.SetFate(simnode.Exit(code))
			job := jobWithTTL("job", 2)
			s.Create(job)
			awaitExpiry(s, job)
			harness.Equal(t, "finalizers", job.Finalizers, []string{metav1.FinalizerDeleteDependents})
			ended := job.Status.Conditions[len(job.Status.Conditions)-1].LastTransitionTime
			harness.Equal(t, "deleted early", job.DeletionTimestamp.Sub(ended.Time) < 2*time.Second, false)
		})
	}
}

func TestTTLSparesOthersAndFollowsEdits(t *testing.T) {
	s := harness.New(t)
	unfinished, forever, later := jobWithTTL("unfinished", 0), harness.Job("forever", 1, 1), jobWithTTL("later", 3600)
	unfinished.Spec.Suspend = new(true)
	s.Create(unfinished, forever, later)
	for _, job := range []*batchv1.Job{forever, later} {
		s.Await(job, "completion", func() bool { return job.Status.CompletionTime != nil })
	}
	canary := jobWithTTL("canary", 0)
	s.Create(canary)
	awaitExpiry(s, canary)
	for _, job := range []*batchv1.Job{unfinished, forever, later} {
		s.Get(job)
		harness.Equal(t, "deletion of "+job.Name, job.DeletionTimestamp, nil)
	}

	s.Edit(later, func() { later.Spec.TTLSecondsAfterFinished = new(int32(0)) })
	awaitExpiry(s, later)
}

func TestTTLOfZeroDoesNotRepeatCronJobRun(t *testing.T) {
	s := harness.New(t)
	cronJob, due := overdueCronJob(s, func(spec *batchv1.CronJobSpec) { spec.JobTemplate.Spec.TTLSecondsAfterFinished = new(int32(0)) })
	resumeCronJob(s, cronJob)
	job := runJob(due)
	awaitExpiry(s, job)
	s.Edit(job, func() { job.Finalizers = nil })
	s.AwaitGone(job)
	harness.Equal(t, "runs", runsStarted(s), []string{runName(due)})
}
