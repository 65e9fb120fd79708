package integration

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestJobRunsToCompletion(t *testing.T) {
	s := harness.New(t)
	s.Always("at most 2 unfinished", func(pods harness.Pods) bool { return len(pods.Unfinished()) <= 2 })
	job := harness.Job("work", 5, 2)
	s.Create(job)

	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 5}))
	created := s.History().Created
	harness.Equal(t, "pods created", len(created), 5)
	harness.Equal(t, "pods born with owner and finalizer", len(created.OwnedBy(job).Where(hasJobFinalizer)), 5)
	harness.Equal(t, "ready and terminating", []*int32{job.Status.Ready, job.Status.Terminating}, []*int32{new(int32(0)), new(int32(0))})
	harness.Equal(t, "uncounted", job.Status.UncountedTerminatedPods, &batchv1.UncountedTerminatedPods{})
	s.AwaitEvent(job, "SuccessfulCreate", "Created pod: "+created[0].Name)
	harness.Equal(t, "event source", s.AwaitEvent(job, "Completed", "Job completed").Source.Component, "job-controller")
}

func TestJobKeepsCountOfPodsThatAreGone(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := harness.Job("work", 2, 1)
	s.Create(job)
	first := awaitJobReady(s, job, 1)[0]

	s.SetPodFate(simnode.Exit(0), first)
	s.Await(first, "success", func() bool { return first.Status.Phase == corev1.PodSucceeded })
	s.Delete(first)
	s.AwaitGone(first)
	s.SetFate(simnode.Exit(0))

	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 2}))
	harness.Equal(t, "pods created", len(s.History().Created), 2)
}

func TestJobWorkQueueDrainsAfterFirstSuccess(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := harness.Job("work", 0, 3)
	job.Spec.Completions = nil
	s.Create(job)
	pods := awaitJobReady(s, job, 3)

	s.SetPodFate(simnode.Exit(0), pods[0])
	awaitJobReady(s, job, 2)
	s.SetFate(simnode.Exit(0))

	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 3}))
	harness.Equal(t, "pods created", len(s.History().Created), 3)
}

func TestJobLowerParallelismIsNoFailure(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := harness.Job("work", 3, 3)
	job.Spec.BackoffLimit = new(int32(0))
	s.Create(job)
	pods := awaitJobReady(s, job, 3)
	s.SetPodFate(simnode.NeverReady(), pods[1])
	s.Await(job, "2 ready", func() bool { return *job.Status.Ready == 2 })

	s.Edit(job, func() { job.Spec.Parallelism = new(int32(2)) })
	s.AwaitGone(pods[1])
	s.AwaitEvent(job, "SuccessfulDelete", "Deleted pod: "+pods[1].Name)
	s.SetFate(simnode.Exit(0))

	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 3}))
	harness.Equal(t, "pods deleted", s.History().Deleted.Names(), []string{pods[1].Name})
}

func TestJobSuspendsAndResumes(t *testing.T) {
	s := harness.New(t)
	version, err := s.Client.Discovery().ServerVersion()
	s.Must(err)
	// Only the server's answer tells whether it takes a new startTime. 1.34.3 does.
	mayRefuse := version.Minor < "34"
	if mayRefuse && harness.NotForStock(t, "stock cannot resume a Job on a server that refuses a new startTime") {
		return
	}
	s.Tolerate(func(r controlplane.Request) bool { return mayRefuse && strings.Contains(r.Message, "status.startTime") })
	s.SetFate(simnode.Ready())
	job := harness.Job("work", 2, 2)
	job.Spec.BackoffLimit = new(int32(0))
	s.Create(job)
	awaitJobReady(s, job, 2)

	s.Edit(job, func() { job.Spec.Suspend = new(true) })
	s.AwaitPods("none", func(pods harness.Pods) bool { return len(pods) == 0 })
	s.Await(job, "suspension", func() bool { return jobIs(job, batchv1.JobSuspended) && job.Status.Active == 0 })
	harness.Equal(t, "reason", jobCondition(job, batchv1.JobSuspended).Reason, "JobSuspended")
	s.AwaitEvent(job, "Suspended", "Job suspended")
	started := job.Status.StartTime.Time
	s.Eventually("a later second", func() bool { return time.Since(started) > time.Second })

	s.SetFate(simnode.Exit(0))
	s.Edit(job, func() { job.Spec.Suspend = new(false) })
	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 2}))
	harness.Equal(t, "reason", jobCondition(job, batchv1.JobSuspended).Reason, "JobResumed")
	s.AwaitEvent(job, "Resumed", "Job resumed")
	refusals := refusedJobWrites(s)
	t.Logf("%s refused the new startTime %d times", version, refusals)
	harness.Equal(t, "startTime is new", job.Status.StartTime.After(started), refusals == 0)
	harness.Equal(t, "refused once at most", refusals <= 1, true)
}

