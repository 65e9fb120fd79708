package integration

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func exitedAt(container string, code int32, at time.Time) []corev1.ContainerStatus {
	ended := &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: metav1.NewTime(at)}
	return []corev1.ContainerStatus{{Name: container, State: corev1.ContainerState{Terminated: ended}}}
}

func TestJobBackoffRunsFromTheLastInitContainer(t *testing.T) {
	t.Parallel()
	for name, sidecar := range map[string]bool{"sidecar": true, "plain": false} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.SetFate(simnode.LeaveAlone())
			job := harness.Job("work", 1, 1)
			spec := &job.Spec.Template.Spec
			spec.InitContainers = []corev1.Container{{Name: "init", Image: "init"}}
			if sidecar {
				spec.InitContainers[0].RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
			}
			s.Create(job)
			failed := s.AwaitPods("one", func(pods harness.Pods) bool { return len(pods) == 1 })[0]

			end := time.Now().Truncate(time.Second)
			earlier := end.Add(-11 * time.Second)
			s.EditStatus(failed, func() {
				failed.Status.Phase, failed.Status.InitContainerStatuses = corev1.PodFailed, exitedAt("init", 1, end)
				failed.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(earlier)}}
				failed.Status.ContainerStatuses = exitedAt(spec.Containers[0].Name, 1, earlier)
				if !sidecar {
					failed.Status.ContainerStatuses[0].State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "PodInitializing"}}
				}
			})

			next := s.AwaitPods("a replacement", func(pods harness.Pods) bool { return len(pods) == 2 }).Active()[0]
			least := 10 * time.Second
			if !sidecar {
				least = harness.Differs(t, "stock dates a failure in a plain init container from the pod's start", least, 0)
			}
			if waited := next.CreationTimestamp.Sub(end); waited < least {
				t.Errorf("the pod was replaced %s after its end, want at least %s", waited, least)
			}
		})
	}
}

func TestJobIsSuspendedOnlyWithNoActivePod(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.LeaveAlone())
	job := harness.Job("work", 100, 100)
	s.Create(job)
	s.Await(job, "100 active", func() bool { return job.Status.Active == 100 })
	changes, err := s.Client.BatchV1().Jobs(s.Namespace).Watch(s.Context(), metav1.ListOptions{ResourceVersion: job.ResourceVersion})
	s.Must(err)
	defer changes.Stop()

	s.Edit(job, func() { job.Spec.Suspend = new(true) })
	s.Await(job, "suspension", func() bool { return jobIs(job, batchv1.JobSuspended) })

	for change := range changes.ResultChan() {
		if state, ok := change.Object.(*batchv1.Job); ok && jobIs(state, batchv1.JobSuspended) {
			harness.Equal(t, "active pods when the condition was first stored", state.Status.Active, 0)
			return
		}
	}
	t.Fatal("the watch ended before it showed the condition")
}

func TestJobOutcomeDoesNotDependOnWhenAManagerLooks(t *testing.T) {
	s := harness.NewPrivate(t)
	manager := s.StartManager("--leader-elect=false")
	s.SetFate(simnode.LeaveAlone())
	inTime, late, failedLate := harness.Job("in-time", 1, 1), harness.Job("late", 1, 1), harness.Job("failed-late", 1, 1)
	failedLate.Spec.BackoffLimit = new(int32(0))
	for _, job := range []*batchv1.Job{inTime, late, failedLate} {
		s.Create(job)
		s.Await(job, "a pod", func() bool { return job.Status.Active == 1 })
	}
	manager.Kill()

	const allowed = 2 * time.Second
	end := func(job *batchv1.Job, phase corev1.PodPhase, code int32, after time.Duration) {
		s.Edit(job, func() { job.Spec.ActiveDeadlineSeconds = new(int64(allowed.Seconds())) })
		s.Eventually("the deadline to pass", func() bool { return time.Since(job.Status.StartTime.Time) > allowed })
		pod := s.Pods().OwnedBy(job)[0]
		s.EditStatus(pod, func() {
			pod.Status.Phase, pod.Status.ContainerStatuses = phase, exitedAt(pod.Spec.Containers[0].Name, code, job.Status.StartTime.Add(after))
		})
	}
	end(inTime, corev1.PodSucceeded, 0, time.Second)
	end(late, corev1.PodSucceeded, 0, allowed)
	end(failedLate, corev1.PodFailed, 1, allowed)
	s.StartManager("--leader-elect=false")

	const why = "stock compares the deadline with the time at which it looks"
	tooLate := jobFailed(batchv1.JobReasonDeadlineExceeded, podCounts{succeeded: 1})
	awaitJobEnd(t, s.Scenario, inTime, harness.Differs(t, why, jobCompleted(podCounts{succeeded: 1}), tooLate))
	awaitJobEnd(t, s.Scenario, late, tooLate)
	reason := harness.Differs(t, why, batchv1.JobReasonDeadlineExceeded, batchv1.JobReasonBackoffLimitExceeded)
	awaitJobEnd(t, s.Scenario, failedLate, jobFailed(reason, podCounts{failed: 1}))
}
