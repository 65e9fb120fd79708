package deployment

import (
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// writeSets plans one write for each ReplicaSet that is not as wanted.
func (r *rollout) writeSets() (last lastWrite) {
	r.keepRoomForUnknownCreate()
	for _, set := range r.old {
		r.patch(set, plan.Changes{Annotations: set.marks})
	}
	current := r.current
	switch {
	case current != nil && r.patch(current, r.keepInStep(current)):
	case r.create != nil && r.createSet(r.create):
		current = r.create
	default:
		return lastWrite{}
	}
	return lastWrite{name: current.Name, generation: current.Generation, template: &r.deployment.Spec.Template}
}

// keepRoomForUnknownCreate lets nothing grow while the ReplicaSet of an earlier template may still be stored, at the size that it was sent with.
func (r *rollout) keepRoomForUnknownCreate() {
	creating := ""
	if r.create != nil {
		creating = r.create.Name
	}
	late := r.feedback.MayLandBeside(object.ReplicaSet, creating)
	if late == "" {
		return
	}
	r.plan.Await(plan.Wait{What: "the outcome of the create of ReplicaSet " + late})
	r.create = nil
	for _, set := range r.all {
		set.wanted = min(set.wanted, set.size)
	}
}

// keepInStep returns what the current ReplicaSet takes over from the Deployment.
func (r *rollout) keepInStep(current *replicaSet) plan.Changes {
	d := r.deployment
	changes := plan.Changes{Annotations: r.currentAnnotations(current)}
	// Other annotations stay on a ReplicaSet for good, as with stock. This one would go on having its effect.
	if metav1.HasAnnotation(current.ObjectMeta, optin.BalanceScaleDown) && !metav1.HasAnnotation(d.ObjectMeta, optin.BalanceScaleDown) {
		changes.RemoveAnnotations = []string{optin.BalanceScaleDown}
	}
	if current.Spec.MinReadySeconds != d.Spec.MinReadySeconds {
		changes.MinReadySeconds = new(d.Spec.MinReadySeconds)
	}
	mayDiffer := current.Name == r.last.name || current.Annotations[alteredKey] != "" || r.justMade(current.ReplicaSet)
	if mayDiffer && !sameTemplate(&current.Spec.Template, &d.Spec.Template) {
		changes.Annotations[alteredKey] = fingerprint(&d.Spec.Template, current.Name)
		r.marking = changes.Annotations[alteredKey] != current.Annotations[alteredKey]
		r.plan.Notice(plan.Warning("TemplateAltered",
			"An admission webhook or policy changes the template of replica set %q but not that of the deployment. It is used as stored.", current.Name))
	}
	return changes
}

// patch adds set's size to changes, and plans them if there are any.
func (r *rollout) patch(set *replicaSet, changes plan.Changes) (planned bool) {
	changes.RemoveAnnotations = append(changes.RemoveAnnotations, r.staleMarks(set)...)
	resized := set.wanted != set.size
	if resized || set.restamp {
		changes.Annotations = rules.Merged(changes.Annotations, r.replicaAnnotations())
	}
	changes.Annotations = lacking(set.Annotations, changes.Annotations)
	if resized {
		changes.Replicas = new(rules.Int32(set.wanted))
	}
	if !resized && len(changes.Annotations)+len(changes.RemoveAnnotations) == 0 && changes.MinReadySeconds == nil {
		return false
	}
	r.plan.Add(scaling(plan.PatchObject(set.ReplicaSet, changes).Unchanged(), set))
	return true
}

func (r *rollout) createSet(set *replicaSet) (planned bool) {
	failure := r.feedback.Failed(plan.Create, object.ReplicaSet)
	r.collided = slices.ContainsFunc(r.old, func(old *replicaSet) bool { return old.Name == set.Name }) ||
		failure != nil && failure.Target == set.Name && apierrors.IsAlreadyExists(failure.Err)
	if r.collided {
		return false
	}
	set.Annotations = rules.Merged(r.currentAnnotations(set), r.replicaAnnotations())
	set.Spec.Replicas = new(rules.Int32(set.wanted))
	create := plan.CreateObject(set.ReplicaSet).Expecting(rules.Adoptable, rules.SelectedBy(r.selector))
	r.plan.Add(scaling(create, set).OrWarn(reasonCreateError, createErrorPrefix(set.Name)))
	return true
}

func createErrorPrefix(name string) string {
	return fmt.Sprintf("Failed to create new replica set %q: ", name)
}

// scaling adds to a write what goes with a change of set's size.
func scaling(write plan.Write, set *replicaSet) plan.Write {
	direction := "down"
	switch {
	case set.wanted == set.size:
		return write
	case set.wanted > set.size:
		direction, write.IfNone = "up", set.drained
	}
	return write.Announce(plan.Normal("ScalingReplicaSet", "Scaled %s replica set %s from %d to %d", direction, set.Name, set.size, set.wanted))
}
