package simnode

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// syncClaim makes a pending claim look provisioned, and a bound one resized. No PersistentVolume stands behind it.
func (s *Simulator) syncClaim(ctx context.Context, name types.NamespacedName) error {
	claim, found := s.claims.Lookup(name.Namespace, name.Name)
	if s.options.NoVolumes || !found || claim.DeletionTimestamp != nil || !needsVolume(claim) {
		return nil
	}
	claim = editableCopy(claim)
	claims := s.client.PersistentVolumeClaims(claim.Namespace)
	if claim.Spec.VolumeName == "" {
		claim.Spec.VolumeName = "pvc-" + string(claim.UID)
		_, err := claims.Update(ctx, claim, metav1.UpdateOptions{})
		return err
	}
	claim.Status.Phase = corev1.ClaimBound
	claim.Status.AccessModes = claim.Spec.AccessModes
	claim.Status.Capacity = claim.Spec.Resources.Requests
	_, err := claims.UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}

func needsVolume(claim *corev1.PersistentVolumeClaim) bool {
	grows := claim.Status.Phase == corev1.ClaimBound && claim.Spec.VolumeName != "" && claim.Status.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0
	return claim.Status.Phase == corev1.ClaimPending || (grows && !IsManual(claim))
}

// IsManual tells whether a claim has the fate "manual". The test then writes the status of its resize.
func IsManual(claim *corev1.PersistentVolumeClaim) bool {
	return normalize(claim.Annotations[FateAnnotation]) == "manual"
}