func TestJobCreatedSuspendedStartsOnResume(t *testing.T) {
	s := harness.New(t)
	job := harness.Job("work", 1, 1)
	job.Spec.Suspend = new(true)
	s.Create(job)
	s.Await(job, "suspension", func() bool { return jobIs(job, batchv1.JobSuspended) })
	harness.Equal(t, "startTime", job.Status.StartTime, nil)
	harness.Equal(t, "pods created", len(s.History().Created), 0)

	s.Edit(job, func() { job.Spec.Suspend = new(false) })
	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 1}))
}

func TestJobSuspendedWithNothingToDoCompletes(t *testing.T) {
	s := harness.New(t)
	job := harness.Job("work", 0, 1)
	job.Spec.Suspend = new(true)
	s.Create(job)
	awaitJobEnd(t, s, job, jobCompleted(podCounts{}))
}

func TestJobAdoptsAndReleases(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	stray := harness.Pod("stray", "work", harness.RestartPolicy(corev1.RestartPolicyNever))
	job := harness.Job("work", 1, 1)
	job.Spec.ManualSelector, job.Spec.Selector = new(true), &metav1.LabelSelector{MatchLabels: job.Spec.Template.Labels}
	s.Create(stray)
	s.Settle(job)
	s.Create(job)
	s.Await(stray, "adoption", func() bool { return metav1.IsControlledBy(stray, job) && hasJobFinalizer(stray) })

	s.Edit(stray, func() { stray.Labels = nil })
	s.Await(stray, "release", func() bool { return len(stray.OwnerReferences) == 0 && !hasJobFinalizer(stray) })
	s.SetFate(simnode.Exit(0))

	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 1}))
	harness.Equal(t, "pods, the stray among them", len(s.History().Created), 2)
}

func TestJobDeletionFreesPods(t *testing.T) {
	for _, policy := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground} {
		t.Run(string(policy), func(t *testing.T) {
			s := harness.New(t)
			s.SetFate(simnode.Ready())
			job := harness.Job("work", 2, 2)
			s.Create(job)
			awaitJobReady(s, job, 2)

			s.Delete(job, client.PropagationPolicy(policy))
			s.AwaitPods("no finalizer", func(pods harness.Pods) bool { return len(pods.Where(hasJobFinalizer)) == 0 })
			s.Settle(job)
			harness.Equal(t, "pods created", len(s.History().Created), 2)
			harness.Equal(t, "pods left to the garbage collector", len(s.Pods().Active()), 2)
		})
	}
}

func TestJobMadeAgainUnderItsNameStartsAfresh(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	old := harness.Job("work", 1, 1)
	s.Create(old)
	left := awaitJobReady(s, old, 1)[0]

	s.Delete(old)
	job := harness.Job("work", 1, 1)
	s.Create(job)
	s.SetFate(simnode.Exit(0))

	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 1}))
	s.Await(left, "no finalizer", func() bool { return !hasJobFinalizer(left) })
	harness.Equal(t, "pods of the new Job", len(s.History().Created.OwnedBy(job)), 1)
}

