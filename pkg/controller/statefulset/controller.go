// Package statefulset keeps one pod for each ordinal of a StatefulSet, with its name and its claims.
// To run it, use package controller.
package statefulset

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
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
	sets      *informer.Store[*appsv1.StatefulSet]
	selectors *informer.BySelector[*appsv1.StatefulSet]
	revisions *informer.Store[*slim.Revision]
	pods      *informer.Store[*slim.Pod]
	claims    *informer.Store[*corev1.PersistentVolumeClaim]
	readiness rolloutnodes.Nodes
	checks    rolloutchecks.Checks
	loop      *reconcile.Loop
}

// New returns the StatefulSet controller.
func New(env reconcile.Env) []*reconcile.Loop {
	c := &controller{sets: env.Caches.StatefulSets(), revisions: env.Caches.Revisions(), pods: env.Caches.Pods(), claims: env.Caches.Claims()}
	c.selectors = informer.IndexBySelector(c.sets, func(set *appsv1.StatefulSet) *metav1.LabelSelector { return set.Spec.Selector })
	c.readiness, c.checks = rolloutnodes.New(env), rolloutchecks.New(env)
	meters := rolloutmetrics.New(env, object.StatefulSet)
	c.loop = reconcile.NewLoop(env, reconcile.Spec[*appsv1.StatefulSet, memory]{
		Queue: "statefulset", Owners: c.sets, Check: optin.Mistakes[*appsv1.StatefulSet],
		Plan: func(pass reconcile.Pass, set *appsv1.StatefulSet, last memory) (plan.Plan, memory) {
			return decide(c.observe(pass, set, last), pass.Now)
		},
		Report: func(owner *appsv1.StatefulSet, _ memory, report reconcile.Report) {
			meters.Show(object.KeyOf(owner), progress.In(report.Plan))
		},
		Forget: meters.Forget,
	})
	wakeOn(c, c.pods)
	wakeOn(c, c.revisions)
	reconcile.WakeOnAdmission(c.loop)
	c.claims.OnChange(c.wakeOnClaim)
	rolloutnodes.WakeOnChange(c.readiness, c.loop, c.sets)
	rolloutchecks.WakeOnChange(c.checks, c.loop, c.sets, c.revisions)
	return []*reconcile.Loop{c.loop}
}

func wakeOn[C informer.Item](c *controller, children *informer.Store[C]) {
	reconcile.WakeOnChildren(c.loop, children)
	reconcile.WakeOnOrphans(c.loop, c.selectors, children)
	reconcile.WakeOnFreedNames(c.loop, c.sets, children)
}

func (c *controller) observe(pass reconcile.Pass, set *appsv1.StatefulSet, last memory) observed {
	selector := rules.OrNothing(c.selectors.Of(set))
	return observed{
		set: set, selector: selector,
		pods:     c.pods.ChildrenAndOrphans(pass.View, set.UID, selector),
		podNamed: c.pods.Finder(pass.View), claimNamed: c.claims.Finder(pass.View),
		ownedClaims: c.claims.Children(pass.View, set.UID),
		revisions: revision.Observed{
			ChildrenAndOrphans: c.revisions.ChildrenAndOrphans(pass.View, set.UID, selector),
			Named:              c.revisions.Finder(pass.View),
			ServerMinor:        pass.ServerMinor, Memory: last.revisions,
		},
		feedback: pass.Feedback, cooldown: last.cooldown,
		readiness: c.readiness.Readiness(pass), checks: c.checks.Observe(pass), preview: pass.Preview, rolloutMemory: last.rollout,
	}
}

// wakeOnClaim finds the set by the claim's name, <template>-<set>-<ordinal>, since most claims have no owner.
// The names of the template and the set may both contain dashes, so it tries each dash as the boundary.
func (c *controller) wakeOnClaim(change informer.Change[*corev1.PersistentVolumeClaim]) {
	claim := change.States()[0]
	for rest := claim.Name[:max(0, strings.LastIndex(claim.Name, "-"))]; rest != ""; {
		_, rest, _ = strings.Cut(rest, "-")
		if set, found := c.sets.Lookup(claim.Namespace, rest); found {
			c.loop.Wake(object.KeyOf(set))
		}
	}
}
