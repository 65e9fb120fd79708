package simnode

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

// syncClaim makes a pending claim look provisioned. No PersistentVolume stands behind it.
func (s *Simulator) syncClaim(ctx context.Context, name cache.ObjectName) error {
	claim, err := s.claimLister.PersistentVolumeClaims(name.Namespace).Get(name.Name)
	if err != nil || claim.Status.Phase != corev1.ClaimPending || claim.DeletionTimestamp != nil {
		return err
	}
	claim = claim.DeepCopy()
	claims := s.client.PersistentVolumeClaims(claim.Namespace)
	if claim.Spec.VolumeName == "" {
		claim.Spec.VolumeName = "pvc-" + string(claim.UID)
		_, err = claims.Update(ctx, claim, metav1.UpdateOptions{})
		return err
	}
	claim.Status.Phase = corev1.ClaimBound
	claim.Status.AccessModes = claim.Spec.AccessModes
	claim.Status.Capacity = claim.Spec.Resources.Requests
	_, err = claims.UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}
