// Package deployment rolls Deployments out, by creating and resizing their ReplicaSets.
// To run it, use package controller.
package deployment

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/internal/rolloutchecks"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/internal/rolloutmetrics"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/internal/rolloutnodes"
)

type controller struct {
	deployments *informer.Store[*slim.Deployment]
	selectors   *informer.BySelector[*slim.Deployment]
	sets        *informer.Store[*slim.ReplicaSet]
	pods        *informer.Store[*slim.Pod]
	nodes       rolloutnodes.Nodes
	checks      rolloutchecks.Checks
	loop        *reconcile.Loop
}

// kept is what the controller keeps of a Deployment between passes.
type kept struct {
	memory memory
	cache  slim.TemplateCache
}

// New returns the Deployment controller.
func New(env reconcile.Env) []*reconcile.Loop {
	c := &controller{deployments: env.Caches.Deployments(), sets: env.Caches.ReplicaSets(), pods: env.Caches.Pods(), nodes: rolloutnodes.New(env)}
	c.selectors = informer.IndexBySelector(c.deployments, func(d *slim.Deployment) *metav1.LabelSelector { return d.Spec.Selector })
	c.checks = rolloutchecks.New(env)
	meters := rolloutmetrics.New(env, object.Deployment)
	c.loop = reconcile.NewLoop(env, reconcile.Spec[*slim.Deployment, kept]{
		Queue: "deployment", Owners: c.deployments,
		// No planner waits for a Deployment's counts, and a rollout changes them all the time. They are
		// sums of the ReplicaSets' counts, which may be a second old already.
		StatusWindow: 2 * time.Second,
		Plan: func(pass reconcile.Pass, record *slim.Deployment, last kept) (plan.Plan, kept) {
			o := c.observe(pass, record, &last)
			p, next := decide(o, pass.Now)
			p.Notices = append(p.Notices, optin.Mistakes(o.deployment)...)
			return p, kept{memory: next, cache: last.cache}
		},
		Report: func(owner *slim.Deployment, _ kept, report reconcile.Report) {
			meters.Show(object.KeyOf(owner), progress.In(report.Plan))
		},
		Forget: meters.Forget,
	})
	reconcile.WakeOnChildren(c.loop, c.sets)
	reconcile.WakeOnOrphans(c.loop, c.selectors, c.sets)
	reconcile.WakeOnAdmission(c.loop)
	c.pods.OnChange(c.wakeOnPod)
	rolloutnodes.WakeOnChange(c.nodes, c.loop, c.deployments)
	rolloutchecks.WakeOnChange(c.checks, c.loop, c.deployments, c.sets)
	return []*reconcile.Loop{c.loop}
}

func (c *controller) observe(pass reconcile.Pass, record *slim.Deployment, last *kept) observed {
	d, selector := record.Whole(&last.cache), rules.OrNothing(c.selectors.Of(record))
	o := observed{
		deployment: d, template: record.Spec.Template, selector: selector, sets: c.sets.ChildrenAndOrphans(pass.View, d.UID, selector),
		nodes: c.nodes.Readiness(pass), checks: c.checks.Observe(pass), feedback: pass.Feedback, preview: pass.Preview, memory: last.memory,
	}
	needsPods := recreates(d) || overdue(d, pass.Now) || pass.Preview || mayHaveOurRollout(d, o.sets...)
	if needsPods {
		for _, set := range o.sets {
			o.pods = append(o.pods, c.pods.Children(pass.View, set.UID)...)
		}
	}
	return o
}

// wakeOnPod wakes a Deployment for the pod changes that a ReplicaSet's status may not show. Recreate waits for each old pod to
// be gone, end or change owner, but status.replicas drops as soon as the pod begins to terminate. A rollout of ours needs every change.
func (c *controller) wakeOnPod(change informer.Change[*slim.Pod]) {
	pod := change.States()[0]
	left := change.Old != nil && (change.New == nil || change.New.Terminal() || change.New.Owner() != change.Old.Owner())
	if left {
		pod = change.Old
	}
	set, found := c.sets.Lookup(pod.Namespace, pod.Owner().Name)
	if !found {
		return
	}
	d, found := c.deployments.Lookup(pod.Namespace, object.OwnerOf(set).Name)
	if found && ((left && d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType) || mayHaveOurRollout(d, set)) {
		c.loop.Wake(object.KeyOf(d))
	}
}

// mayHaveOurRollout reports whether package rollout may have a say in the Deployment's pods.
func mayHaveOurRollout(d metav1.Object, sets ...*slim.ReplicaSet) bool {
	return rollout.MayConcern(d.GetAnnotations()) || slices.ContainsFunc(sets, func(set *slim.ReplicaSet) bool { return rollout.MayConcern(set.Annotations) })
}
