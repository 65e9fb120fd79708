package simulation

import (
	"maps"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// followTemplate begins a release. r.now is still the census from before the edit.
func (r *rolloutWorld) followTemplate(v revision, obj object.API) {
	h := &r.history
	last := h.release
	isNew, wasRejected := !slices.Contains(h.asked, v), h.rejected[v]
	h.asked = append(h.asked, v)
	if last.aborted && v.image == last.revision.image {
		// A template that differs only in restartedAt is not new, so the abort stays.
		h.revision, h.rejected[v] = v, true
		return
	}
	if v.image == last.revision.image && isNew && last.gate.closed && last.seen && !last.failed && r.keepingUp() {
		r.followRestart(v)
		return
	}
	next := release{revision: v, isNew: isNew, bases: r.basesAfter(last), baseCompleted: last.recorded}
	next.tracked = optedIn(obj) && r.baseExists(last)
	next.isReturn = next.tracked && r.returnsTo(last, v)
	sharesAnImage := v.image == last.revision.image || slices.ContainsFunc(next.bases, func(base revision) bool { return base.image == v.image })
	// A manager that has missed a template may take the next one for the rollout that it had.
	takenAgain := wasRejected && last.seen && r.keepingUp()
	next.rulesApply = next.tracked && !sharesAnImage && (isNew || takenAgain)

	maps.DeleteFunc(h.rejected, func(other revision, _ bool) bool { return other.image == v.image })
	if !next.rulesApply || !isNew {
		clear(h.ran)
	}
	if next.isReturn && v.image != last.revision.image {
		h.rejected[last.revision] = true
	}
	if next.rulesApply {
		next.gate = r.newGate(v, obj)
	}
	next.disturbed = r.troubled() || len(r.now.pods) > r.now.wanted
	h.release = next
	r.placeGate()
	if mayBeAborted := v.image == last.revision.image && !last.complete; mayBeAborted || !next.tracked {
		h.loseTrack()
	}
}

// followRestart notes a rollout restart in the middle of the steps. The manager may go on or begin again, but may pass no step because of it.
func (r *rolloutWorld) followRestart(v revision) {
	h := &r.history
	h.bases = r.basesAfter(h.release)
	h.revision, h.disturbed, h.heldAt, h.hadAvailable = v, true, 0, false
	h.gate.waitsSkippable = h.gate.waitsSkippable || r.now.wanted <= 1
}

// basesAfter returns the revisions that can be the base of the rollout after last.
func (r *rolloutWorld) basesAfter(last release) []revision {
	now := &r.now
	certain := last.tracked && last.seen && r.keepingUp()
	tookOver := now.countOthers(last.revision, isLive) == 0 && 2*now.count(last.revision, isAvailable) > max(now.wanted, len(now.pods))
	// The gate is also open where it has merely lost track, so explain must agree that no step limits the rollout.
	// A step that gives all pods the template limits nothing, but its check must still pass.
	mayLackCheck := now.annotations[optin.Check] != "" && r.shown.Step <= r.shown.Steps
	pastItsSteps := !last.gate.closed && !r.shown.Limited && !mayLackCheck
	switch {
	case last.complete && (last.recorded || now.countOthers(last.revision, anyPod) == 0):
		return []revision{last.revision}
	case last.aborted && !r.lagging:
		return last.bases
	case certain && last.isReturn:
		return []revision{last.revision}
	case certain && tookOver && pastItsSteps && !last.failed:
		return []revision{last.revision}
	case certain && last.rulesApply && !last.mayBeComplete && len(last.bases) == 1 && now.count(last.bases[0], isOnReadyNode) > 0:
		return last.bases
	case last.tracked:
		return append(slices.Clone(last.bases), last.revision)
	default:
		return slices.Clone(r.history.asked[:len(r.history.asked)-1])
	}
}

// baseExists reports whether the manager can tell some base: from its record, or from pods that serve.
func (r *rolloutWorld) baseExists(last release) bool {
	servesAlone := last.complete && r.keepingUp() && r.now.count(last.revision, isAvailable) > 0
	return last.recorded || servesAlone || (last.tracked && !last.complete)
}

// returnsTo reports whether v is the base of the rollout under way, or of one that has just brought a new template to all pods.
func (r *rolloutWorld) returnsTo(last release, v revision) bool {
	isTheBase := len(last.bases) == 1 && last.bases[0] == v && r.isStored(v)
	if !isTheBase || !last.rulesApply || !last.seen || !r.keepingUp() {
		return false
	}
	return !last.mayBeComplete || (last.isNew && last.baseCompleted)
}
