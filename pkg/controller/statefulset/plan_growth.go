package statefulset

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// notGrown is the reason of every warning about a claim that does not get its size.
const notGrown = "ClaimNotGrown"

// sizedClaim is a claim of a template that claim-sizes names.
type sizedClaim struct {
	*corev1.PersistentVolumeClaim
	template string
}

// sizedClaims returns those of the wanted ordinals, lowest first.
func (s *snapshot) sizedClaims() (claims []sizedClaim) {
	withoutClaims := 0
	for m := range s.wantedOrdinals() {
		before := len(claims)
		for template := range s.claimTemplates() {
			_, named := s.sizes[template.Name]
			if claim, found := s.claimNamed(claimName(template, podName(s.set, m.ordinal))); named && found && claim.DeletionTimestamp == nil {
				claims = append(claims, sizedClaim{claim, template.Name})
			}
		}
		// There may be two billion ordinals. Claims are made from the lowest up, so the search can end after many that have none.
		if len(claims) == before {
			if withoutClaims++; withoutClaims == plan.MaxListed {
				break
			}
		}
	}
	return claims
}

// growClaims plans the growth of one claim, once no other is growing. So a size that the storage cannot give harms one volume, and not all.
func (s *snapshot) growClaims(p *plan.Plan) {
	if len(s.sizes) == 0 {
		return
	}
	claims := s.sizedClaims()
	if s.preview {
		for _, claim := range claims {
			p.Findings = append(p.Findings, fmt.Sprintf("%s: %s wanted, %s requested, %s actual",
				claim.Name, new(s.sizes[claim.template]), claim.Spec.Resources.Requests.Storage(), claim.Status.Capacity.Storage()))
		}
	}

	// A volume may be larger than its claim has asked for.
	tooSmall := slices.DeleteFunc(slices.Clone(claims), func(claim sizedClaim) bool {
		size := s.sizes[claim.template]
		return size.Cmp(*claim.Spec.Resources.Requests.Storage()) <= 0 || size.Cmp(*claim.Status.Capacity.Storage()) <= 0
	})
	switch growing := slices.IndexFunc(claims, sizedClaim.isGrowing); {
	case growing >= 0:
		awaitGrowth(p, claims[growing], tooSmall)
	case len(tooSmall) > 0:
		resources := s.sizes.raised(tooSmall[0].template, tooSmall[0].Spec.Resources)
		grow(p, tooSmall[0], resources)
	}
}

func awaitGrowth(p *plan.Plan, claim sizedClaim, tooSmall []sizedClaim) {
	wait := plan.Wait{What: fmt.Sprintf("claim %s to grow to %s", claim.Name, claim.Spec.Resources.Requests.Storage())}
	if len(tooSmall) > 0 {
		wait.Claim = tooSmall[0].Name
	}
	p.Await(wait)
	if failure := claim.resizeFailure(); failure != "" {
		p.Notice(plan.Warning(notGrown, "The resize of claim %s has failed, so no other grows. If it asks for too much, lower the annotation and then the claim: %s",
			claim.Name, failure).As(plan.Blocking))
	}
}

func grow(p *plan.Plan, claim sizedClaim, resources corev1.VolumeResourceRequirements) {
	from, to := claim.Spec.Resources.Requests.Storage(), resources.Requests.Storage()
	p.Await(plan.Wait{What: fmt.Sprintf("claim %s to grow to %s", claim.Name, to), Claim: claim.Name})
	switch {
	case claim.Status.Phase != corev1.ClaimBound:
		p.Notice(plan.Warning(notGrown, "Claim %s cannot grow until it is bound, so no later one does", claim.Name).As(plan.Blocking))
	case slices.ContainsFunc(p.Writes, func(write plan.Write) bool {
		return write.Ref() == plan.Ref{Kind: object.PersistentVolumeClaim, Name: claim.Name}
	}):
		// Its owners are being corrected, and a second update of one version would conflict.
	default:
		// The built-in role may update a claim, but not patch it.
		grown := *claim.PersistentVolumeClaim
		grown.Spec.Resources = resources
		p.Add(plan.UpdateObject(&grown).Because(rules.ClaimGrowth, fmt.Sprintf("it grows from %s to %s", from, to)).
			Announce(plan.Normal(string(rules.ClaimGrowth), "Claim %s grows from %s to %s", claim.Name, from, to)).
			OrWarn(notGrown, fmt.Sprintf("Claim %s cannot grow to %s, so no later one does: ", claim.Name, to)))
	}
}

// isGrowing is false once the volume has its size, even if its file system waits for a pod to mount it: no pod is restarted for that.
func (c sizedClaim) isGrowing() bool {
	requested := c.Spec.Resources.Requests.Storage()
	if c.Status.Phase != corev1.ClaimBound || c.Status.Capacity.Storage().Cmp(*requested) >= 0 {
		return false
	}
	// The condition may be left from an earlier, smaller request.
	allocated, known := c.Status.AllocatedResources[corev1.ResourceStorage]
	volumeHasGrown := c.condition(corev1.PersistentVolumeClaimFileSystemResizePending) != nil && (!known || allocated.Cmp(*requested) >= 0)
	return !volumeHasGrown || c.resizeFailure() != ""
}

// resizeFailure returns the cluster's words for a failed resize, or "".
func (c sizedClaim) resizeFailure() string {
	if failure := cmp.Or(c.condition(corev1.PersistentVolumeClaimControllerResizeError), c.condition(corev1.PersistentVolumeClaimNodeResizeError)); failure != nil {
		return cmp.Or(failure.Message, string(failure.Type))
	}
	switch status := c.Status.AllocatedResourceStatuses[corev1.ResourceStorage]; status {
	case corev1.PersistentVolumeClaimControllerResizeInfeasible, corev1.PersistentVolumeClaimNodeResizeInfeasible:
		return string(status)
	default:
		return ""
	}
}

// condition returns nil unless the claim has that condition, and it is True.
func (c sizedClaim) condition(name corev1.PersistentVolumeClaimConditionType) *corev1.PersistentVolumeClaimCondition {
	for i, condition := range c.Status.Conditions {
		if condition.Type == name && condition.Status == corev1.ConditionTrue {
			return &c.Status.Conditions[i]
		}
	}
	return nil
}
