package integration

import (
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestCronJobThatNeverFiresIsLeftAlone(t *testing.T) {
	s := harness.New(t)
	cronJob := harness.CronJob("never", "0 0 30 2 *")
	s.Create(cronJob)
	s.AwaitEvent(cronJob, "InvalidSchedule", "0 0 30 2 *")
	s.Settle(cronJob)
	harness.Equal(t, "writes", s.Writes(), nil)
}

func TestCronJobCatchesUpOnYearsWithOneRun(t *testing.T) {
	s := harness.New(t)
	hour := time.Now().Truncate(time.Hour)
	cronJob := suspendedCronJob(s, "*/60 * * * *", hour.AddDate(-10, 0, 0))
	resumeCronJob(s, cronJob)
	s.AwaitEvent(cronJob, "TooManyMissedTimes", "")
	s.Eventually("a Job", func() bool { return len(s.Jobs()) > 0 })
	// The hour may turn meanwhile.
	if first := runsStarted(s)[0]; first != runName(hour) && first != runName(hour.Add(time.Hour)) {
		t.Errorf("the first run is %s, want %s", first, runName(hour))
	}
}

func TestCronJobCatchesUpAcrossUnevenGaps(t *testing.T) {
	s := harness.New(t)
	due := minuteAgo(5 * time.Hour).Truncate(time.Hour)
	resumeCronJob(s, suspendedCronJob(s, fmt.Sprintf("0 %d,%d * * *", due.Add(-time.Hour).Hour(), due.Hour()), due.Add(-oneDay)))
	harness.Equal(t, "runs", runsStarted(s),
		harness.Differs(t, "it takes all gaps to be as long as the first, and misses the run", []string{runName(due)}, nil))
}

// lastClockChange returns the latest moment, at least two hours ago, at which 02:30 was skipped (shift +1h) or repeated (-1h).
// With a zone in each hemisphere it is under a year ago, so a schedule for its date has not come round again.
func lastClockChange(s *harness.Scenario, shift time.Duration) (latest time.Time) {
	for _, name := range []string{"Europe/Berlin", "Australia/Sydney"} {
		zone, err := time.LoadLocation(name)
		s.Must(err)
		change := time.Now().Add(-2 * time.Hour).Truncate(time.Hour).In(zone)
		for change.IsDST() != (shift > 0) || change.Add(-time.Hour).IsDST() == change.IsDST() {
			change = change.Add(-time.Hour)
		}
		if change.After(latest) {
			latest = change
		}
	}
	return latest
}

func resumeAtHalfPastTwo(s *harness.Scenario, change, last time.Time) {
	schedule := fmt.Sprintf("30 2 %d %d *", change.Day(), change.Month())
	resumeCronJob(s, suspendedCronJob(s, schedule, last, func(spec *batchv1.CronJobSpec) { spec.TimeZone = new(change.Location().String()) }))
}

func TestCronJobRunsRepeatedTimeOnce(t *testing.T) {
	s := harness.New(t)
	change := lastClockChange(s, -time.Hour)
	resumeAtHalfPastTwo(s, change, change.Add(-30*time.Minute))
	harness.Equal(t, "runs after the first 02:30", runsStarted(s),
		harness.Differs(t, "it runs a repeated time twice", nil, []string{runName(change.Add(30 * time.Minute))}))
}

func TestCronJobRunsSkippedTimeAtTheChange(t *testing.T) {
	s := harness.New(t)
	change := lastClockChange(s, time.Hour)
	resumeAtHalfPastTwo(s, change, change.Add(-oneDay))
	harness.Equal(t, "runs", runsStarted(s), harness.Differs(t, "it drops a skipped time", []string{runName(change)}, nil))
}

// editToAnHourAgo moves a daily schedule, and then makes an unrelated update.
func editToAnHourAgo(s *harness.Scenario) time.Time {
	last, hourAgo := minuteAgo(12*time.Hour), minuteAgo(time.Hour)
	cronJob := suspendedCronJob(s, dailyAt(last), last)
	resumeCronJob(s, cronJob)
	s.Settle(cronJob)
	s.Edit(cronJob, func() { cronJob.Spec.Schedule = dailyAt(hourAgo) })
	s.Settle(cronJob)
	s.Edit(cronJob, func() { cronJob.Labels = map[string]string{"unrelated": "update"} })
	return hourAgo
}

func TestCronJobEditStartsNoPastRun(t *testing.T) {
	s := harness.New(t)
	hourAgo := editToAnHourAgo(s)
	harness.Equal(t, "runs", runsStarted(s), harness.Differs(t, "it runs a time from before the edit", nil, []string{runName(hourAgo)}))
}

func TestCronJobEditOutlastsRestart(t *testing.T) {
	if harness.NotForStock(t, "it runs a time from before the edit") {
		return
	}
	s := harness.NewPrivate(t)
	manager := s.StartManager()
	editToAnHourAgo(s.Scenario)
	manager.Kill()
	s.StartManager()
	harness.Equal(t, "runs", runsStarted(s.Scenario), nil)
}

func TestCronJobWithActiveRunIsTakenOverUntouched(t *testing.T) {
	s := harness.NewPrivate(t)
	// Without a Job controller the run stays active.
	const only = "--controllers=cronjob"
	stock := s.StartStock(only)
	cronJob, due := overdueCronJob(s.Scenario, func(spec *batchv1.CronJobSpec) { spec.ConcurrencyPolicy = batchv1.ReplaceConcurrent })
	resumeCronJob(s.Scenario, cronJob)
	awaitActiveRuns(s.Scenario, cronJob, runName(due))
	s.Settle(cronJob)
	stock.Kill()
	writes := len(s.Writes())

	s.StartManager(only)
	s.Settle(cronJob)
	harness.Equal(t, "writes after the switch", s.Writes()[writes:], nil)
}
