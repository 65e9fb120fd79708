package snapshot

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Claims are the PersistentVolumeClaims of pending pods.
type Claims struct {
	Stored []Claim
	// Ephemeral has each pending pod with an ephemeral volume, with the plan that would create its missing claims.
	Ephemeral []Owner
}

// Claim is a claim with its last Warning or, if it has none, its last event. Event is nil if it has no events.
type Claim struct {
	*corev1.PersistentVolumeClaim
	Event *corev1.Event
}

// claimsOf lists claims only if some pod may be waiting for one.
func (s *Snapshot) claimsOf(ctx context.Context, namespace string, pods []podstate.Pod, gaps *Gaps) (claims Claims, err error) {
	waiting := podstate.Matching(pods, func(pod podstate.Pod) bool { return pod.Pending && len(pod.Claims) > 0 })
	if len(waiting) == 0 {
		return claims, nil
	}
	if err := s.loadIfAllowed(ctx, gaps, object.PersistentVolumeClaim); err != nil || s.listed[object.PersistentVolumeClaim] != nil {
		return claims, err
	}
	// The binder reports some errors, such as that no volume fits, as Normal events.
	if err := gaps.tolerate("events", s.loadEvents(ctx, &s.claimEvents, "involvedObject.kind", string(object.PersistentVolumeClaim))); err != nil {
		return claims, err
	}
	for _, pod := range waiting {
		if whole := s.podsWithEphemeralVolumes[types.NamespacedName{Namespace: namespace, Name: pod.Name}]; whole != nil {
			owner := s.planOwner(ctx, whole, nil)
			// Other controllers plan for a pod too, such as its garbage collector.
			owner.Plan.Writes = slices.DeleteFunc(owner.Plan.Writes, func(write plan.Write) bool { return write.Kind != object.PersistentVolumeClaim })
			claims.Ephemeral = append(claims.Ephemeral, owner)
		}
		for _, name := range pod.Claims {
			if claim, found := s.caches.Claims().Lookup(namespace, name); found {
				claims.Stored = append(claims.Stored, Claim{claim, s.claimEvents.about[claim.UID]})
			}
		}
	}
	return claims, nil
}
