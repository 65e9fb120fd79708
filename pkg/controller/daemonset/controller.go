// Package daemonset keeps one pod of each DaemonSet on every node that it fits.
// To run it, use package controller.
package daemonset

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/internal/rolloutchecks"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/internal/rolloutmetrics"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/internal/rolloutnodes"
)

type controller struct {
	sets      *informer.Store[*appsv1.DaemonSet]
	selectors *informer.BySelector[*appsv1.DaemonSet]
	revisions *informer.Store[*slim.Revision]
	pods      *informer.Store[*slim.Pod]
	nodes     *informer.Store[*slim.Node]
	readiness rolloutnodes.Nodes
	checks    rolloutchecks.Checks
	loop      *reconcile.Loop
}

// New returns the DaemonSet controller.
func New(env reconcile.Env) []*reconcile.Loop {
	c := &controller{sets: env.Caches.DaemonSets(), revisions: env.Caches.Revisions(), pods: env.Caches.Pods(), nodes: env.Caches.Nodes()}
	c.selectors = informer.IndexBySelector(c.sets, func(set *appsv1.DaemonSet) *metav1.LabelSelector { return set.Spec.Selector })
	c.readiness, c.checks = rolloutnodes.New(env), rolloutchecks.New(env)
	meters := rolloutmetrics.New(env, object.DaemonSet)
	c.loop = reconcile.NewLoop(env, reconcile.Spec[*appsv1.DaemonSet, memory]{
		Queue: "daemonset", Owners: c.sets, Check: optin.Mistakes[*appsv1.DaemonSet],
		Plan: func(pass reconcile.Pass, set *appsv1.DaemonSet, last memory) (plan.Plan, memory) {
			return decide(c.observe(pass, set, last), pass.Now)
		},
		Report: func(owner *appsv1.DaemonSet, _ memory, report reconcile.Report) {
			meters.Show(object.KeyOf(owner), progress.In(report.Plan))
		},
		Forget: meters.Forget,
	})
	reconcile.WakeOnChildren(c.loop, c.pods)
	reconcile.WakeOnOrphans(c.loop, c.selectors, c.pods)
	reconcile.WakeOnChildren(c.loop, c.revisions)
	reconcile.WakeOnOrphans(c.loop, c.selectors, c.revisions)
	reconcile.WakeOnFreedNames(c.loop, c.sets, c.revisions)
	reconcile.WakeOnAdmission(c.loop)
	wakeOnNodes(c.loop, env.Caches)
	rolloutnodes.WakeOnChange(c.readiness, c.loop, c.sets)
	rolloutchecks.WakeOnChange(c.checks, c.loop, c.sets, c.revisions)
	return []*reconcile.Loop{c.loop}
}

func (c *controller) observe(pass reconcile.Pass, set *appsv1.DaemonSet, last memory) observed {
	selector := rules.OrNothing(c.selectors.Of(set))
	return observed{
		set: set, selector: selector, nodes: c.nodes.All(),
		pods: c.pods.ChildrenAndOrphans(pass.View, set.UID, selector),
		revisions: revision.Observed{
			ChildrenAndOrphans: c.revisions.ChildrenAndOrphans(pass.View, set.UID, selector),
			Named:              c.revisions.Finder(pass.View),
			ServerMinor:        pass.ServerMinor, Memory: last.revisions,
		},
		feedback: pass.Feedback, backoffs: last.backoffs,
		readiness: c.readiness.Readiness(pass), checks: c.checks.Observe(pass), preview: pass.Preview, rolloutMemory: last.rollout,
	}
}
