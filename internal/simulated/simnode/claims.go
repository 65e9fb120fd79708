package simnode

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// syncClaim makes a pending claim look provisioned. No PersistentVolume stands behind it.
func (s *Simulator) syncClaim(ctx context.Context, name types.NamespacedName) error {
	claim, found := s.claims.Lookup(name.Namespace, name.Name)
	needsVolume := found && claim.Status.Phase == corev1.ClaimPending && claim.DeletionTimestamp == nil
	if s.options.NoVolumes || !needsVolume {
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
