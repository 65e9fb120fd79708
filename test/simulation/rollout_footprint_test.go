package simulation

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// The checks in this file hold a rollout to its footprint: it replaces no serving pod outside its step,
// but those of a canary that it supersedes, and it writes no spec.

func (r *rolloutWorld) checkNoSpecWritten(l landed) {
	if l.Kind == r.kind && l.before != nil && (l.after == nil || l.after.GetGeneration() != l.before.GetGeneration()) {
		r.fail("Footprint: the manager has written to the spec")
	}
}

// checkReplacement is called when the manager has deleted a pod.
func (r *rolloutWorld) checkReplacement(deleted *corev1.Pod) {
	h, now := &r.history, &r.now
	ofTheBase := len(h.bases) == 1 && r.revisionOf(&deleted.ObjectMeta) == h.bases[0]
	if !h.gate.closed || !ofTheBase || !r.serves(deleted) || r.lagging || now.recreate || r.scaledAway(deleted) {
		return
	}
	if h.replaced++; h.replaced > h.gate.allowance() && !h.disturbed {
		r.fail("Footprint: %d serving pods of %s were replaced, and step %d allows %d", h.replaced, h.bases[0], h.gate.at+1, h.gate.allowance())
	}
	// An evicted ordinal or daemon comes back on the base, so it is still an old pod.
	noOldPodReturns := r.kind == object.Deployment || now.count(h.revision, isActive) >= now.wanted-1
	mayTakeAll := h.gate.steps[h.gate.at].all
	if now.countOthers(h.revision, isActive) == 0 && noOldPodReturns && !mayTakeAll && !r.shortOfQuota() {
		r.fail("Gate: the last old pod, %s, is deleted though nothing has passed step %d", deleted.Name, h.gate.at+1)
	}
}

// scaledAway is true of a pod that has to go whatever the rollout does.
func (r *rolloutWorld) scaledAway(pod *corev1.Pod) bool {
	if r.kind == object.StatefulSet {
		return !slices.Contains(statefulSet{r.named}.identities(r.now.wanted), pod.Name)
	}
	return r.now.wanted == 0
}

// checkNoStranger checks that only the template and the base get new pods. A StatefulSet is exempt: its ordinals keep their own revisions.
func (r *rolloutWorld) checkNoStranger(g growth) {
	h := &r.history
	belongs := g.revision.image == h.revision.image || slices.Contains(h.bases, g.revision)
	if h.rulesApply && !belongs && r.kind != object.StatefulSet && r.keepingUp() {
		r.fail("Footprint: %s gets a pod (%s), though the base of %s is among %v", g.revision, g.name, h.revision, h.bases)
	}
}

// checkSizeAtHold checks that a held rollout has no more pods than replicas, once the pods have had time to settle.
func (r *rolloutWorld) checkSizeAtHold() {
	h, now := &r.history, &r.now
	const settling = 20 * time.Second
	quiet := !r.lagging && !r.troubled() && !r.shortOfQuota()
	if !h.gate.closed || !r.atHold() || h.failed || !quiet || len(now.pods) <= max(now.wanted, 2) {
		h.surplusSince = time.Time{}
		return
	}
	if h.surplusSince.IsZero() || slices.ContainsFunc(now.pods, func(pod countedPod) bool { return !pod.available }) {
		h.surplusSince = r.clock.Now()
	}
	if r.clock.Since(h.surplusSince) > settling {
		r.fail("Footprint: %d pods stay at a hold, and %d are wanted", len(now.pods), now.wanted)
	}
}
