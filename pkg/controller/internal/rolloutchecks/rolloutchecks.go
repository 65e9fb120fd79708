// Package rolloutchecks shows the rollouts of Deployments, StatefulSets and DaemonSets the Jobs that check their steps.
package rolloutchecks

import (
	"cmp"
	"sync/atomic"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/check"
)

// Checks is one controller's view of Jobs and CronJobs. No workload waits for those to be listed, so a missing right holds only its check.
type Checks struct {
	jobs     *informer.Store[*slim.Job]
	cronJobs *informer.Store[*batchv1.CronJob]
	pods     *informer.Store[*slim.Pod]
	// firstUnlisted is when a pass first lacked the lists.
	firstUnlisted *atomic.Pointer[time.Time]
}

// New returns the view for a controller.
func New(env reconcile.Env) Checks {
	return Checks{jobs: env.Caches.Optional().Jobs(), cronJobs: env.Caches.Optional().CronJobs(), pods: env.Caches.Pods(), firstUnlisted: &atomic.Pointer[time.Time]{}}
}

// Observe returns the lookups for one pass, or nil for a preview that has not listed Jobs and CronJobs.
func (c Checks) Observe(pass reconcile.Pass) *check.Observed {
	var unlistedSince time.Time
	if namespace := pass.View.Namespace(); c.jobs.In(namespace).Stale() || c.cronJobs.In(namespace).Stale() {
		if pass.Preview {
			return nil
		}
		now := pass.Now
		c.firstUnlisted.CompareAndSwap(nil, &now)
		unlistedSince = *c.firstUnlisted.Load()
	}
	return &check.Observed{
		UnlistedSince: unlistedSince,
		CronJob:       func(name string) (*batchv1.CronJob, bool) { return c.cronJobs.Get(pass.View, name) },
		Job:           func(name string) (*slim.Job, bool) { return c.jobs.Get(pass.View, name) },
		// This only finds Jobs to delete. One that a stale store lacks wakes the workload when it is listed.
		JobsOf:   func(revision types.UID) []*slim.Job { return c.jobs.Children(pass.View, revision) },
		PodsOf:   func(job types.UID) []*slim.Pod { return c.pods.Children(pass.View, job) },
		Feedback: pass.Feedback,
	}
}

// WakeOnChange wakes a workload when the Job of one of its checks changes, a pod of that Job, or the CronJob that it names.
func WakeOnChange[W interface {
	informer.Item
	GetAnnotations() map[string]string
}, R informer.Item](c Checks, loop *reconcile.Loop, workloads *informer.Store[W], revisions *informer.Store[R]) {
	wakeFor := func(job *slim.Job) {
		// The owner tells a check, as a webhook may have changed its labels.
		owner := object.OwnerOf(job)
		if !owner.Is(revisions.Kind()) {
			return
		}
		if revision, found := revisions.Lookup(job.Namespace, owner.Name); found && object.MetaOf(revision).Owner.Is(loop.Kind) {
			loop.Wake(object.MetaOf(revision).Owner.Key(job.Namespace))
		}
	}
	c.jobs.OnListAndChange(func(change informer.Change[*slim.Job]) {
		for _, job := range change.States() {
			wakeFor(job)
		}
	})
	c.pods.OnChange(func(change informer.Change[*slim.Pod]) {
		if pod := cmp.Or(change.New, change.Old); pod.Owner().Kind == object.Job {
			if job, found := c.jobs.Lookup(pod.Namespace, pod.Owner().Name); found {
				wakeFor(job)
			}
		}
	})

	byCronJob := informer.IndexOf(workloads, "check", func(workload W) []types.NamespacedName {
		if name, hasCheck := rollout.CheckOf(workload.GetAnnotations()); hasCheck {
			return []types.NamespacedName{{Namespace: workload.GetNamespace(), Name: name}}
		}
		return nil
	})
	c.cronJobs.OnChange(func(change informer.Change[*batchv1.CronJob]) {
		for _, workload := range byCronJob.Lookup(object.NameOf(change.States()[0])) {
			loop.Wake(object.KeyOf(workload))
		}
	})
}
