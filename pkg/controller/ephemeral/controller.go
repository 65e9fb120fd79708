// Package ephemeral creates the PersistentVolumeClaims of pods' generic ephemeral volumes.
// To run it, use package controller.
package ephemeral

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// New returns the ephemeral volume controller. Its plans ask the question rules.WholePod.
func New(env reconcile.Env) []*reconcile.Loop {
	pods, claims := env.Caches.PodVolumes(), env.Caches.Claims()
	byClaim := informer.IndexByClaim(pods)
	loop := reconcile.NewLoop(env, reconcile.Spec[*slim.PodVolumes, failedReads]{
		Queue: "ephemeral_volume", Owners: pods, Wants: needsClaims,
		Plan: func(pass reconcile.Pass, pod *slim.PodVolumes, failed failedReads) (plan.Plan, failedReads) {
			return decide(observed{pod: pod, claim: claims.Finder(pass.View), feedback: pass.Feedback, failed: failed, now: pass.Now})
		},
		Report: newMeters(env).countCreates,
	})
	// Pods are found by the claim's name and not by its owner, as a pod may be waiting for another pod's claim to go.
	claims.OnChange(func(change informer.Change[*corev1.PersistentVolumeClaim]) {
		for _, pod := range byClaim.Lookup(object.NameOf(change.States()[0])) {
			if needsClaims(pod) {
				loop.Wake(object.KeyOf(pod))
			}
		}
	})
	reconcile.WakeOnAdmission(loop)
	return []*reconcile.Loop{loop}
}
