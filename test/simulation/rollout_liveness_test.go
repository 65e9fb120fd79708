package simulation

import (
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

const (
	// patience is how long the user looks on before giving the next command.
	patience = 15 * time.Second
	// After maxNudges the user promotes in full, and after three times as many gives up.
	maxNudges = 12
)

// calmDown ends the troubles and lets the user see a good revision through. It must reach every pod,
// and then even a new manager must find nothing to write.
func (r *rolloutWorld) calmDown() {
	r.endTroubles()
	r.endStorm()
	r.removeObstacles()
	r.awaitWayBack()
	r.askForGoodImage()
	for nudges := 0; r.broken == "" && !r.rolledOut(); nudges++ {
		if nudges == 3*maxNudges {
			r.fail("Liveness: %s does not reach every pod: %s", r.history.revision, r.shown.Summary)
		}
		r.nudge(nudges >= maxNudges)
		for end := r.clock.Now().Add(patience); r.broken == "" && r.clock.Now().Before(end) && !r.rolledOut(); {
			r.runFor(time.Second)
		}
	}
	r.checkSilence()
}

func (r *rolloutWorld) rolledOut() bool {
	return r.now.settledOn(r.history.revision) && r.shown.Phase == progress.Complete
}

// removeObstacles undoes whatever would rightly keep the rollout from its end.
func (r *rolloutWorld) removeObstacles() {
	if r.now.paused {
		r.pauseOrResume()
		r.instant()
	}
	if r.now.onDelete {
		r.userEdits("changes the strategy", func(obj object.API) { setStrategy(obj, r.someRollingStrategy()) })
		r.instant()
	}
	if r.now.annotations[optin.Steps] == unreadableSteps {
		r.annotate(optin.Steps, r.someSteps())
		r.instant()
	}
	if r.now.wanted == 0 {
		r.scaleTo(4)
		r.instant()
	}
}

// canRun reports whether the revision works, and no newer image may have migrated the data.
func (r *rolloutWorld) canRun(v revision) bool {
	mayBeMigrated := slices.ContainsFunc(r.images[v.number:], func(newer *image) bool { return newer.flaw == migrates })
	return v.works() && (!mayBeMigrated || r.kind != object.StatefulSet)
}

// awaitWayBack waits for an aborted revision's pods to go, if the base can take over and no third revision is in the way.
func (r *rolloutWorld) awaitWayBack() {
	h, now := &r.history, &r.now
	if !h.aborted || len(h.bases) != 1 || !r.canRun(h.bases[0]) || !r.isStored(h.bases[0]) {
		return
	}
	if now.countOthers(h.revision, anyPod) == now.count(h.bases[0], anyPod) {
		r.await("the pods of the aborted revision to go", func() bool { return now.count(h.revision, anyPod) == 0 })
	}
}

func (r *rolloutWorld) askForGoodImage() {
	h := &r.history
	switch {
	case r.canRun(h.revision):
	case len(h.bases) == 1 && r.canRun(h.bases[0]) && r.chance(0.5):
		r.apply(h.bases[0])
	default:
		r.apply(revision{image: r.newImage(good)})
	}
	r.instant()
}

// nudge does what explain suggests.
func (r *rolloutWorld) nudge(inFull bool) {
	switch told := r.shown; {
	case hasFailed(told):
		r.retry()
	case inFull && told.Step > 0:
		r.promoteStep(told, allSteps)
	case told.Phase == progress.Held:
		r.promoteStep(told, told.Step)
	}
	if r.kind != object.StatefulSet || r.history.tracked {
		return
	}
	// As with stock, a broken pod blocks a StatefulSet that is not opted in until someone deletes it.
	for _, pod := range where(r.pods(), active) {
		if v := r.revisionOf(&pod.ObjectMeta); v != r.history.revision && (!ready(pod) || !v.works()) {
			r.note("USER deletes the stuck pod %s", pod.Name)
			r.evict(pod)
		}
	}
}

func (r *rolloutWorld) checkSilence() {
	r.runFor(reactionTime)
	r.runToRest(everywhere)
	writes := r.writes
	r.restart()
	if r.runToRest(everywhere); r.writes > writes {
		r.fail("Liveness: a restart at rest caused %d writes", r.writes-writes)
	}
	r.instant()
	if stalled := where(conditionsOf(r.get()), func(name string) bool { return name == "Reconciling" || name == "Stalled" }); len(stalled) > 0 {
		r.fail("Liveness: the condition %s is left at the end", stalled[0])
	}
}

// conditionsOf returns the types of a workload's conditions.
func conditionsOf(obj object.API) (names []string) {
	conditions := apimodel.Field(obj, "Status").FieldByName("Conditions")
	for i := range conditions.Len() {
		names = append(names, conditions.Index(i).FieldByName("Type").String())
	}
	return names
}
