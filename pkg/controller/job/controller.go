// Package job runs the pods of Jobs to completion, and counts each of them exactly once.
// To run it, use package controller.
package job

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// rememberedJobs is how many deleted Jobs are remembered as gone. A pod of any other missing Job costs a read from the server.
const rememberedJobs = 10_000

// New returns the Job controller: one loop over Jobs, and one over the pods that no Job will count.
func New(env reconcile.Env) []*reconcile.Loop {
	return []*reconcile.Loop{newJobLoop(env), newOrphanLoop(env)}
}

func newJobLoop(env reconcile.Env) *reconcile.Loop {
	jobs, pods := env.Caches.Jobs(), env.Caches.Pods()
	selectors := informer.IndexBySelector(jobs, func(job *slim.Job) *metav1.LabelSelector {
		if finished(job) {
			return nil // A finished Job adopts nothing.
		}
		return job.Unfinished.Spec.Selector
	})
	meters := newMeters(env)
	loop := reconcile.NewLoop(env, reconcile.Spec[*slim.Job, memory]{
		Queue: "job", Owners: jobs,
		Check: func(job *slim.Job) []plan.Event { return optin.Mistakes(job.Unfinished) },
		Wants: func(job *slim.Job) bool { return !finished(job) },
		Plan: func(pass reconcile.Pass, record *slim.Job, remembered memory) (plan.Plan, memory) {
			job, selector := record.Unfinished, rules.OrNothing(selectors.Of(record))
			return decide(observed{
				job: job, selector: selector, pods: pods.ChildrenAndOrphans(pass.View, job.UID, selector),
				feedback: pass.Feedback, memory: remembered, serverMinor: pass.ServerMinor,
			}, pass.Now)
		},
		Report: func(job *slim.Job, remembered memory, report reconcile.Report) {
			meters.countPass(job.Unfinished, remembered, report)
		},
	})
	pods.OnChange(meters.countFinalizer)
	reconcile.WakeOnChildren(loop, pods)
	reconcile.WakeOnOrphans(loop, selectors, pods)
	reconcile.WakeOnAdmission(loop)
	return loop
}

func newOrphanLoop(env reconcile.Env) *reconcile.Loop {
	jobs, pods := env.Caches.Jobs(), env.Caches.Pods()
	// goneJobs is shared by all pods, so that they do not each ask the server about the same Job.
	goneJobs := lru.New(rememberedJobs)
	loop := reconcile.NewLoop(env, reconcile.Spec[*slim.Pod, reconcile.NoMemory]{
		Queue: "job_orphan_pod", Owners: pods,
		Wants: func(pod *slim.Pod) bool {
			if !pod.Tracked {
				return false
			}
			job, _ := jobs.Lookup(pod.Namespace, pod.Owner().Name)
			return orphaned(pod, job)
		},
		Plan: func(pass reconcile.Pass, pod *slim.Pod, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			job, _ := jobs.Get(pass.View, pod.Owner().Name)
			key := pod.Owner().Key(pod.Namespace)
			_, knownGone := goneJobs.Get(key)
			p, gone := decideOrphan(pod, job, pass.Feedback, knownGone)
			if gone {
				goneJobs.Add(key, nil)
			}
			return p, none
		},
	})
	jobs.OnChange(func(change informer.Change[*slim.Job]) {
		if updated := change.Old != nil && change.New != nil; updated && finished(change.Old) == finished(change.New) {
			return
		}
		job := change.States()[0]
		for _, pod := range pods.Children(env.Caches.NewView(job.Namespace), job.UID) {
			if !pod.Tracked {
				continue
			}
			if change.New == nil {
				goneJobs.Add(object.KeyOf(job), nil)
			}
			loop.Wake(object.KeyOf(pod))
		}
	})
	return loop
}
