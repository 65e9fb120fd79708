package simulation

import (
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const (
	// reactionTime is what the manager gets to act on a crash.
	reactionTime = 5 * time.Second
	// maxFlaps is the count at which a rollout must have failed: a wait has started again three times, and the unready time adds up to the deadline.
	maxFlaps = 10
)

// evidence is what has spoken against a revision without a break. Every act of the user or the cluster is a break.
type evidence struct {
	pods map[string]*podEvidence
	// high is the most updated pods that were available at once. stuckSince is since when pods have counted against the revision with no new high.
	high       int
	stuckSince time.Time
	// crashedAt is when more pods had crashed than the tolerance allows.
	crashedAt time.Time
	// step is the one at which the flaps and the time were counted.
	step int
}

type podEvidence struct {
	available, wasAvailable, crashed bool
	// restarts is the count from when the pod was last available.
	restarts int32
	flaps    int
}

// checkDetection checks that a bad revision fails in bounded time, whether its pods never start, crash or flap.
func (r *rolloutWorld) checkDetection() {
	h := &r.history
	if !r.mustDetectFlaw() {
		h.evidence = evidence{}
		return
	}
	e := &h.evidence
	crashed, flaps := r.gatherEvidence(e)
	if available := r.now.count(h.revision, isAvailable); available > e.high || r.now.count(h.revision, r.countsAgainst) <= r.now.tolerance() {
		e.high, e.stuckSince = max(e.high, available), time.Time{}
	} else if e.stuckSince.IsZero() {
		e.stuckSince = r.clock.Now()
	}
	if crashed <= r.now.tolerance() || !r.hasSteps() {
		e.crashedAt = time.Time{}
	} else if e.crashedAt.IsZero() {
		e.crashedAt = r.clock.Now()
	}
	switch {
	case !e.stuckSince.IsZero() && r.clock.Since(e.stuckSince) > progressDeadline+r.now.minReady+reactionTime:
		r.fail("Detection: pods of %s have counted against it for %v, and it has not failed", h.revision, r.clock.Since(e.stuckSince))
	case !e.crashedAt.IsZero() && r.clock.Since(e.crashedAt) > reactionTime:
		r.fail("Detection: %d pods of %s have crashed after being available, and it has not failed", crashed, h.revision)
	case flaps >= maxFlaps && r.atTimedStep():
		r.fail("Detection: a pod of %s has flapped %d times at step %d, and it has not failed", h.revision, flaps, e.step)
	}
}

func (r *rolloutWorld) mustDetectFlaw() bool {
	h, now := &r.history, &r.now
	underWay := h.rulesApply && !h.failed && !h.mayBeComplete
	if !underWay || h.revision.works() || !r.keepingUp() || r.cluster.outage || now.wanted == 0 {
		return false
	}
	baseIsDown := slices.ContainsFunc(h.bases, func(base revision) bool { return now.count(base, anyPod) > 0 && now.count(base, isAvailable) == 0 })
	// Between two looks, a base whose pods take turns at being ready cannot be told from one that had an outage.
	baseFlaps := slices.ContainsFunc(h.bases, func(base revision) bool { return base.flaw == flaps && now.count(base, anyPod) > 0 })
	return !baseIsDown && !baseFlaps && now.annotations[optin.Steps] != unreadableSteps
}

// countsAgainst reports whether an unavailable pod speaks against its revision. A pod that is scaled away does not,
// and one that has not started does only if its image never starts.
func (r *rolloutWorld) countsAgainst(pod countedPod) bool {
	return pod.live && !pod.available && !r.scaledAway(pod.Pod) && (started(pod.Pod) || pod.revision.flaw == neverStarts)
}

// gatherEvidence returns how many of the updated pods have crashed, and the most flaps of one.
func (r *rolloutWorld) gatherEvidence(e *evidence) (crashed, flaps int) {
	if e.pods == nil || e.step != r.shown.Step {
		e.step, e.high, e.stuckSince = r.shown.Step, 0, time.Time{} // A new step may get a new deadline.
		e.forgetFlaps()
	}
	for _, pod := range r.now.pods {
		if pod.revision != r.history.revision || !pod.live || !started(pod.Pod) {
			delete(e.pods, pod.Name)
			continue
		}
		if e.pods[pod.Name] == nil {
			e.pods[pod.Name] = &podEvidence{}
		}
		p := e.pods[pod.Name]
		if p.observe(pod); p.crashed {
			crashed++
		}
		flaps = max(flaps, p.flaps)
	}
	return crashed, flaps
}

func (e *evidence) forgetFlaps() {
	if e.pods == nil {
		e.pods = map[string]*podEvidence{}
	}
	for _, p := range e.pods {
		p.flaps = 0
	}
}

func (p *podEvidence) observe(pod countedPod) {
	c := &pod.Status.ContainerStatuses[0]
	if p.wasAvailable && c.RestartCount > p.restarts && c.LastTerminationState.Terminated.Reason != reasonOfReboot {
		p.crashed = true
	}
	if p.available && !pod.available {
		p.flaps++
	}
	if p.available = pod.available; pod.available {
		p.wasAvailable, p.restarts = true, c.RestartCount
	}
}

// hasSteps is false for steps that were added once the rollout had begun, which may have come too late to apply.
func (r *rolloutWorld) hasSteps() bool {
	steps := r.history.gate.steps
	return r.now.annotations[optin.Steps] != "" && len(steps) > 0 && steps[0] != listedStep{}
}

// atTimedStep reports whether nothing but its own pods keeps the rollout from passing a timed wait.
func (r *rolloutWorld) atTimedStep() bool {
	if !r.hasSteps() || r.troubled() || r.now.tolerance() > 0 {
		return false
	}
	steps := parseSteps(r.now.annotations[optin.Steps])
	othersServe := r.now.countOthers(r.history.revision, anyPod) == r.now.countOthers(r.history.revision, isAvailable)
	return othersServe && r.shown.Step >= 1 && r.shown.Step <= len(steps) && !steps[r.shown.Step-1].manual
}
