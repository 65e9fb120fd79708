// Package pvcprotection lets a deleted PersistentVolumeClaim go once no pod uses it.
// To run it, use package controller.
package pvcprotection

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// New returns the PersistentVolumeClaim protection controller.
func New(env reconcile.Env) []*reconcile.Loop {
	claims, pods := env.Caches.Claims(), env.Caches.PodVolumes()
	byClaim := informer.IndexByClaim(pods)
	loop := reconcile.NewLoop(env, reconcile.Spec[*corev1.PersistentVolumeClaim, reconcile.NoMemory]{
		Queue: "pvcprotection", Owners: claims, Wants: awaitsRelease,
		Plan: func(_ reconcile.Pass, claim *corev1.PersistentVolumeClaim, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			return decide(claim, byClaim.Lookup(object.NameOf(claim))), none
		},
	})
	pods.OnChange(func(change informer.Change[*slim.PodVolumes]) {
		pod := change.States()[0]
		for _, name := range pod.AllClaims() {
			if claim, found := claims.Lookup(pod.Namespace, name); found && awaitsRelease(claim) {
				loop.Wake(object.KeyOf(claim))
			}
		}
	})
	return []*reconcile.Loop{loop}
}
