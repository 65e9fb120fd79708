package cronjob

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const (
	forbid, replace  = batchv1.ForbidConcurrent, batchv1.ReplaceConcurrent
	complete, failed = batchv1.JobComplete, batchv1.JobFailed
	halfPast         = "30 * * * *"
)

func TestDueTime(t *testing.T) {
	runCases(t, map[string]planCase{
		"nothing is due":                   {halfPast, func(w *world) { w.lastRan("11:30") }, "wake 12:30"},
		"due this very moment":             {"0 12 * * *", nil, "create 12:00; wake 12:00"},
		"only the latest missed time runs": {halfPast, nil, "create 11:30; wake 12:30"},
		"uneven gaps": {"0 3,4 * * *", func(w *world) {
			w.Status.LastScheduleTime = new(metav1.NewTime(clock("04:00").AddDate(0, 0, -1)))
		}, "create 04:00; wake 03:00"},
		"centuries were missed": {"* * * * *", func(w *world) {
			w.Status.LastScheduleTime = new(metav1.NewTime(time.Time{}.Add(time.Hour)))
		}, "create 12:00; TooManyMissedTimes; wake 12:01"},
		"the last run is in the future":   {halfPast, func(w *world) { w.lastRan("20:30") }, "wake 21:30"},
		"in a zone":                       {"0 17 * * *", func(w *world) { w.Spec.TimeZone = new("Asia/Kolkata") }, "create 11:30; wake 11:30"},
		"a zone as a prefix":              {"TZ=Asia/Kolkata 0 17 * * *", nil, "create 11:30; UnsupportedSchedule; wake 11:30"},
		"@every counts from the last run": {"@every 25m", func(w *world) { w.lastRan("11:01") }, "create 11:51; wake 12:16"},
		"one run a minute at most": {"@every 1s", func(w *world) {
			w.lastRan("12:00")
			w.now = w.now.Add(59 * time.Second)
		}, "wake 12:01"},
		"inside the deadline":                     {halfPast, func(w *world) { w.Spec.StartingDeadlineSeconds = new(int64(1801)) }, "create 11:30; wake 12:30"},
		"past the deadline":                       {halfPast, func(w *world) { w.Spec.StartingDeadlineSeconds = new(int64(1800)) }, "MissSchedule; wake 12:30"},
		"the longest deadline":                    {halfPast, func(w *world) { w.Spec.StartingDeadlineSeconds = new(int64(math.MaxInt64)) }, "create 11:30; wake 12:30"},
		"times past the deadline are not counted": {"* * * * *", func(w *world) { w.Spec.StartingDeadlineSeconds = new(int64(600)) }, "create 12:00; wake 12:01"},
		"suspended":                               {halfPast, func(w *world) { w.Spec.Suspend = new(true) }, ""},
		"being deleted":                           {halfPast, func(w *world) { w.DeletionTimestamp = new(metav1.NewTime(w.now)) }, ""},
		"never fires":                             {"0 0 30 2 *", nil, "InvalidSchedule"},
		"unparseable":                             {"TZ=UTC", nil, "UnparseableSchedule"},
		"unknown zone":                            {halfPast, func(w *world) { w.Spec.TimeZone = new("Mars/Olympus") }, "UnknownTimeZone"},
	})
}