func TestJobSweepSparesOtherControllersPods(t *testing.T) {
	s := harness.New(t)
	loose, foreign := harness.Pod("loose", "none"), harness.Pod("foreign", "none")
	loose.Finalizers, foreign.Finalizers = []string{batchv1.JobTrackingFinalizer}, []string{batchv1.JobTrackingFinalizer}
	foreign.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Job", Name: "other", UID: "other", Controller: new(true)}}
	s.Create(foreign, loose)

	s.Await(loose, "no finalizer", func() bool { return !hasJobFinalizer(loose) })
	s.Settle(&batchv1.Job{})
	harness.Equal(t, "pods with the finalizer", s.Pods().Where(hasJobFinalizer).Names(), []string{"foreign"})
}

func TestJobManagedElsewhereIsLeftAlone(t *testing.T) {
	s := harness.New(t)
	theirs, ours := harness.Job("theirs", 1, 1), harness.Job("ours", 1, 1)
	theirs.Spec.ManagedBy, ours.Spec.ManagedBy = new("example.com/queue"), new(batchv1.JobControllerName)
	s.Create(theirs, ours)
	pod := harness.Pod("remote", "theirs", harness.RestartPolicy(corev1.RestartPolicyNever))
	pod.Finalizers = []string{batchv1.JobTrackingFinalizer}
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(theirs, batchv1.SchemeGroupVersion.WithKind("Job"))}
	s.Create(pod)

	awaitJobEnd(t, s, ours, jobCompleted(podCounts{succeeded: 1}))
	s.Settle(theirs)
	s.Get(theirs)
	harness.Equal(t, "status", theirs.Status, batchv1.JobStatus{})
	harness.Equal(t, "its pods with the finalizer", s.Pods().OwnedBy(theirs).Where(hasJobFinalizer).Names(), []string{"remote"})
}

func TestJobStartsOnceQuotaAllows(t *testing.T) {
	s := harness.New(t)
	s.SetPodQuota(0)
	job := harness.Job("work", 2, 2)
	s.Create(job)
	s.AwaitEvent(job, "FailedCreate", "exceeded quota")

	s.SetPodQuota(10)
	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 2}))
}

func TestJobOfHugeSizeIsBoundedByQuota(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	s.SetPodQuota(3)
	job := harness.Job("work", math.MaxInt32, math.MaxInt32)
	s.Create(job)

	s.AwaitEvent(job, "FailedCreate", "exceeded quota")
	awaitJobReady(s, job, 3)
}

func TestJobCountsEachPodOnceAcrossKills(t *testing.T) {
	s := harness.NewPrivate(t)
	manager := s.StartManager()
	s.SetFate(simnode.Ready())
	doomed := harness.Job("doomed", 1, 1)
	s.Create(doomed)
	orphan := awaitJobReady(s.Scenario, doomed, 1)[0]
	s.SetPodFate(simnode.Ready(), orphan)
	s.SetFate(simnode.Exit(0).After(200 * time.Millisecond))
	job := harness.Job("work", 24, 4)
	s.Create(job)

	for _, progress := range []int{6, 14} {
		s.AwaitPods("progress", func(pods harness.Pods) bool { return len(pods) > progress })
		manager.Kill()
		if s.Exists(doomed) {
			s.Delete(doomed)
		}
		manager = s.StartManager()
	}

	awaitJobEnd(t, s.Scenario, job, jobCompleted(podCounts{succeeded: 24}))
	harness.Equal(t, "pods that succeeded", len(s.Pods().OwnedBy(job).InPhase(corev1.PodSucceeded)), 24)
	if harness.NotForStock(t, "stock does not free a running pod whose Job was deleted while it was down") {
		return
	}
	s.Await(orphan, "no finalizer", func() bool { return !hasJobFinalizer(orphan) })
}

func TestDeletedJobIsReadOnceAtMost(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Unschedulable())
	job := harness.Job("work", 30, 30)
	s.Create(job)
	s.Await(job, "all pods", func() bool { return job.Status.Active == 30 })

	s.Delete(job)

	s.AwaitPods("no finalizer", func(pods harness.Pods) bool {
		return len(pods.Where(func(pod *corev1.Pod) bool { return len(pod.Finalizers) > 0 })) == 0
	})
	reads := slices.DeleteFunc(s.Requests(), func(r controlplane.Request) bool { return r.Verb != "get" || r.Resource != "jobs" })
	if len(reads) > 1 {
		t.Errorf("the Job was read %d times", len(reads))
	}
}
