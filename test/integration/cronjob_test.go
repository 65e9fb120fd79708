package integration

import (
	"fmt"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const oneDay = 24 * time.Hour

func minuteAgo(d time.Duration) time.Time { return time.Now().Add(-d).Truncate(time.Minute).UTC() }

func dailyAt(t time.Time) string { return fmt.Sprintf("%d %d * * *", t.Minute(), t.Hour()) }

func runName(scheduled time.Time) string { return fmt.Sprint("nightly-", scheduled.Unix()/60) }

func runJob(scheduled time.Time) *batchv1.Job {
	return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: runName(scheduled)}}
}

// suspendedCronJob creates the CronJob "nightly", in UTC, as if it had last run at last.
func suspendedCronJob(s *harness.Scenario, schedule string, last time.Time, options ...func(*batchv1.CronJobSpec)) *batchv1.CronJob {
	cronJob := harness.CronJob("nightly", schedule)
	cronJob.Spec.Suspend, cronJob.Spec.TimeZone = new(true), new("Etc/UTC")
	for _, option := range options {
		option(&cronJob.Spec)
	}
	s.Create(cronJob)
	s.EditStatus(cronJob, func() { cronJob.Status.LastScheduleTime = &metav1.Time{Time: last} })
	return cronJob
}

// overdueCronJob is a suspended, daily CronJob that should have run an hour ago.
func overdueCronJob(s *harness.Scenario, options ...func(*batchv1.CronJobSpec)) (cronJob *batchv1.CronJob, due time.Time) {
	due = minuteAgo(time.Hour)
	return suspendedCronJob(s, dailyAt(due), due.Add(-oneDay), options...), due
}

func resumeCronJob(s *harness.Scenario, cronJob *batchv1.CronJob) {
	s.Edit(cronJob, func() { cronJob.Spec.Suspend = new(false) })
}

// addCronJobChild creates a Job of cronJob, as its controller would.
func addCronJobChild(s *harness.Scenario, cronJob *batchv1.CronJob, name string) *batchv1.Job {
	job := harness.Job(name, 1, 1)
	job.Spec.BackoffLimit = new(int32(0))
	job.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(cronJob, batchv1.SchemeGroupVersion.WithKind("CronJob"))}
	s.Create(job)
	return job
}

// busyCronJob is overdue and resumed, and its Job "earlier" is still running.
func busyCronJob(s *harness.Scenario, policy batchv1.ConcurrencyPolicy) (cronJob *batchv1.CronJob, due time.Time) {
	s.SetFate(simnode.Ready())
	cronJob, due = overdueCronJob(s, func(spec *batchv1.CronJobSpec) { spec.ConcurrencyPolicy = policy })
	job := addCronJobChild(s, cronJob, "earlier")
	s.EditStatus(cronJob, func() {
		cronJob.Status.Active = []corev1.ObjectReference{{APIVersion: "batch/v1", Kind: "Job", Namespace: job.Namespace, Name: job.Name, UID: job.UID}}
	})
	resumeCronJob(s, cronJob)
	return cronJob, due
}

func awaitRun(s *harness.Scenario, cronJob *batchv1.CronJob, due time.Time) {
	s.Await(cronJob, "the run for "+due.String(), func() bool { return cronJob.Status.LastScheduleTime.Time.Equal(due) })
}

func awaitActiveRuns(s *harness.Scenario, cronJob *batchv1.CronJob, names ...string) {
	s.Await(cronJob, fmt.Sprint("active Jobs ", names), func() bool {
		return slices.EqualFunc(cronJob.Status.Active, names, func(ref corev1.ObjectReference, name string) bool { return ref.Name == name })
	})
}

// runsStarted lists the Jobs that the manager has created, once it has nothing more to do.
func runsStarted(s *harness.Scenario) (names []string) {
	s.Settle(&batchv1.CronJob{})
	for _, request := range s.Writes() {
		if createdJob(request) {
			names = append(names, request.Name)
		}
	}
	return names
}

func createdJob(r controlplane.Request) bool {
	return r.Verb == "create" && r.Resource == "jobs" && r.Code < 300
}

func TestCronJobRunsOnceResumed(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	zone, err := time.LoadLocation("Asia/Kathmandu")
	s.Must(err)
	due := minuteAgo(time.Hour).In(zone)
	cronJob := suspendedCronJob(s, dailyAt(due), due.Add(-3*oneDay), func(spec *batchv1.CronJobSpec) {
		spec.TimeZone = new(zone.String())
		spec.JobTemplate.Labels, spec.JobTemplate.Annotations = map[string]string{"team": "a"}, map[string]string{"note": "b"}
	})
	harness.Equal(t, "runs while suspended", runsStarted(s), nil)

	resumeCronJob(s, cronJob)
	awaitRun(s, cronJob, due)
	job := runJob(due)
	s.Get(job)
	harness.Equal(t, "labels", job.Labels, map[string]string{"team": "a"})
	harness.Equal(t, "annotations", job.Annotations, map[string]string{"note": "b", batchv1.CronJobScheduledTimestampAnnotation: due.Format(time.RFC3339)})
	harness.Equal(t, "controlled by the CronJob", metav1.IsControlledBy(job, cronJob), true)
	awaitActiveRuns(s, cronJob, job.Name)
	s.AwaitEvent(cronJob, "SuccessfulCreate", "Created job "+job.Name)

	s.SetFate(simnode.Exit(0))
	awaitActiveRuns(s, cronJob)
	s.AwaitEvent(cronJob, "SawCompletedJob", job.Name+", condition: Complete")
	s.Get(job)
	s.Await(cronJob, "the time of its success", func() bool { return cronJob.Status.LastSuccessfulTime.Equal(job.Status.CompletionTime) })
	harness.Equal(t, "runs", runsStarted(s), []string{job.Name})
}

