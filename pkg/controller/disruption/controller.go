// Package disruption keeps the status of PodDisruptionBudgets, from which the API server grants evictions, and resets the
// DisruptionTarget condition of pods whose disruption never came. To run it, use package controller.
package disruption

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

type controller struct {
	caches *informer.Caches
	loop   *reconcile.Loop

	budgets     *informer.Store[*policyv1.PodDisruptionBudget]
	bySelector  *informer.BySelector[*policyv1.PodDisruptionBudget]
	pods        *informer.Store[*slim.Pod]
	podsByLabel informer.ByLabel[*slim.Pod]

	deployments            *informer.Store[*slim.Deployment]
	replicaSets            *informer.Store[*slim.ReplicaSet]
	statefulSets           *informer.Store[*appsv1.StatefulSet]
	replicationControllers *informer.Store[*corev1.ReplicationController]
}

// New returns the disruption controller. Its plans ask the question rules.ScaleOf.
func New(env reconcile.Env) []*reconcile.Loop {
	caches := env.Caches
	c := &controller{
		caches: caches, budgets: informer.Whole[*policyv1.PodDisruptionBudget](caches), pods: caches.Pods(),
		deployments: caches.Deployments(), replicaSets: caches.ReplicaSets(),
		statefulSets: caches.StatefulSets(), replicationControllers: caches.ReplicationControllers(),
	}
	c.podsByLabel = informer.IndexByLabel(c.pods)
	c.bySelector = informer.IndexBySelector(c.budgets, func(budget *policyv1.PodDisruptionBudget) *metav1.LabelSelector { return budget.Spec.Selector })
	c.loop = reconcile.NewLoop(env, reconcile.Spec[*policyv1.PodDisruptionBudget, memory]{
		Queue: "disruption", Owners: c.budgets, Check: optin.Mistakes[*policyv1.PodDisruptionBudget],
		Plan: func(pass reconcile.Pass, budget *policyv1.PodDisruptionBudget, last memory) (plan.Plan, memory) {
			return decide(c.observe(pass, budget, len(last.evictions)+len(budget.Status.DisruptedPods) > 0), last)
		},
	})
	reconcile.WakeOnSelected(c.loop.Wake, c.bySelector, c.pods)
	wakeOnWorkloads(c, c.deployments)
	wakeOnWorkloads(c, c.replicaSets)
	wakeOnWorkloads(c, c.statefulSets)
	wakeOnWorkloads(c, c.replicationControllers)
	return []*reconcile.Loop{c.loop, c.newRecheckLoop(env), newStaleConditionLoop(env)}
}

func (c *controller) observe(pass reconcile.Pass, budget *policyv1.PodDisruptionBudget, hasEvictions bool) observed {
	o := observed{
		budget: budget, feedback: pass.Feedback, now: pass.Now,
		cached:    func(owner object.Owner) (workload, bool) { return c.cachedWorkload(pass.View, owner) },
		budgetsOf: func(pod *slim.Pod) []string { return plan.FirstNames(c.bySelector.Selecting(pod)) },
	}
	var selector labels.Selector
	if selector, o.badSelector = c.bySelector.Of(budget); o.badSelector == nil {
		// The watch is read before o.pods, so that o.pods are at least as new as newestWatched.
		if hasEvictions {
			o.newestWatched = latestCreation(c.podsByLabel.Select(c.caches.NewView(budget.Namespace), selector))
		}
		o.pods = c.podsByLabel.Select(pass.View, selector)
	}
	return o
}

func latestCreation(pods []*slim.Pod) (created slim.Time) {
	for _, pod := range pods {
		created = max(created, pod.Created)
	}
	return created
}

func (c *controller) cachedWorkload(view *informer.View, owner object.Owner) (workload, bool) {
	var obj metav1.Object
	var found bool
	switch {
	case owner.Is(object.Deployment):
		obj, found = c.deployments.Get(view, owner.Name)
	case owner.Is(object.ReplicaSet):
		obj, found = c.replicaSets.Get(view, owner.Name)
	case owner.Is(object.StatefulSet):
		obj, found = c.statefulSets.Get(view, owner.Name)
	case owner.Is(object.ReplicationController):
		obj, found = c.replicationControllers.Get(view, owner.Name)
	}
	if !found || obj.GetUID() != owner.UID {
		return workload{}, false
	}
	return workloadOf(obj), true
}

// wakeOnWorkloads wakes the budgets of a workload's pods when the workload is created, deleted, scaled or given another owner.
func wakeOnWorkloads[W interface {
	informer.Item
	metav1.Object
}](c *controller, workloads *informer.Store[W]) {
	workloads.OnChange(func(change informer.Change[W]) {
		states := change.States()
		if len(states) == 2 && workloadOf(change.Old) == workloadOf(change.New) {
			return
		}
		view, uid := c.caches.NewView(states[0].GetNamespace()), states[0].GetUID()
		pods := c.pods.Children(view, uid)
		for _, set := range c.replicaSets.Children(view, uid) {
			pods = append(pods, c.pods.Children(view, set.UID)...)
		}
		seen := map[slim.Labels]bool{}
		for _, pod := range pods {
			if seen[pod.Labels] {
				continue
			}
			seen[pod.Labels] = true
			for _, budget := range c.bySelector.Selecting(pod) {
				c.loop.Wake(object.KeyOf(budget))
			}
		}
	})
}

// newRecheckLoop wakes a budget when an entry of its disruptedPods expires.
func (c *controller) newRecheckLoop(env reconcile.Env) *reconcile.Loop {
	return reconcile.NewLoop(env, reconcile.Spec[*policyv1.PodDisruptionBudget, bool]{
		Queue: "disruption_recheck", Owners: c.budgets,
		Wants: func(budget *policyv1.PodDisruptionBudget) bool { return len(budget.Status.DisruptedPods) > 0 },
		Plan: func(pass reconcile.Pass, budget *policyv1.PodDisruptionBudget, _ bool) (plan.Plan, bool) {
			return awaitExpiry(budget, pass.Now)
		},
		Report: func(budget *policyv1.PodDisruptionBudget, anyExpired bool, _ reconcile.Report) {
			if anyExpired {
				c.loop.Wake(object.KeyOf(budget))
			}
		},
	})
}

func newStaleConditionLoop(env reconcile.Env) *reconcile.Loop {
	return reconcile.NewLoop(env, reconcile.Spec[*slim.PodDisruption, reconcile.NoMemory]{
		Queue: "stale_pod_disruption", Owners: env.Caches.PodDisruptions(), Wants: mayGoStale,
		Plan: func(pass reconcile.Pass, pod *slim.PodDisruption, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			return decideStaleCondition(pod, pass.Now), none
		},
	})
}
