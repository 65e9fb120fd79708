package volumes

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	binding "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const (
	// Provisioner is the provisioner of the default StorageClass, and the label of the volumes that are made here.
	Provisioner = object.AnnotationPrefix + "simulated"
	// companionWait is how long a claim and a volume that were applied together may take to both show.
	companionWait = 2 * time.Second
)

type claimInput struct {
	claim *corev1.PersistentVolumeClaim
	// class is nil if the claim names none that exists.
	class *storagev1.StorageClass
	// volumes include the one that the claim names, those that name it, and the free ones.
	volumes []*corev1.PersistentVolume
	now     time.Time
}

// decideOnClaim binds a claim in three writes, each planned once the one before is stored: the volume names the claim,
// the claim names the volume, and its status follows.
func decideOnClaim(in claimInput) (p plan.Plan) {
	claim, volume := in.claim.DeepCopy(), volumeFor(in.claim, in.volumes)
	isBound := metav1.HasAnnotation(claim.ObjectMeta, binding.AnnBindCompleted)
	switch {
	case claim.DeletionTimestamp != nil, claim.Status.Phase != corev1.ClaimPending && !isBound:
		// The second is a claim whose status somebody else has written.
	case volume == nil && isBound && claim.Status.Phase == corev1.ClaimBound:
		claim.Status.Phase = corev1.ClaimLost
		p.SetStatus(claim, plan.Urgent, plan.Warning("ClaimLost", "Its PersistentVolume %s is gone", claim.Spec.VolumeName))
	case volume == nil && claim.Spec.VolumeName != "":
		p.Notice(plan.Warning("FailedBinding", "Waiting for the PersistentVolume %s, which is missing, taken or unfit", claim.Spec.VolumeName))
	case volume == nil:
		provision(&p, in)
	case volume.Spec.ClaimRef == nil || volume.Spec.ClaimRef.UID == "":
		taken := *volume
		taken.Spec.ClaimRef = referenceTo(claim)
		p.Add(plan.UpdateObject(&taken))
	case !isBound || claim.Spec.VolumeName == "":
		claim.Spec.VolumeName = volume.Name
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, binding.AnnBindCompleted, "yes")
		p.Add(plan.UpdateObject(claim))
	case claim.Status.Phase == corev1.ClaimBound && simnode.IsManual(claim):
		// The suite acts out the resize itself.
	case volume.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0:
		grown := *volume
		grown.Spec.Capacity = claim.Spec.Resources.Requests
		p.Add(plan.UpdateObject(&grown))
	case claim.Status.Phase != corev1.ClaimBound || claim.Status.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0:
		claim.Status.Phase, claim.Status.AccessModes, claim.Status.Capacity = corev1.ClaimBound, volume.Spec.AccessModes, volume.Spec.Capacity
		p.SetStatus(claim, plan.Urgent)
	}
	return p
}

// volumeFor returns the volume that is bound to the claim, or else the one that fits it best, or nil.
func volumeFor(claim *corev1.PersistentVolumeClaim, volumes []*corev1.PersistentVolume) *corev1.PersistentVolume {
	var candidates []*corev1.PersistentVolume
	for _, volume := range volumes {
		switch {
		case claim.Spec.VolumeName != "" && claim.Spec.VolumeName != volume.Name:
		case volume.Spec.ClaimRef != nil && volume.Spec.ClaimRef.UID == claim.UID:
			return volume
		case binding.CheckAccessModes(claim, volume):
			// The library passes over a volume that is too new to have been marked available.
			available := *volume
			available.Status.Phase = corev1.VolumeAvailable
			candidates = append(candidates, &available)
		}
	}
	best, _ := binding.FindMatchingVolume(claim, candidates, nil, nil, false, true) // It fails only for a selector that the server would have refused.
	return best
}

func provision(p *plan.Plan, in claimInput) {
	claim := in.claim
	// A real cluster would make no volume for such a claim, so the suite probably brings its own.
	expectsOwnVolume := in.class == nil || in.class.Provisioner == binding.NotSupportedProvisioner || claim.Spec.Selector != nil
	if until := claim.CreationTimestamp.Add(companionWait); expectsOwnVolume && in.now.Before(until) {
		p.Wake(until)
		return
	}
	policy := corev1.PersistentVolumeReclaimDelete
	if in.class != nil {
		policy = ptr.Deref(in.class.ReclaimPolicy, policy)
	}
	write := plan.CreateObject(&corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: provisionedName(claim), Labels: map[string]string{Provisioner: "true"}},
		Spec: corev1.PersistentVolumeSpec{
			ClaimRef: referenceTo(claim), StorageClassName: classOf(claim), PersistentVolumeReclaimPolicy: policy,
			Capacity: corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()}, AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "simulated", VolumeHandle: string(claim.UID)}},
		},
	})
	// A volume that was created just before the claim may not be in the cache yet.
	ofOthers, _ := labels.Parse("!" + Provisioner) // The text is constant.
	write.IfNone = &plan.Search{Kind: object.PersistentVolume, Selector: ofOthers, Matches: func(volume object.API) bool {
		return volumeFor(claim, []*corev1.PersistentVolume{volume.(*corev1.PersistentVolume)}) != nil
	}}
	p.Add(write.Announce(plan.Normal("ProvisioningSucceeded", "Successfully provisioned volume %s", write.Name)))
}

func provisionedName(claim *corev1.PersistentVolumeClaim) string { return "pvc-" + string(claim.UID) }

func classOf(claim *corev1.PersistentVolumeClaim) string {
	return binding.GetPersistentVolumeClaimClass(claim)
}

func referenceTo(claim *corev1.PersistentVolumeClaim) *corev1.ObjectReference {
	return &corev1.ObjectReference{APIVersion: "v1", Kind: string(object.PersistentVolumeClaim), Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
}
