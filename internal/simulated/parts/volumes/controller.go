// Package volumes puts a PersistentVolume behind each claim, and releases or deletes it once the claim is gone.
package volumes

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// New returns the controller's two loops, for claims and for volumes.
func New(env reconcile.Env) []*reconcile.Loop {
	claims, volumes, classes := env.Caches.Claims(), informer.Whole[*corev1.PersistentVolume](env.Caches), informer.Whole[*storagev1.StorageClass](env.Caches)
	byPhase := informer.IndexOf(claims, "phase", func(claim *corev1.PersistentVolumeClaim) []corev1.PersistentVolumeClaimPhase {
		return []corev1.PersistentVolumeClaimPhase{claim.Status.Phase}
	})
	byClaim := informer.IndexOf(volumes, "claim", func(volume *corev1.PersistentVolume) []types.NamespacedName {
		return []types.NamespacedName{claimNameOf(volume)}
	})
	claimLoop := reconcile.NewLoop(env, reconcile.Spec[*corev1.PersistentVolumeClaim, reconcile.NoMemory]{
		Owners: claims,
		Plan: func(pass reconcile.Pass, claim *corev1.PersistentVolumeClaim, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			in := claimInput{claim: claim, now: pass.Now}
			in.class, _ = classes.Lookup("", classOf(claim))
			names := []string{cmp.Or(claim.Spec.VolumeName, provisionedName(claim))}
			for _, volume := range append(byClaim.Lookup(object.NameOf(claim)), byClaim.Lookup(types.NamespacedName{})...) {
				names = append(names, volume.Name)
			}
			for _, name := range names {
				if volume, found := volumes.Get(pass.View, name); found {
					in.volumes = append(in.volumes, volume)
				}
			}
			return decideOnClaim(in), none
		},
	})
	volumeLoop := reconcile.NewLoop(env, reconcile.Spec[*corev1.PersistentVolume, reconcile.NoMemory]{
		Owners: volumes,
		Plan: func(pass reconcile.Pass, volume *corev1.PersistentVolume, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			claim, _ := claims.Lookup(claimNameOf(volume).Namespace, claimNameOf(volume).Name)
			return decideOnVolume(volume, claim, pass.Now), none
		},
	})
	claims.OnChange(func(change informer.Change[*corev1.PersistentVolumeClaim]) {
		for _, volume := range byClaim.Lookup(object.NameOf(change.States()[0])) {
			volumeLoop.Wake(object.KeyOf(volume))
		}
	})
	volumes.OnChange(func(change informer.Change[*corev1.PersistentVolume]) {
		for _, volume := range change.States() {
			if claim, found := claims.Lookup(claimNameOf(volume).Namespace, claimNameOf(volume).Name); found {
				claimLoop.Wake(object.KeyOf(claim))
			} else if volume.Spec.ClaimRef == nil {
				for _, claim := range byPhase.Lookup(corev1.ClaimPending) {
					claimLoop.Wake(object.KeyOf(claim))
				}
			}
		}
	})
	return []*reconcile.Loop{claimLoop, volumeLoop}
}

// claimNameOf returns the claim that a volume is bound to or reserved for, and the zero name for a free volume.
func claimNameOf(volume *corev1.PersistentVolume) types.NamespacedName {
	claim := ptr.Deref(volume.Spec.ClaimRef, corev1.ObjectReference{})
	return types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name}
}
