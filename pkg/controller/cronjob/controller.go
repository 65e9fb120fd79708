// Package cronjob starts the Jobs of CronJobs, each run once, and trims their history.
// To run it, use package controller.
package cronjob

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

type controller struct {
	cronJobs *informer.Store[*batchv1.CronJob]
	jobs     *informer.Store[*slim.Job]
	skew     *metrics.Histogram
	loop     *reconcile.Loop
}

// New returns the CronJob controller.
func New(env reconcile.Env) []*reconcile.Loop {
	c := &controller{cronJobs: env.Caches.CronJobs(), jobs: env.Caches.Jobs(), skew: metrics.NewHistogram(&metrics.HistogramOpts{
		Subsystem: "cronjob_controller", Name: "job_creation_skew_duration_seconds",
		Help:    "Seconds from the scheduled time of a run to the creation of its Job.",
		Buckets: metrics.ExponentialBuckets(1, 2, 10), StabilityLevel: metrics.STABLE,
	})}
	env.Register(c.skew)
	c.loop = reconcile.NewLoop(env, reconcile.Spec[*batchv1.CronJob, memory]{
		Queue: "cronjob", Owners: c.cronJobs, Report: c.recordSkew, Check: optin.Mistakes[*batchv1.CronJob],
		Plan: func(pass reconcile.Pass, cronJob *batchv1.CronJob, last memory) (plan.Plan, memory) {
			return decide(c.observe(pass, cronJob, last), pass.Now)
		},
	})
	reconcile.WakeOnChildren(c.loop, c.jobs)
	reconcile.WakeOnAdmission(c.loop)
	reconcile.WakeOnFreedNames(c.loop, c.cronJobs, c.jobs)
	return []*reconcile.Loop{c.loop}
}

func (c *controller) observe(pass reconcile.Pass, cronJob *batchv1.CronJob, last memory) observed {
	return observed{
		cronJob: cronJob, timetable: last.timetable.updatedFor(cronJob, time.Local),
		jobs: c.jobs.Children(pass.View, cronJob.UID),
		taken: func(name string) bool {
			_, found := c.jobs.Get(pass.View, name)
			return found
		},
		feedback: pass.Feedback, last: last,
	}
}

func (c *controller) recordSkew(_ *batchv1.CronJob, _ memory, report reconcile.Report) {
	for _, result := range report.Results {
		if job, created := result.Write.Body.(*batchv1.Job); created && result.Err == nil {
			c.skew.Observe(report.Ended.Sub(jobfacts.ScheduledTime(job)).Seconds())
		}
	}
}
