package simulation

import (
	"maps"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// history is what the checks know of the past. So that no check fails wrongly, a flag that turns a check on is set only
// when its fact is certain, and a flag that turns one off is set as soon as its fact is possible.
type history struct {
	release
	// asked has each template that the user has set, oldest first.
	asked []revision
	// rejected has the revisions that were aborted or undone, and have not been asked for since.
	rejected map[revision]bool
	// ran has, for each pod name of a StatefulSet, a revision that the ordinal may not go back from.
	ran map[string]revision
	// grown has the revisions that were given a pod in this instant.
	grown []growth
	// earlyRetries has the retry values that named an attempt before it began.
	earlyRetries []string
}

// release is the time from one change of the template to the next.
type release struct {
	attempt
	revision revision
	// bases has every revision that can be the base.
	bases []revision
	// baseCompleted is set if the manager saw the base complete.
	baseCompleted bool
	// isNew is set if the template was never used before, and isReturn if it goes back to the base. See returnsTo.
	isNew, isReturn bool
	// tracked is set if the workload has been opted in all along, a base exists, and nothing has made the history unreadable.
	tracked bool
	// rulesApply is set if the release is tracked and is neither a return nor a restart, so that steps and failures apply.
	rulesApply bool
	// seen is set once the manager has acted on the template.
	seen bool
	// mayBeComplete is set as soon as the release can be complete, and recorded while the manager must know that it is complete.
	mayBeComplete, complete, recorded bool
}

// attempt is the part of a release that a retry begins again.
type attempt struct {
	gate gate
	failureGrounds
	evidence        evidence
	failed, aborted bool
	abortGiven      bool
	// heldAt is the step at which explain has shown a hold, or 0. Without pods a rollout is held too, but its step has yet to fill.
	heldAt int
	// disturbed is set by whatever can make the manager replace further pods. replaced counts the serving pods of the base that it has replaced.
	disturbed bool
	replaced  int
	// surplusSince is when a hold came to have more available pods than are wanted.
	surplusSince time.Time
}

func newHistory(first revision) history {
	return history{
		release: release{revision: first, isNew: true},
		asked:   []revision{first}, rejected: map[revision]bool{}, ran: map[string]revision{},
	}
}

// loseTrack silences the checks until a revision has completed.
func (h *history) loseTrack() {
	h.tracked, h.rulesApply, h.isReturn, h.recorded, h.aborted = false, false, false, false, false
	h.gate.closed, h.bases = false, slices.Clone(h.asked)
	clear(h.rejected)
	clear(h.ran)
}

// keepingUp reports whether the manager acts on each change at once.
func (r *rolloutWorld) keepingUp() bool { return !r.lagging && !r.now.paused }

// followRollout notes what the pods and explain show once the manager has reacted.
func (r *rolloutWorld) followRollout() {
	h, now := &r.history, &r.now
	if !h.gate.closed && now.countOthers(h.revision, isLive) == 0 {
		h.mayBeComplete = h.mayBeComplete || now.count(h.revision, isReady) > 0 || now.wanted <= now.tolerance()
	}
	if r.lagging {
		h.hadStorm, h.disturbed, h.heldAt = true, true, 0
		clear(h.ran)
		return
	}
	if now.paused {
		return
	}
	h.seen = true
	switch {
	case hasFailed(r.shown):
		r.followFailure()
	case r.shown.Phase == progress.Complete && now.settledOn(h.revision) && !h.aborted:
		h.mayBeComplete, h.complete, h.recorded = true, true, now.optedIn && !now.onDelete
		h.gate.closed = false
	case r.shown.Phase == progress.Held && now.wanted > 0:
		h.heldAt = r.shown.Step
	}
	h.hadAvailable = h.hadAvailable || now.count(h.revision, isAvailable) > 0
}

func (r *rolloutWorld) followFailure() {
	h := &r.history
	if !h.failed {
		r.checkBlame()
	}
	h.failed, h.complete, h.recorded = true, false, false
	if r.shown.Phase != progress.Aborted || h.aborted {
		return
	}
	clear(h.ran)
	if h.rulesApply {
		h.aborted, h.rejected[h.revision] = true, true
		h.grown = nil // These pods may have come just before the abort.
	} else {
		h.loseTrack() // Nothing says where the abort of a return or a restart leads.
	}
}

func (r *rolloutWorld) followEdit(before, after object.API) {
	h, was, is := &r.history, r.specOf(before), r.specOf(after)
	if was.strategy != is.strategy || !optedIn(after) {
		r.limits = nil
	}
	if v := r.revisionOf(&is.template.ObjectMeta); v != h.revision {
		r.followTemplate(v, after)
	} else if steps := after.GetAnnotations()[optin.Steps]; steps != before.GetAnnotations()[optin.Steps] {
		r.followSteps(steps)
	}
	if was.wanted != is.wanted || was.strategy != is.strategy {
		h.disturbed = true
	}
	if is.wanted < was.wanted && r.kind == object.StatefulSet {
		h.gate.spare += h.gate.allowance() // The updated ordinals that go now come back updated.
	}
	if is.paused && !was.paused && len(r.now.pods) != is.wanted {
		h.heldAt = 0 // The pause may freeze a surge.
	}
	if (is.onDelete || !optedIn(after)) && !h.aborted {
		h.loseTrack()
	}
	r.takeCensus()
}

// followRetry is called before the command is given.
func (r *rolloutWorld) followRetry(told progress.Report) {
	h := &r.history
	// A value that was given ahead of time may be refused for good.
	givenBefore := slices.Contains(h.earlyRetries, address(told.Revision, told.Attempt))
	obeyedAtOnce := hasFailed(told) && !givenBefore && r.keepingUp() && r.now.optedIn && !r.now.onDelete
	if !obeyedAtOnce {
		h.loseTrack()
		return
	}
	next := attempt{gate: h.gate, disturbed: true}
	if h.aborted && h.rulesApply {
		next.gate = r.newGate(h.revision, r.get())
	}
	next.gate.waitsSkippable = next.gate.waitsSkippable || r.now.wanted <= 1 // The attempt may begin with no room.
	h.attempt = next
	r.placeGate()
	maps.DeleteFunc(h.rejected, func(v revision, _ bool) bool { return v.image == h.revision.image })
}

// followDeletion turns the checks off if the manager may have needed the deleted revision. Only an abort must outlive its revision.
func (r *rolloutWorld) followDeletion(v revision) {
	h := &r.history
	heldTheRecord := v.image == h.revision.image && (!h.aborted || r.lagging)
	hadAnOrdinal := slices.Contains(slices.Collect(maps.Values(h.ran)), v)
	// An ordinal without a pod may have been given the revision, and must then go forward.
	mayHaveAnOrdinal := r.kind == object.StatefulSet && len(r.now.pods) < r.now.wanted && !h.rejected[v] && !h.aborted
	if heldTheRecord || hadAnOrdinal || mayHaveAnOrdinal || slices.Contains(h.bases, v) || !h.seen {
		h.loseTrack()
	}
}
