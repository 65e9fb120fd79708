// Package deployment rolls Deployments out, by creating and resizing their ReplicaSets.
// To run it, use package controller.
package deployment

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

type controller struct {
	deployments *informer.Store[*appsv1.Deployment]
	sets        *informer.Store[*appsv1.ReplicaSet]
	pods        *informer.Store[*slim.Pod]
	loop        *reconcile.Loop
}

// New returns the Deployment controller.
func New(env reconcile.Env) []*reconcile.Loop {
	c := &controller{deployments: env.Caches.Deployments(), sets: env.Caches.ReplicaSets(), pods: env.Caches.Pods()}
	c.loop = reconcile.NewLoop(env, reconcile.Spec[*appsv1.Deployment, memory]{
		Queue: "deployment", Owners: c.deployments,
		// No controller waits for these counts, and a rollout changes them at every step.
		StatusWindow: 3 * time.Second,
		Plan: func(pass reconcile.Pass, d *appsv1.Deployment, remembered memory) (plan.Plan, memory) {
			return decide(c.observe(pass, d, remembered), pass.Now)
		},
	})
	reconcile.WakeOnChildren(c.loop, c.sets)
	reconcile.WakeOnOrphans(c.loop, c.deployments, c.sets, func(d *appsv1.Deployment) *metav1.LabelSelector { return d.Spec.Selector })
	reconcile.WakeOnAdmission(c.loop)
	c.pods.OnChange(c.wakeRecreate)
	return []*reconcile.Loop{c.loop}
}

func (c *controller) observe(pass reconcile.Pass, d *appsv1.Deployment, remembered memory) observed {
	selector, _ := rules.Selector(d.Spec.Selector)
	o := observed{deployment: d, selector: selector, sets: c.sets.ChildrenAndOrphans(pass.View, d.UID, selector), feedback: pass.Feedback, memory: remembered}
	if recreates(d) || overdue(d, pass.Now) {
		for _, set := range o.sets {
			o.pods = append(o.pods, c.pods.Children(pass.View, set.UID)...)
		}
	}
	return o
}

// wakeRecreate wakes a Recreate Deployment when one of its pods is gone, has ended or has changed owner.
// The ReplicaSet's status stopped counting a terminating pod earlier, so it may not change now.
func (c *controller) wakeRecreate(change informer.Change[*slim.Pod]) {
	pod := change.Old
	if pod == nil || change.New != nil && !change.New.Terminal() && change.New.Owner() == pod.Owner() {
		return
	}
	set, found := c.sets.Lookup(pod.Namespace, pod.Owner().Name)
	if !found {
		return
	}
	if d, found := c.deployments.Lookup(pod.Namespace, object.OwnerOf(set).Name); found && recreates(d) {
		c.loop.Wake(object.KeyOf(d))
	}
}
