// Package replicaset keeps the number of pods of ReplicaSets and ReplicationControllers.
// To run it, use package controller.
package replicaset

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/spares"
)

// memory is what one pass leaves for the next.
type memory struct {
	cooldown rules.Cooldown
	cache    slim.TemplateCache
}

// New returns the ReplicaSet controller.
func New(env reconcile.Env) []*reconcile.Loop {
	sets, pods, nodes := env.Caches.ReplicaSets(), env.Caches.Pods(), env.Caches.Optional().Nodes()
	selectors := informer.IndexBySelector(sets, func(set *slim.ReplicaSet) *metav1.LabelSelector { return set.Spec.Selector })
	drains := newDrains(env)
	loop := reconcile.NewLoop(env, reconcile.Spec[*slim.ReplicaSet, memory]{
		Queue: "replicaset", Owners: sets,
		Plan: func(pass reconcile.Pass, record *slim.ReplicaSet, last memory) (plan.Plan, memory) {
			set := record.Whole(&last.cache)
			o := observe(pass, pods, set, set, rules.OrNothing(selectors.Of(record)), last.cooldown)
			o.nodes = func() []*slim.Node {
				pass.Needs(nodes.Sink)
				return nodes.All()
			}
			o.labelUnused = func(label string) bool { return !nodes.Stale() && noNodeHas(nodes.All(), label) }
			if parent := object.OwnerOf(set).UID; parent != "" {
				o.siblings = sets.Children(pass.View, parent)
			}
			o.drain = drains.observe(pass, set, o.pods)
			if o.mayShrink() {
				for _, sibling := range o.siblings {
					o.relatedPods = append(o.relatedPods, pods.Children(pass.View, sibling.UID)...)
				}
			}
			p, cooldown := decide(o, pass.Now)
			p.Notices = append(p.Notices, optin.Mistakes(set)...)
			return p, memory{cooldown: cooldown, cache: last.cache}
		},
		Report: func(set *slim.ReplicaSet, _ memory, report reconcile.Report) {
			drains.count(object.KeyOf(set), spares.In(report.Plan))
		},
		Forget: drains.forget,
	})
	drains.wakeOnChange(loop, sets)
	wake(loop, selectors, pods)
	return []*reconcile.Loop{loop}
}

func wake[O informer.Item](loop *reconcile.Loop, owners *informer.BySelector[O], pods *informer.Store[*slim.Pod]) {
	reconcile.WakeOnChildren(loop, pods)
	reconcile.WakeOnOrphans(loop, owners, pods)
	reconcile.WakeOnAdmission(loop)
}

func observe(pass reconcile.Pass, pods *informer.Store[*slim.Pod], owner object.API, set *appsv1.ReplicaSet, selector labels.Selector, cooldown rules.Cooldown) observed {
	return observed{
		owner: owner, set: set, selector: selector,
		pods:     pods.ChildrenAndOrphans(pass.View, set.UID, selector),
		feedback: pass.Feedback, cooldown: cooldown,
	}
}
