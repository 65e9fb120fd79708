package explain

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
)

// claims says what is wrong with the claims of pods that have not started.
func claims(all snapshot.Claims, shell words.Shell) (f findings) {
	for _, pod := range all.Ephemeral {
		f = together(f, fromPlan(pod))
	}
	// The claims of one template fail alike, and one of them is enough to look at.
	seen := map[[2]string]bool{}
	for _, claim := range all.Stored {
		if cause, isTrouble := claimCause(claim); isTrouble && !seen[[2]string{cause.Reason, cause.Message}] {
			seen[[2]string{cause.Reason, cause.Message}] = true
			f = together(f, found(cause, shell.Kubectl("see its class and its events", "describe", "pvc", claim.Name)))
		}
	}
	return f
}

func claimCause(claim snapshot.Claim) (cause Cause, isTrouble bool) {
	cause = Cause{Object: words.NameOf(claim.PersistentVolumeClaim), rank: underlying}
	switch event := claim.Event; {
	case claim.DeletionTimestamp != nil:
		cause.Reason, cause.Message = "Terminating", "it is being deleted, so no new pod can use it"
	case claim.Status.Phase == corev1.ClaimBound:
		return cause, false
	case event == nil:
		cause.Reason, cause.Message, cause.rank = string(cmp.Or(claim.Status.Phase, corev1.ClaimPending)), "it is bound to no volume", trouble
	case event.Reason == "WaitForFirstConsumer", event.Reason == "WaitForPodScheduled":
		return cause, false // The claim waits for the pod, and not the pod for the claim.
	default:
		cause.Reason, cause.Message = event.Reason, event.Message
	}
	return cause, true
}
