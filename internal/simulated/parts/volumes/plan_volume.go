package volumes

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// Admission puts the finalizer on every new volume.
const finalizer = "kubernetes.io/pv-protection"

// decideOnVolume keeps a volume's phase, and lets the volume go once no claim has it. claim is the one of the name that the volume gives, or nil.
func decideOnVolume(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim, now time.Time) (p plan.Plan) {
	phase := corev1.VolumeReleased
	switch named, knownAt := volume.Spec.ClaimRef, volume.CreationTimestamp.Add(companionWait); {
	case named == nil || named.UID == "":
		phase = corev1.VolumeAvailable
	case claim != nil && claim.UID == named.UID && cmp.Or(claim.Spec.VolumeName, volume.Name) == volume.Name:
		phase = corev1.VolumeBound
	case volume.Status.Phase == corev1.VolumePending && now.Before(knownAt):
		p.Wake(knownAt) // The claim may not be in the cache yet.
		return p
	}
	switch deleting := volume.DeletionTimestamp != nil; {
	case volume.Status.Phase != phase:
		updated := *volume
		updated.Status = corev1.PersistentVolumeStatus{Phase: phase}
		p.SetStatus(&updated, plan.Urgent)
	case deleting && phase != corev1.VolumeBound && slices.Contains(volume.Finalizers, finalizer):
		p.Add(plan.PatchObject(volume, plan.Changes{RemoveFinalizers: []string{finalizer}}).Unchanged().Because(rules.Unused, "no claim has the volume"))
	case !deleting && phase == corev1.VolumeReleased && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
		p.Add(plan.DeleteObject(volume).Unchanged().Because(rules.Unused, "its claim is gone"))
	}
	return p
}
