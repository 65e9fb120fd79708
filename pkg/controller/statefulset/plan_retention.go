package statefulset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

func (s *snapshot) deletesWhenScaled() bool {
	policy := s.set.Spec.PersistentVolumeClaimRetentionPolicy
	return policy != nil && policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
}

func (s *snapshot) deletesWhenDeleted() bool {
	policy := s.set.Spec.PersistentVolumeClaimRetentionPolicy
	return policy != nil && policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
}

// applyRetention gives each claim the owner with which the garbage collector should delete it, or none if it is to be retained.
func (s *snapshot) applyRetention() (d decision) {
	for _, m := range s.members {
		d.add(s.correctOwners(m))
	}
	if s.deletesWhenDeleted() {
		d.add(s.ownClaimsOfMissingPods())
	} else {
		d.add(s.releaseOtherClaims(d.repairs))
	}
	return d
}

// ownClaimsOfMissingPods looks at wanted ordinals only. Any other claim without a pod was kept on purpose.
func (s *snapshot) ownClaimsOfMissingPods() (d decision) {
	withoutClaims := 0
	for m := range s.wantedOrdinals() {
		if !m.missing() {
			continue
		}
		name := podName(s.set, m.ordinal)
		if _, taken := s.podNamed(name); taken {
			continue
		}
		if len(s.claimsOf(name)) > 0 {
			d.add(s.correctOwners(m))
			continue
		}
		// There may be two billion ordinals. Claims are made from the lowest up, so the search can end after many that have none.
		withoutClaims++
		if withoutClaims == plan.MaxListed {
			break
		}
	}
	return d
}

// releaseOtherClaims removes the set from the owners of the claims that are not being corrected already.
// Otherwise the claims of ordinals without a pod would still be deleted with the set after whenDeleted has become Retain.
func (s *snapshot) releaseOtherClaims(corrections []plan.Write) (d decision) {
	corrected := map[string]bool{}
	for _, write := range corrections {
		corrected[write.Name] = true
	}
	for _, claim := range s.ownedClaims {
		if corrected[claim.Name] || claim.DeletionTimestamp != nil || !s.isFromTemplate(claim) {
			continue
		}
		owners := slices.DeleteFunc(slices.Clone(claim.OwnerReferences), func(ref metav1.OwnerReference) bool { return ref.UID == s.set.UID })
		d.repairs = append(d.repairs, setOwners(claim, owners, "update Claim "+claim.Name+" in StatefulSet "+s.set.Name))
	}
	return d
}

// correctOwners updates those of one ordinal's claims whose owners are not what the retention policy asks for.
func (s *snapshot) correctOwners(m member) (d decision) {
	pod := podName(s.set, m.ordinal)
	for _, claim := range s.claimsOf(pod) {
		wanted := s.ownershipOf(claim, m)
		d.notices = append(d.notices, wanted.notices...)
		if wanted.changed && claim.DeletionTimestamp == nil {
			d.repairs = append(d.repairs, setOwners(claim, wanted.owners, eventSubject(s.set, "Update", pod)))
		}
	}
	return d
}

func (s *snapshot) hasClaimWithWrongOwners(m member) bool { return len(s.correctOwners(m).repairs) > 0 }

func setOwners(claim *corev1.PersistentVolumeClaim, owners []metav1.OwnerReference, subject string) plan.Write {
	updated := *claim
	updated.OwnerReferences = owners
	write := plan.UpdateObject(&updated).OrWarn("FailedUpdate", subject+" failed error: ")
	// An orphaning delete of the set may have just removed the reference. Putting it back would have the data deleted.
	write.IfOwnerAlive = true
	return write
}

// ownership is the owner references that a claim should have.
type ownership struct {
	owners []metav1.OwnerReference
	// changed is true if owners differs from what the claim has. If it is false, owners must not be used.
	changed bool
	notices []plan.Event
}

// ownershipOf applies the retention policy to one claim of m. References to anything but the set and the pod are kept.
func (s *snapshot) ownershipOf(claim *corev1.PersistentVolumeClaim, m member) ownership {
	set, pod := object.ControllerRef(s.set), podRef(podName(s.set, m.ordinal), "")
	if !m.missing() {
		pod.UID = m.UID
	}
	var ours, others []metav1.OwnerReference
	for _, ref := range claim.OwnerReferences {
		switch {
		case ref.UID == set.UID, ref.UID == pod.UID:
			ours = append(ours, ref)
		case sameName(set)(ref), sameName(pod)(ref):
			// The claim belongs to an earlier set or pod of the same name, so it is left to the garbage collector.
			return ownership{}
		default:
			others = append(others, ref)
		}
	}
	retained := ownership{owners: others, changed: len(ours) > 0}
	controlledBy := func(ref metav1.OwnerReference) ownership {
		return ownership{owners: append(others, ref), changed: len(ours) != 1 || ours[0].UID != ref.UID || !controls(ours[0])}
	}
	switch {
	case !s.deletesWhenScaled() && !s.deletesWhenDeleted():
		return retained
	case slices.ContainsFunc(others, controls):
		retained.notices = []plan.Event{plan.Warning("ConflictingController",
			"PersistentVolumeClaim %s has a conflicting OwnerReference that acts as a managing controller, so the retention policy is ignored for it", claim.Name)}
		return retained
	case s.deletesWhenScaled() && !s.wants(m):
		return controlledBy(pod)
	case s.deletesWhenDeleted():
		return controlledBy(set)
	default:
		return retained
	}
}

func podRef(name string, uid types.UID) metav1.OwnerReference {
	return *metav1.NewControllerRef(&metav1.ObjectMeta{Name: name, UID: uid}, object.Pod.GroupVersion().WithKind(string(object.Pod)))
}

func sameName(a metav1.OwnerReference) func(metav1.OwnerReference) bool {
	return func(b metav1.OwnerReference) bool {
		return a.Name == b.Name && object.OwnerIn(b).Is(object.Kind(a.Kind))
	}
}

func controls(ref metav1.OwnerReference) bool { return ptr.Deref(ref.Controller, false) }
