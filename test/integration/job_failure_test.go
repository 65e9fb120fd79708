package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestJobFailsInTwoStagesAtBackoffLimit(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready().HoldTermination())
	job := harness.Job("work", 2, 2)
	job.Spec.BackoffLimit = new(int32(0))
	s.Create(job)
	pods := awaitJobReady(s, job, 2)

	s.SetPodFate(simnode.Exit(1), pods[0])
	s.Await(job, "the other pod to be terminating", func() bool { return *job.Status.Terminating == 1 && job.Status.Failed == 2 })
	harness.Equal(t, "FailureTarget and Failed", []bool{jobIs(job, batchv1.JobFailureTarget), jobIs(job, batchv1.JobFailed)}, []bool{true, false})

	s.SetFate(simnode.Ready())
	awaitJobEnd(t, s, job, jobFailed(batchv1.JobReasonBackoffLimitExceeded, podCounts{failed: 2}))
	event := s.AwaitEvent(job, "BackoffLimitExceeded", "Job has reached the specified backoff limit")
	harness.Equal(t, "event type", event.Type, corev1.EventTypeWarning)
}

func TestJobCountsRestartsAgainstBackoffLimit(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.CrashLoop())
	job := harness.Job("work", 1, 1, harness.RestartPolicy(corev1.RestartPolicyOnFailure))
	job.Spec.BackoffLimit = new(int32(2))
	s.Create(job)
	awaitJobEnd(t, s, job, jobFailed(batchv1.JobReasonBackoffLimitExceeded, podCounts{failed: 1}))
}

func TestJobFailsAtItsDeadline(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := harness.Job("work", 2, 2)
	s.Create(job)
	awaitJobReady(s, job, 2)

	allowed := time.Since(job.Status.StartTime.Time).Truncate(time.Second) + 3*time.Second
	s.Edit(job, func() { job.Spec.ActiveDeadlineSeconds = new(int64(allowed.Seconds())) })
	awaitJobEnd(t, s, job, jobFailed(batchv1.JobReasonDeadlineExceeded, podCounts{failed: 2}))
	if ran := jobCondition(job, batchv1.JobFailureTarget).LastTransitionTime.Sub(job.Status.StartTime.Time); ran < allowed {
		t.Errorf("the Job failed after %s of its %s", ran, allowed)
	}
}

func TestJobReportsValidStatusDuringBackoff(t *testing.T) {
	s := harness.New(t)
	refused := harness.Differs(t, "during a back-off stock reports more ready pods than active ones, which the server refuses", false, true)
	s.Tolerate(func(r controlplane.Request) bool { return refused && strings.Contains(r.Message, "status.ready") })
	s.SetFate(simnode.Ready())
	job := harness.Job("work", 3, 3)
	s.Create(job)
	failed := awaitJobReady(s, job, 3)[0]

	s.SetPodFate(simnode.Exit(1), failed)
	s.AwaitPods("a replacement", func(pods harness.Pods) bool { return len(pods) == 4 })
	if waited := jobBackoffBetween(s, failed, s.History().Created[3]); waited < 10*time.Second {
		t.Errorf("the replacement came after %s", waited)
	}
	s.SetFate(simnode.Exit(0))
	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 3, failed: 1}))
	harness.Equal(t, "a status was refused", refusedJobWrites(s) > 0, refused)
}

func TestJobBackoffSurvivesRestart(t *testing.T) {
	s := harness.NewPrivate(t)
	manager := s.StartManager()
	s.SetFate(simnode.Exit(1))
	job := harness.Job("work", 2, 2)
	s.Create(job)
	s.Await(job, "2 failures, which make a back-off of 20 s", func() bool { return job.Status.Failed == 2 })

	manager.Kill()
	s.SetFate(simnode.Exit(0))
	s.StartManager()

	awaitJobEnd(t, s.Scenario, job, jobCompleted(podCounts{succeeded: 2, failed: 2}))
	created := s.History().Created
	waited := min(jobBackoffBetween(s.Scenario, created[0], created[2]), jobBackoffBetween(s.Scenario, created[1], created[2]))
	harness.Equal(t, fmt.Sprintf("%s is the whole back-off", waited), waited >= 20*time.Second,
		harness.Differs(t, "stock forgets a Job's back-off when it restarts", true, false))
}

func jobExitCodeRule(action batchv1.PodFailurePolicyAction, code int32) *batchv1.PodFailurePolicy {
	return &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
		Action:      action,
		OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{code}},
	}}}
}

func TestJobFailurePolicyFailsJob(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := harness.Job("work", 2, 2)
	job.Spec.PodFailurePolicy = jobExitCodeRule(batchv1.PodFailurePolicyActionFailJob, 42)
	s.Create(job)
	culprit := awaitJobReady(s, job, 2)[0]

	s.SetPodFate(simnode.Exit(42), culprit)
	awaitJobEnd(t, s, job, jobFailed(batchv1.JobReasonPodFailurePolicy, podCounts{failed: 2}))
	harness.Equal(t, "message", jobCondition(job, batchv1.JobFailed).Message,
		fmt.Sprintf("Container main for pod %s/%s failed with exit code 42 matching FailJob rule at index 0", s.Namespace, culprit.Name))
}

func TestJobFailurePolicyIgnoresDisruption(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Evicted())
	job := harness.Job("work", 1, 1)
	job.Spec.BackoffLimit = new(int32(0))
	job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
		Action:          batchv1.PodFailurePolicyActionIgnore,
		OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}},
	}}}
	s.Create(job)
	s.AwaitPods("an eviction", func(pods harness.Pods) bool { return len(pods.InPhase(corev1.PodFailed)) == 1 })

	s.SetFate(simnode.Exit(0))
	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 1}))
}

func TestJobReplacesTerminatingPod(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := harness.Job("work", 1, 1)
	s.Create(job)
	pod := awaitJobReady(s, job, 1)[0]

	s.SetPodFate(simnode.Ready().HoldTermination(), pod)
	s.Delete(pod)
	s.Await(job, "a replacement beside the terminating pod", func() bool {
		return job.Status.Failed == 1 && job.Status.Active == 1 && *job.Status.Terminating == 1
	})

	// The deleted pod stays a failure, although it exits with 0.
	s.SetPodFate(simnode.Exit(0), pod)
	s.SetFate(simnode.Exit(0))
	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 1, failed: 1}))
}

func TestJobReplacementWaitsForTermination(t *testing.T) {
	s := harness.New(t)
	s.Always("one unfinished pod at most", func(pods harness.Pods) bool { return len(pods.Unfinished()) <= 1 })
	s.SetFate(simnode.Ready().HoldTermination())
	job := harness.Job("work", 2, 1)
	job.Spec.PodReplacementPolicy = new(batchv1.Failed)
	s.Create(job)

	s.Delete(awaitJobReady(s, job, 1)[0])
	s.Await(job, "1 terminating", func() bool { return *job.Status.Terminating == 1 && job.Status.Active == 0 })
	s.Settle(job)

	// The deleted pod is judged by how it ends.
	s.SetFate(simnode.Exit(0))
	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 2}))
	harness.Equal(t, "pods created", len(s.History().Created), 2)
}
