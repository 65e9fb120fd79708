package simulation

import (
	"maps"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// userEdits changes the workload in one write, and notes the change in the history.
func (r *rolloutWorld) userEdits(what string, edit func(object.API)) {
	r.dropLate(r.sent)
	r.edits, r.history.evidence = r.edits+1, evidence{}
	before := r.get()
	change(r.world, before, edit)
	r.note("USER %s: %s", what, r.describeWorkload())
	r.followEdit(before, r.get())
}

func (r *rolloutWorld) setTemplate(obj object.API, v revision) {
	*r.specOf(obj).template = r.templateFor(v)
}

func (r *rolloutWorld) apply(v revision) {
	r.userEdits("applies a template", func(obj object.API) { r.setTemplate(obj, v) })
}

// releaseNew at times brings the first steps along with the template, as one commit to Git would.
func (r *rolloutWorld) releaseNew() {
	flaws := []flaw{good, good, good, good, migrates, neverStarts, crashesEarly, crashesLate, flaps}
	if r.checking != nil {
		flaws = append(flaws, failsCheck, failsCheck, failsCheck)
	}
	v := revision{image: r.newImage(pick(r.world, flaws...))}
	r.userEdits("releases", func(obj object.API) {
		if r.setTemplate(obj, v); obj.GetAnnotations()[optin.Steps] == "" && r.chance(0.25) {
			setAnnotation(obj, optin.Steps, r.someSteps())
			r.setDeadline(obj)
		}
	})
}

func (r *rolloutWorld) applyEarlier() {
	asked := r.history.asked
	r.apply(pick(r.world, asked[max(0, len(asked)-4):]...))
}

func (r *rolloutWorld) rolloutRestart() {
	if !r.now.paused { // kubectl refuses.
		r.apply(revision{r.history.revision.image, strconv.Itoa(r.server.Version)})
	}
}

// undo does as kubectl does, which gives a Deployment the annotations of the ReplicaSet in place of its own.
func (r *rolloutWorld) undo() {
	stored := r.storedRevisions()
	if len(stored) < 2 || r.now.paused {
		return
	}
	to := pick(r.world, stored[len(stored)-2], stored[len(stored)-2], pick(r.world, stored...))
	if r.revisionIn(to) == r.history.revision {
		return
	}
	before := r.get()
	r.userEdits("undoes", func(obj object.API) {
		if r.setTemplate(obj, r.revisionIn(to)); r.kind == object.Deployment {
			obj.SetAnnotations(annotationsAfterUndo(obj.GetAnnotations(), to.GetAnnotations()))
		}
	})
	r.checkUndoKeptSteps(before)
}

// undoAndFixForward releases while the undo is still under way. Two separately drawn acts would seldom do so.
func (r *rolloutWorld) undoAndFixForward() {
	r.undo()
	r.runFor(time.Duration(r.random.IntN(20)) * time.Second)
	r.releaseNew()
}

func annotationsAfterUndo(ofDeployment, ofReplicaSet map[string]string) map[string]string {
	isBookkeeping := func(key string) bool { return strings.HasPrefix(key, "deployment.kubernetes.io/") }
	after := map[string]string{}
	maps.Copy(after, ofReplicaSet)
	maps.DeleteFunc(after, func(key, _ string) bool { return isBookkeeping(key) })
	for key, value := range ofDeployment {
		if isBookkeeping(key) {
			after[key] = value
		}
	}
	return after
}

func (r *rolloutWorld) annotate(key, value string) {
	r.userEdits("annotates", func(obj object.API) { setAnnotation(obj, key, value) })
}

func (r *rolloutWorld) editSteps() {
	steps := pick(r.world, r.someSteps(), r.someSteps(), r.someSteps(), r.someSteps(), unreadableSteps, "")
	r.userEdits("edits the steps", func(obj object.API) {
		if setAnnotation(obj, optin.Steps, steps); steps != "" {
			r.setDeadline(obj)
		}
	})
}

// editSettings at times removes all our annotations, as kubectl replace does with a manifest that lacks them.
func (r *rolloutWorld) editSettings() {
	r.userEdits("changes the annotations", func(obj object.API) {
		if !optedIn(obj) || r.chance(0.5) {
			r.drawSettings(obj)
			return
		}
		maps.DeleteFunc(obj.GetAnnotations(), func(key, _ string) bool { return strings.HasPrefix(key, object.AnnotationPrefix) })
	})
}

func (r *rolloutWorld) changeStrategy() {
	next := r.someRollingStrategy()
	if r.chance(0.4) {
		next = strategy{recreate: r.kind == object.Deployment, onDelete: r.kind != object.Deployment}
	}
	r.userEdits("changes the strategy", func(obj object.API) { setStrategy(obj, next) })
}

func (r *rolloutWorld) scale() {
	if r.kind != object.DaemonSet {
		r.scaleTo(pick[int32](r.world, 0, 0, 1, 1, 2, 3, 4, 4, 6, 8))
	}
}

func (r *rolloutWorld) scaleTo(replicas int32) {
	r.round.resized = true
	r.userEdits("scales", func(obj object.API) { *apimodel.ReplicasOf(obj) = replicas })
}

func (r *rolloutWorld) pauseOrResume() {
	if r.kind == object.Deployment {
		r.userEdits("pauses or resumes", func(obj object.API) { obj.(*appsv1.Deployment).Spec.Paused = !r.now.paused })
	}
}

// pauseAndScale is an autoscaler that goes on working during a pause.
func (r *rolloutWorld) pauseAndScale() {
	if !r.now.paused {
		r.pauseOrResume()
		r.instant()
	}
	r.scale()
}

// deleteEmptyRevision is a user who cleans up a revision that has no pods.
func (r *rolloutWorld) deleteEmptyRevision() {
	empty := where(r.storedRevisions(), func(obj object.API) bool {
		set, isSet := obj.(*appsv1.ReplicaSet)
		return r.now.count(r.revisionIn(obj), anyPod) == 0 && (!isSet || sizeOf(set) == 0)
	})
	if len(empty) == 0 {
		return
	}
	victim := pick(r.world, empty...)
	r.note("USER deletes %s of %s", victim.GetName(), r.revisionIn(victim))
	r.dropLate(r.sent)
	r.server.Remove(victim, true)
	r.followDeletion(r.revisionIn(victim))
}
