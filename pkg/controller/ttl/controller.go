// Package ttl deletes finished Jobs once their ttlSecondsAfterFinished has passed.
// To run it, use package controller.
package ttl

import (
	"time"

	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// New returns the TTL-after-finished controller.
func New(env reconcile.Env) []*reconcile.Loop {
	jobs, cronJobs := env.Caches.Jobs(), env.Caches.Optional().CronJobs()
	delay := metrics.NewHistogram(&metrics.HistogramOpts{
		Subsystem: "ttl_after_finished_controller", Name: "job_deletion_duration_seconds",
		Help:    "Seconds from the expiry of a Job's TTL to its deletion.",
		Buckets: metrics.ExponentialBuckets(0.1, 2, 14), StabilityLevel: metrics.ALPHA,
	})
	env.Register(delay)
	return []*reconcile.Loop{reconcile.NewLoop(env, reconcile.Spec[*slim.Job, time.Time]{
		Queue: "ttl_jobs_to_delete", Owners: jobs, Wants: expires,
		Plan: func(pass reconcile.Pass, job *slim.Job, waitingSince time.Time) (plan.Plan, time.Time) {
			if object.OwnerOf(job).Is(object.CronJob) {
				pass.Needs(cronJobs.Sink)
			}
			cronJob, _ := cronJobs.Get(pass.View, object.OwnerOf(job).Name)
			return decide(observed{job: job, cronJob: cronJob, waitingSince: waitingSince}, pass.Now)
		},
		Report: func(job *slim.Job, _ time.Time, report reconcile.Report) {
			for _, result := range report.Results {
				if result.Err == nil {
					delay.Observe(report.Ended.Sub(expiry(job)).Seconds())
				}
			}
		},
	})}
}
