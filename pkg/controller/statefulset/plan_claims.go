package statefulset

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// claimTemplates yields the set's. The server accepts two of one name, and then the last counts.
func (s *planner) claimTemplates() iter.Seq[*corev1.PersistentVolumeClaim] {
	return func(yield func(*corev1.PersistentVolumeClaim) bool) {
		templates := s.set.Spec.VolumeClaimTemplates
		for i := range templates {
			repeated := slices.ContainsFunc(templates[i+1:], func(later corev1.PersistentVolumeClaim) bool { return later.Name == templates[i].Name })
			if !repeated && !yield(&templates[i]) {
				return
			}
		}
	}
}

func claimName(template *corev1.PersistentVolumeClaim, pod string) string {
	return template.Name + "-" + pod
}

// claimsOf returns those of a pod's claims that exist.
func (s *planner) claimsOf(pod string) (claims []*corev1.PersistentVolumeClaim) {
	for template := range s.claimTemplates() {
		if claim, found := s.claimNamed(claimName(template, pod)); found {
			claims = append(claims, claim)
		}
	}
	return claims
}

// createClaims plans those of a pod's claims that are missing, and reports whether there are any.
func (s *planner) createClaims(m member) (missing bool) {
	pod := s.podName(m.ordinal)
	for template := range s.claimTemplates() {
		name := claimName(template, pod)
		if _, found := s.claimNamed(name); found {
			continue
		}
		missing = true
		claim := *template
		claim.Namespace, claim.Name = s.set.Namespace, name
		claim.Labels = rules.Merged(template.Labels, s.set.Spec.Selector.MatchLabels)
		create := plan.CreateObject(&claim)
		if owners, changed := s.ownersFor(&claim, m); changed {
			claim.OwnerReferences, create.IfOwnerAlive = owners, true
		}
		s.plan.Add(create.Expecting().
			Announce(plan.Normal("SuccessfulCreate", "create Claim %s Pod %s in StatefulSet %s success", name, pod, s.set.Name)).
			OrWarn("FailedCreate", fmt.Sprintf("create Claim %s for Pod %s in StatefulSet %s failed error: ", name, pod, s.set.Name)))
	}
	return missing
}

// claimsBlock reports whether a missing pod has a claim that is on its way out. The pod would start on data that is about to go.
func (s *planner) claimsBlock(pod string) bool {
	for _, claim := range s.claimsOf(pod) {
		switch {
		case claim.DeletionTimestamp != nil:
			s.notice(plan.Warning("FailedCreate", "%s failed error: pvc %s is being deleted", s.subject("Create", pod), claim.Name))
			s.awaitNames("claims that are being deleted to go", pod)
			return true
		case s.deletesWhenScaled() && slices.ContainsFunc(claim.OwnerReferences, sameName(podRef(pod, ""))):
			s.awaitNames("the garbage collector to delete the claims of an earlier pod of the same name", pod)
			return true
		}
	}
	return false
}

func (s *planner) deletesWhenScaled() bool {
	policy := s.set.Spec.PersistentVolumeClaimRetentionPolicy
	return policy != nil && policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
}

func (s *planner) deletesWhenDeleted() bool {
	policy := s.set.Spec.PersistentVolumeClaimRetentionPolicy
	return policy != nil && policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
}

// applyRetention gives claims the owner with which the garbage collector should delete them, or none.
func (s *planner) applyRetention() {
	for _, m := range s.members {
		s.misowned[m.UID] = s.correctOwners(m)
	}
	if s.deletesWhenDeleted() {
		s.ownClaimsOfMissingPods()
		return
	}
	// Those of ordinals that have no pod would otherwise go with the set, under a policy that has been given up.
	for _, claim := range s.ownedClaims {
		if !s.corrected[claim.Name] && claim.DeletionTimestamp == nil && s.isFromTemplate(claim) {
			owners := slices.DeleteFunc(slices.Clone(claim.OwnerReferences), func(ref metav1.OwnerReference) bool { return ref.UID == s.set.UID })
			s.setOwners(claim, owners, "update Claim "+claim.Name+" in StatefulSet "+s.set.Name)
		}
	}
}

// ownClaimsOfMissingPods looks at wanted ordinals only. Any other claim without a pod was kept on purpose.
func (s *planner) ownClaimsOfMissingPods() {
	claimless := 0
	for slot := range s.slots() {
		if !slot.missing() {
			continue
		}
		name := s.podName(slot.ordinal)
		if _, taken := s.podNamed(name); taken {
			continue
		}
		// There may be two billion slots, but claims are made from the lowest up.
		if len(s.claimsOf(name)) > 0 {
			s.correctOwners(slot)
		} else if claimless++; claimless == plan.MaxWrites {
			return
		}
	}
}

// isFromTemplate tells the claims of the set's ordinals from others that somebody has given to the set.
func (s *planner) isFromTemplate(claim *corev1.PersistentVolumeClaim) bool {
	for template := range s.claimTemplates() {
		pod, prefixed := strings.CutPrefix(claim.Name, template.Name+"-")
		if _, named := s.ordinalOf(pod); prefixed && named {
			return true
		}
	}
	return false
}

// correctOwners plans the owners of one ordinal's claims, and reports whether any has the wrong ones.
func (s *planner) correctOwners(m member) (misowned bool) {
	pod := s.podName(m.ordinal)
	for _, claim := range s.claimsOf(pod) {
		if owners, changed := s.ownersFor(claim, m); changed && claim.DeletionTimestamp == nil {
			misowned, s.corrected[claim.Name] = true, true
			s.setOwners(claim, owners, s.subject("Update", pod))
		}
	}
	return misowned
}

func (s *planner) setOwners(claim *corev1.PersistentVolumeClaim, owners []metav1.OwnerReference, subject string) {
	if s.full() {
		return
	}
	updated := *claim
	updated.OwnerReferences = owners
	write := plan.UpdateObject(&updated).OrWarn("FailedUpdate", subject+" failed error: ")
	// An orphaning delete of the set may have just removed the reference. Putting it back would cost the data.
	write.IfOwnerAlive = true
	s.plan.Add(write)
}

func (s *planner) ownersFor(claim *corev1.PersistentVolumeClaim, m member) (owners []metav1.OwnerReference, changed bool) {
	set, pod := object.ControllerRef(s.set), podRef(s.podName(m.ordinal), "")
	if !m.missing() {
		pod.UID = m.UID
	}
	var ours []metav1.OwnerReference
	for _, ref := range claim.OwnerReferences {
		switch {
		case ref.UID == set.UID, ref.UID == pod.UID:
			ours = append(ours, ref)
		case sameName(set)(ref), sameName(pod)(ref):
			// It belongs to a predecessor, and is the garbage collector's.
			return nil, false
		default:
			owners = append(owners, ref)
		}
	}
	var wanted *metav1.OwnerReference
	switch {
	case !s.deletesWhenScaled() && !s.deletesWhenDeleted():
	case slices.ContainsFunc(owners, controls):
		s.notice(plan.Warning("ConflictingController",
			"PersistentVolumeClaim %s has a conflicting OwnerReference that acts as a managing controller, so the retention policy is ignored for it", claim.Name))
	case s.deletesWhenScaled() && !s.wants(m):
		wanted = &pod
	case s.deletesWhenDeleted():
		wanted = &set
	}
	if wanted == nil {
		return owners, len(ours) > 0
	}
	return append(owners, *wanted), len(ours) != 1 || ours[0].UID != wanted.UID || !controls(ours[0])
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