func TestCronJobWakesForItsTime(t *testing.T) {
	s := harness.New(t)
	due := time.Now().Add(4 * time.Second).Truncate(time.Second)
	cronJob := suspendedCronJob(s, "@every 1h", due.Add(-time.Hour))
	resumeCronJob(s, cronJob)

	awaitRun(s, cronJob, due)
	job := runJob(due)
	s.Get(job)
	harness.Equal(t, "created before its time", job.CreationTimestamp.Time.Before(due), false)
}

func TestCronJobAllowRunsBesideActiveJob(t *testing.T) {
	s := harness.New(t)
	cronJob, due := busyCronJob(s, batchv1.AllowConcurrent)
	awaitActiveRuns(s, cronJob, "earlier", runName(due))
}

func TestCronJobForbidStartsLate(t *testing.T) {
	s := harness.New(t)
	cronJob, due := busyCronJob(s, batchv1.ForbidConcurrent)
	s.AwaitEvent(cronJob, "JobAlreadyActive", "Forbid")
	harness.Equal(t, "runs beside the active Job", runsStarted(s), nil)

	s.SetFate(simnode.Exit(0))
	awaitRun(s, cronJob, due)
}

func TestCronJobReplaceDeletesActiveJob(t *testing.T) {
	s := harness.New(t)
	cronJob, due := busyCronJob(s, batchv1.ReplaceConcurrent)
	awaitActiveRuns(s, cronJob, runName(due))
	s.AwaitEvent(cronJob, "SuccessfulDelete", "Deleted job earlier")
	harness.Equal(t, "Jobs", len(s.Jobs()), 1)
}

func TestCronJobDoesNotRepeatDeletedRun(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	cronJob, due := overdueCronJob(s)
	resumeCronJob(s, cronJob)
	awaitActiveRuns(s, cronJob, runName(due))

	s.Delete(runJob(due))
	awaitActiveRuns(s, cronJob)
	s.AwaitEvent(cronJob, "MissingJob", runName(due))
	harness.Equal(t, "runs", runsStarted(s), []string{runName(due)})
}

func TestCronJobRecordsRunLeftByCrash(t *testing.T) {
	if harness.NotForStock(t, "1.34.3 retries the create without end, and never records the run") {
		return
	}
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	cronJob, due := overdueCronJob(s)
	addCronJobChild(s, cronJob, runName(due))
	resumeCronJob(s, cronJob)

	awaitRun(s, cronJob, due)
	awaitActiveRuns(s, cronJob, runName(due))
	harness.Equal(t, "runs", runsStarted(s), nil)
}

func TestCronJobLeavesStrangerWithItsRunsName(t *testing.T) {
	s := harness.New(t)
	cronJob, due := overdueCronJob(s)
	stranger := harness.Job(runName(due), 1, 1)
	s.Create(stranger)
	resumeCronJob(s, cronJob)
	harness.Equal(t, "runs", runsStarted(s), nil)
	s.Get(cronJob)
	harness.Equal(t, "last run", cronJob.Status.LastScheduleTime.UTC(), due.Add(-oneDay))

	if harness.NotForStock(t, "it does not notice that the name is free") {
		return
	}
	s.Delete(stranger)
	awaitRun(s, cronJob, due)
}

func TestCronJobStartingDeadline(t *testing.T) {
	s := harness.New(t)
	cronJob, due := overdueCronJob(s, func(spec *batchv1.CronJobSpec) { spec.StartingDeadlineSeconds = new(int64(1800)) })
	resumeCronJob(s, cronJob)
	harness.Equal(t, "runs past the deadline", runsStarted(s), nil)

	s.Edit(cronJob, func() { cronJob.Spec.StartingDeadlineSeconds = new(int64(7200)) })
	awaitRun(s, cronJob, due)
}

func TestCronJobTrimsHistory(t *testing.T) {
	s := harness.New(t)
	cronJob, _ := overdueCronJob(s, func(spec *batchv1.CronJobSpec) { spec.SuccessfulJobsHistoryLimit = new(int32(1)) })
	var jobs []*batchv1.Job
	for i, code := range []int32{0, 1, 0, 1} {
		s.SetFate(simnode.Exit(code))
		job := addCronJobChild(s, cronJob, fmt.Sprint("job-", i))
		s.Await(job, "its end", func() bool { return len(job.Status.Conditions) == 2 })
		jobs = append(jobs, job)
	}
	s.AwaitGone(jobs[0])
	s.AwaitGone(jobs[1])
	s.Settle(cronJob)
	harness.Equal(t, "the latest of each ending is kept", s.Exists(jobs[2]) && s.Exists(jobs[3]), true)
}

func TestCronJobWithoutHistoryRunsOnce(t *testing.T) {
	s := harness.New(t)
	cronJob, due := overdueCronJob(s, func(spec *batchv1.CronJobSpec) { spec.SuccessfulJobsHistoryLimit = new(int32(0)) })
	resumeCronJob(s, cronJob)
	s.AwaitEvent(cronJob, "SuccessfulDelete", runName(due))
	s.Await(cronJob, "a success", func() bool { return cronJob.Status.LastSuccessfulTime != nil })
	harness.Equal(t, "runs", runsStarted(s), []string{runName(due)})
}