func TestEachRunHappensOnce(t *testing.T) {
	runCases(t, map[string]planCase{
		"a Job is recorded by the pass that sees it": {halfPast, func(w *world) { w.job("11:30") },
			"status last=11:30 active=11:30; wake 12:30"},
		"also if it lost its annotation": {halfPast, func(w *world) { w.job("11:30").Annotations = nil },
			"status last=11:30 active=11:30; wake 12:30"},
		"also while suspended": {halfPast, func(w *world) {
			w.job("10:30")
			w.Spec.Suspend = new(true)
		}, "status last=10:30 active=10:30"},
		"an unrecorded run is not trimmed": {halfPast, func(w *world) {
			end(w.job("11:30"), failed)
			w.Spec.FailedJobsHistoryLimit = new(int32(0))
		}, "status last=11:30; SawCompletedJob; wake 12:30"},
		"an unrecorded run counts for Forbid": {halfPast, func(w *world) {
			w.job("10:30")
			w.Spec.ConcurrencyPolicy = forbid
		}, "status last=10:30 active=10:30; JobAlreadyActive; wake 12:30"},
		"an unrecorded run is not replaced": {halfPast, func(w *world) {
			w.job("10:30")
			w.Spec.ConcurrencyPolicy = replace
		}, "status last=10:30 active=10:30; wake 12:30"},
		"the Job went before any pass saw it": {halfPast, func(w *world) {
			w.plan()
			w.feedback.Created = runRef("11:30")
		}, "status last=11:30; wake 12:30"},
		"the Job went before the status was stored": {halfPast, func(w *world) {
			w.job("11:30")
			w.plan()
			w.jobs = nil
		}, "status last=11:30; wake 12:30"},
		"an earlier run that may yet land counts for Forbid": {halfPast, func(w *world) {
			w.feedback.MayLand, w.Spec.ConcurrencyPolicy = runRef("10:30"), forbid
		}, "wake 12:30"},
		"a failed create is tried again": {halfPast, func(w *world) { w.plan() }, "create 11:30; wake 12:30"},
		"a stranger has the name, so nothing is replaced": {halfPast, func(w *world) {
			w.active("10:30")
			w.Spec.ConcurrencyPolicy, w.foreignJobs = replace, []string{runRef("11:30")[0].Name}
		}, "FailedCreate; wake 12:30"},
		"a Job made by hand is no run": {halfPast, func(w *world) {
			w.job("11:45").Name = "by-hand"
			w.Spec.ConcurrencyPolicy = forbid
		}, "create 11:30; UnexpectedJob; wake 12:30"},
		"nor is one from the future": {halfPast, func(w *world) { w.job("23:30") }, "create 11:30; UnexpectedJob; wake 12:30"},
	})
}

func TestConcurrencyPolicies(t *testing.T) {
	busy := func(w *world, policy batchv1.ConcurrencyPolicy) *slim.Job {
		w.Spec.ConcurrencyPolicy = policy
		return w.active("10:30")
	}
	runCases(t, map[string]planCase{
		"Allow":  {halfPast, func(w *world) { busy(w, batchv1.AllowConcurrent) }, "create 11:30; wake 12:30"},
		"Forbid": {halfPast, func(w *world) { busy(w, forbid) }, "JobAlreadyActive; wake 12:30"},
		"Forbid, once the Job has ended": {halfPast, func(w *world) { end(busy(w, forbid), complete) },
			"create 11:30; status last=10:30 success=10:30; SawCompletedJob; wake 12:30"},
		"Forbid, with the Job not in the cache": {halfPast, func(w *world) {
			busy(w, forbid)
			w.jobs = nil
		}, "read 10:30; JobAlreadyActive; wake 12:30"},
		"Replace deletes first": {halfPast, func(w *world) { busy(w, replace) }, "delete 10:30 (Replaced); wake 12:30"},
		"Replace then creates": {halfPast, func(w *world) {
			busy(w, replace)
			w.plan()
			w.jobs = nil
		}, "create 11:30; status last=10:30; wake 12:30"},
		"Replace does not wait for finalizers": {halfPast, func(w *world) { busy(w, replace).DeletionTimestamp = new(metav1.NewTime(w.now)) },
			"create 11:30; wake 12:30"},
	})
}

