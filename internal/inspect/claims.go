package inspect

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// explainClaims adds what is wrong with the claims of pods that have not started. It lists claims only if there is such a pod.
func (e *explainer) explainClaims(ctx context.Context, pods []podFacts) error {
	waiting := matching(pods, func(pod podFacts) bool { return pod.pending && len(pod.claims) > 0 })
	if len(waiting) == 0 {
		return nil
	}
	if err := e.loadIfAllowed(ctx, object.PersistentVolumeClaim); err != nil || e.listed[object.PersistentVolumeClaim] != nil {
		return err
	}
	// The binder reports some errors, such as that no volume fits, as Normal events.
	if err := e.tolerateForbidden("events", e.loadEvents(ctx, &e.claimEvents, "involvedObject.kind", string(object.PersistentVolumeClaim))); err != nil {
		return err
	}
	for _, pod := range waiting {
		if whole := e.podsWithTemplates[types.NamespacedName{Namespace: e.query.Namespace, Name: pod.Name}]; whole != nil {
			e.addPlan(whole)
		}
		for _, name := range pod.claims {
			if claim, found := e.caches.Claims().Lookup(e.query.Namespace, name); found {
				e.addClaimCause(claim)
			}
		}
	}
	return nil
}

func (e *explainer) addClaimCause(claim *corev1.PersistentVolumeClaim) {
	cause := Cause{Object: nameOf(claim), rank: underlying}
	switch event := e.claimEvents.about[claim.UID]; {
	case claim.DeletionTimestamp != nil:
		cause.Reason, cause.Message = "Terminating", "it is being deleted, so no new pod can use it"
	case claim.Status.Phase == corev1.ClaimBound:
		return
	case event == nil:
		cause.Reason, cause.Message = string(cmp.Or(claim.Status.Phase, corev1.ClaimPending)), "it is bound to no volume"
		cause.rank = trouble
	case slices.Contains([]string{"WaitForFirstConsumer", "WaitForPodScheduled"}, event.Reason):
		return // The claim waits for the pod, and not the pod for the claim.
	default:
		cause.Reason, cause.Message = event.Reason, event.Message
	}
	// The claims of one template fail alike, and one of them is enough to look at.
	if !slices.ContainsFunc(e.result.Causes, func(known Cause) bool { return known.Reason == cause.Reason && known.Message == cause.Message }) {
		e.addCause(cause)
		e.suggest("see its class and its events", "describe", "pvc", claim.Name)
	}
}
