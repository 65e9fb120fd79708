package simulation

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// gate checks that more pods are updated only because a wait ran out with an updated pod available, a person promoted
// this attempt, the steps were removed, or the rules skip them.
//
// It follows the furthest step that the rollout can have reached by those means. The manager may be behind that step, and never ahead.
type gate struct {
	// closed is true while some step must still hold.
	closed bool
	steps  []listedStep
	at     int
	// unreadable steps hold the rollout where it is.
	unreadable bool
	promoted   []int
	// waited is how long an updated pod has been available at this step, and waitedInAll the sum over all steps.
	waited, waitedInAll time.Duration
	// checked is true while each step with a pod needs its check. checksPassed has the steps at which one has exited with 0.
	checked      bool
	checksPassed []int
	// waitsSkippable is set once the manager may skip the timed waits.
	waitsSkippable bool
	// wanted is the most replicas that the attempt has had, and kept the most updated pods that it may hold on to.
	wanted, kept int
	// spare allows for updated pods that were out of the manager's reach when it gave the step another.
	spare int
}

func (r *rolloutWorld) newGate(v revision, obj object.API) gate {
	value := obj.GetAnnotations()[optin.Steps]
	g := gate{closed: value != "" && value != unreadableSteps, steps: parseSteps(value), wanted: r.now.wanted, kept: r.now.count(v, anyPod)}
	g.checked = obj.GetAnnotations()[optin.Check] != ""
	if r.cluster.dead != "" {
		g.spare = 1
	}
	// An earlier attempt may have left more pods than can be seen: on order, or as ordinals that are down.
	mayHaveMore := (r.shortOfQuota() && r.isStored(v)) || (r.kind == object.StatefulSet && g.kept > 0 && r.troubled())
	if hasEveryPod := g.kept > 0 && g.kept >= g.wanted; mayHaveMore || hasEveryPod {
		g.closed = false
	}
	return g
}

func (g *gate) allowance() int {
	if !g.closed {
		return 0
	}
	return max(sizeAt(g.steps, g.at, g.wanted), g.kept) + g.spare
}

func (r *rolloutWorld) checkGate(created *corev1.Pod) {
	h := &r.history
	if !h.gate.closed || r.revisionOf(&created.ObjectMeta) != h.revision {
		return
	}
	updated := r.now.count(h.revision, isActive)
	// A step for all pods has no limit of its own. Scaling a paused Deployment may give it surge pods too.
	if updated > h.gate.allowance() && !h.gate.steps[h.gate.at].all {
		r.fail("Gate: %s has %d pods, but nothing has passed step %d, which allows %d", h.revision, updated, h.gate.at+1, h.gate.allowance())
	}
	h.gate.kept = max(h.gate.kept, updated-h.gate.spare, 1)
}

// checkUndoKeptSteps is for a Deployment, whose annotations kubectl replaces with those of an old ReplicaSet.
func (r *rolloutWorld) checkUndoKeptSteps(before object.API) {
	had, has := before.GetAnnotations()[optin.Steps], r.now.annotations[optin.Steps]
	if had != "" && had != unreadableSteps && has != had && !r.lagging {
		r.fail("Gate: the undo changed the steps from %q to %q", had, has)
	}
}

// countWait adds the time since the last census to the wait, if the manager may count it.
func (r *rolloutWorld) countWait(passed time.Duration) {
	g := &r.history.gate
	if !g.closed {
		return
	}
	// A lagging manager may not have heard that a pod is no longer available.
	if r.now.count(r.history.revision, isAvailable) > 0 || r.lagging || sizeAt(g.steps, g.at, g.wanted) == 0 {
		g.waited += passed
		g.waitedInAll += passed
	}
}

func (r *rolloutWorld) advanceGate() {
	g := &r.history.gate
	if !g.closed {
		return
	}
	g.checked = g.checked && r.now.annotations[optin.Check] != ""
	g.wanted, g.waitsSkippable = max(g.wanted, r.now.wanted), g.waitsSkippable || r.waitsMayBeSkipped()
	for g.closed && g.mayPass() {
		g.at, g.waited = g.at+1, 0
		g.closed = g.at < len(g.steps)
	}
}

func (g *gate) mayPass() bool {
	if slices.Contains(g.promoted, allSteps) || slices.Contains(g.promoted, g.at+1) {
		return true
	}
	// The server keeps times in whole seconds.
	step := g.steps[g.at]
	awaitsCheck := g.checked && sizeAt(g.steps, g.at, g.wanted) > 0 && !slices.Contains(g.checksPassed, g.at+1)
	return !g.unreadable && !step.manual && (g.waitsSkippable || (g.waited >= step.wait-time.Second && !awaitsCheck))
}

// waitsMayBeSkipped is true in three cases: under Recreate, if there has been no room for a canary, and while the base is down.
// It is also true while a lagging manager may not have seen the template.
func (r *rolloutWorld) waitsMayBeSkipped() bool {
	h, now := &r.history, &r.now
	noRoom := now.wanted <= 1 && (h.gate.kept == 0 || !h.seen || r.lagging)
	baseIsDown := slices.ContainsFunc(h.bases, func(base revision) bool {
		return now.count(base, isActive) > 0 && now.count(base, isAvailable) == 0
	})
	return now.recreate || noRoom || baseIsDown || (r.lagging && !h.seen)
}

// followSteps notes an edit of the steps.
func (r *rolloutWorld) followSteps(value string) {
	h, g := &r.history, &r.history.gate
	h.heldAt = 0
	// A pod that was deleted for the old step may come back on the base, and be replaced again later.
	h.disturbed = h.disturbed || r.now.count(h.revision, anyPod) < h.replaced
	// The new step depends on the number of pods at the moment that the manager acts on the edit.
	sizesAreKnown := r.keepingUp() && r.now.wanted > 1 && r.cluster.dead == ""
	if g.closed = g.closed && value != "" && sizesAreKnown && !g.steps[g.at].all; !g.closed {
		return
	}
	g.kept, g.checked = g.allowance(), false // The steps that were checked have other numbers now.
	if g.unreadable = value == unreadableSteps; g.unreadable {
		return
	}
	// Of the promotions, only the latest is still on the workload.
	g.steps, g.at, g.waited, g.promoted = parseSteps(value), 0, g.waitedInAll, g.promoted[max(0, len(g.promoted)-1):]
	r.placeGate()
}

// placeGate moves on to the first step that is as large as the pods that the rollout has, or else to the last.
func (r *rolloutWorld) placeGate() {
	g := &r.history.gate
	for g.closed && g.at < len(g.steps)-1 && sizeAt(g.steps, g.at, r.now.wanted) < g.kept {
		g.at++
	}
}