func TestBookkeeping(t *testing.T) {
	vanished := func(w *world) {
		w.active("11:30")
		w.jobs, w.feedback.Reads = nil, runRef("11:30")
	}
	runCases(t, map[string]planCase{
		"settled":                    {halfPast, func(w *world) { w.active("11:30") }, "wake 12:30"},
		"the server has no such Job": {halfPast, vanished, "status last=11:30; MissingJob; wake 12:30"},
		"and is asked only once": {halfPast, func(w *world) {
			vanished(w)
			w.plan()
		}, "status last=11:30; MissingJob; wake 12:30"},
		"an entry that cannot be asked for": {halfPast, func(w *world) {
			w.lastRan("11:30")
			w.Status.Active = []corev1.ObjectReference{{}, {Name: "a/b"}}
		}, "status last=11:30; MissingJob; MissingJob; wake 12:30"},
		"the last success never goes back": {halfPast, func(w *world) {
			end(w.job("09:30"), complete)
			w.lastRan("11:30")
			w.Status.LastSuccessfulTime = w.Status.LastScheduleTime
		}, "wake 12:30"},
		"each ending has its limit, also while suspended": {halfPast, func(w *world) {
			end(w.job("01:30"), failed).Status.StartTime = nil
			end(w.job("02:30"), failed)
			end(w.job("03:30"), complete).DeletionTimestamp = new(metav1.NewTime(w.now))
			for _, at := range []string{"06:30", "05:30", "04:30", "07:30"} {
				end(w.job(at), complete)
			}
			w.store()
			w.Spec.SuccessfulJobsHistoryLimit, w.Spec.FailedJobsHistoryLimit, w.Spec.Suspend = new(int32(2)), new(int32(1)), new(true)
		}, "delete 04:30 (HistoryLimit); delete 05:30 (HistoryLimit); delete 02:30 (HistoryLimit)"},
	})
}

func TestScheduleEdits(t *testing.T) {
	edit := func(w *world, schedule string) {
		w.plan()
		w.Spec.Schedule = schedule
	}
	runCases(t, map[string]planCase{
		"to an hour ago":                {"0 20 * * *", func(w *world) { edit(w, "0 11 * * *") }, "status; wake 11:00"},
		"to later today needs no write": {"0 20 * * *", func(w *world) { edit(w, "0 13 * * *") }, "wake 13:00"},
		"of the zone": {"0 17 * * *", func(w *world) {
			w.plan()
			w.Spec.TimeZone = new("Asia/Kolkata")
		}, "status; wake 11:30"},
		"outlasts a restart": {"0 20 * * *", func(w *world) {
			edit(w, "0 11 * * *")
			w.store()
			w.restart()
		}, "wake 11:00"},
		"outlasts a suspension": {"0 20 * * *", func(w *world) {
			w.Spec.Suspend = new(true)
			edit(w, "0 11 * * *")
			w.store()
			w.Spec.Suspend = nil
		}, "wake 11:00"},
		"a time missed after the edit catches up": {"0 20 * * *", func(w *world) {
			edit(w, "0 11,13 * * *")
			w.store()
			w.restart()
			w.now = clock("15:00")
		}, "create 13:00; wake 11:00"},
		"a run that was due already stays due": {"0 11 * * *", func(w *world) { edit(w, "0 11,13 * * *") }, "create 11:00; wake 13:00"},
		"garbage in the annotation": {halfPast, func(w *world) { w.Annotations = map[string]string{optin.ScheduleEditedAt: "soon"} },
			"create 11:30; wake 12:30"},
		"a far future in the annotation": {halfPast, func(w *world) { w.Annotations = map[string]string{optin.ScheduleEditedAt: "9999-01-01T00:00:00Z"} },
			"create 11:30; wake 12:30"},
	})
}

func TestSkippedRunIsExplained(t *testing.T) {
	w := newWorld("0 * * * *")
	w.Spec.TimeZone, w.Spec.StartingDeadlineSeconds = new("Asia/Kolkata"), new(int64(10))
	want := []plan.Wait{{
		What:  "the next run, at 2030-06-15T18:00:00+05:30; the run for 2030-06-15T17:00:00+05:30 was skipped, as its starting deadline has passed",
		Until: clock("12:30"),
	}}
	if diff := cmp.Diff(want, w.plan().WaitingFor); diff != "" {
		t.Error(diff)
	}
}
