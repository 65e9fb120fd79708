package simulation

import (
	"slices"
	"strings"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// unsteadyAfter is how often a timed wait starts again before the rollout fails.
const unsteadyAfter = 3

// failureGrounds is everything that the manager may fairly hold against an attempt, even if its image is good.
type failureGrounds struct {
	// timeAgainst is how long some updated pod may have counted against the attempt.
	timeAgainst time.Duration
	// setbacks counts the troubles that can have cost a started pod on a ready node its readiness.
	setbacks     int
	hadAvailable bool
	// hadStorm is set by a storm, in which the manager sees pods as they were long ago, and its creates are refused.
	hadStorm bool
}

// checkBlame is called when a rollout has failed. Nothing that the cluster does to a good revision may cause that.
func (r *rolloutWorld) checkBlame() {
	h := &r.history
	if !h.tracked || h.hadStorm || r.abortWasAsked() {
		return
	}
	if h.isReturn && r.shown.Phase == progress.Aborted {
		r.fail("Blame: the return to %s was aborted", h.revision)
	}
	const rounding = 3 * time.Second
	excused := h.timeAgainst >= progressDeadline-rounding || h.setbacks >= unsteadyAfter
	if h.rulesApply && h.revision.works() && !excused {
		r.fail("Blame: %s is %s, though its pods counted against it for at most %v: %s %s", h.revision, r.shown.Phase, h.timeAgainst, r.shown.Summary, r.shown.Cause)
	}
}

func (r *rolloutWorld) abortWasAsked() bool {
	return r.history.abortGiven || strings.HasPrefix(r.now.annotations[optin.Abort], address(r.shown.Revision, r.shown.Attempt))
}

// countTimeAgainst adds the time since the last census, if the manager may count it against the attempt.
func (r *rolloutWorld) countTimeAgainst(passed time.Duration) {
	if r.history.rulesApply && r.mayCountAgainst() {
		r.history.timeAgainst += passed
	}
}

func (r *rolloutWorld) mayCountAgainst() bool {
	h, now := &r.history, &r.now
	baseIsDown := len(h.bases) == 1 && now.count(h.bases[0], isOnReadyNode) > 0 && now.count(h.bases[0], isReady) == 0
	if baseIsDown {
		return false // The trouble is not this revision's own.
	}
	if now.count(h.revision, func(pod countedPod) bool { return pod.live && started(pod.Pod) && !pod.available }) > 0 {
		return true
	}
	// A pod that waits for its predecessor to shut down has not started either.
	shuttingDown := slices.ContainsFunc(now.pods, func(pod countedPod) bool { return !active(pod.Pod) && pod.Spec.NodeName != r.cluster.dead })
	notStarted := r.shortOfQuota() || shuttingDown || now.count(h.revision, func(pod countedPod) bool { return pod.live && !started(pod.Pod) }) > 0
	mayBeFilling := r.kind == object.Deployment && !r.atHold()
	return notStarted && (!h.hadAvailable || mayBeFilling)
}

// atHold reports whether the present step has been full.
func (r *rolloutWorld) atHold() bool {
	return r.history.heldAt > 0 && r.history.heldAt == r.shown.Step
}
