package statefulset

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// claimTemplates yields the set's volumeClaimTemplates. The server accepts two with the same name, and then only the last counts.
func (s *snapshot) claimTemplates() iter.Seq[*corev1.PersistentVolumeClaim] {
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
func (s *snapshot) claimsOf(pod string) (claims []*corev1.PersistentVolumeClaim) {
	for template := range s.claimTemplates() {
		if claim, found := s.claimNamed(claimName(template, pod)); found {
			claims = append(claims, claim)
		}
	}
	return claims
}

// isFromTemplate tells the claims of the set's ordinals from others that somebody has given to the set.
func (s *snapshot) isFromTemplate(claim *corev1.PersistentVolumeClaim) bool {
	for template := range s.claimTemplates() {
		pod, prefixed := strings.CutPrefix(claim.Name, template.Name+"-")
		if _, named := ordinalOf(s.set, pod); prefixed && named {
			return true
		}
	}
	return false
}

// missingClaims returns the creates for those of a pod's claims that do not exist, and any warnings about them.
func (s *snapshot) missingClaims(m member) (creates []plan.Write, notices []plan.Event) {
	pod := podName(s.set, m.ordinal)
	for template := range s.claimTemplates() {
		name := claimName(template, pod)
		if _, found := s.claimNamed(name); found {
			continue
		}
		claim := *template
		claim.Namespace, claim.Name = s.set.Namespace, name
		claim.Spec.Resources = s.sizes.raised(template.Name, template.Spec.Resources)
		claim.Labels = rules.Merged(template.Labels, s.set.Spec.Selector.MatchLabels)
		create := plan.CreateObject(&claim)
		wanted := s.ownershipOf(&claim, m)
		if wanted.changed {
			claim.OwnerReferences, create.IfOwnerAlive = wanted.owners, true
		}
		notices = append(notices, wanted.notices...)
		creates = append(creates, create.Expecting().
			Announce(plan.Normal("SuccessfulCreate", "create Claim %s Pod %s in StatefulSet %s success", name, pod, s.set.Name)).
			OrWarn("FailedCreate", fmt.Sprintf("create Claim %s for Pod %s in StatefulSet %s failed error: ", name, pod, s.set.Name)))
	}
	return creates, notices
}
