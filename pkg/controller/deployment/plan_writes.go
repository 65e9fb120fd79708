package deployment

import (
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// setWrites returns one write for each ReplicaSet that differs from s, and what to remember of the write to the current one.
func (r *snapshot) setWrites(s setPlan) (writes []plan.Write, last lastWrite) {
	for _, set := range r.old {
		if write, needed := r.patch(set, s, r.settingsChanges(set)); needed {
			writes = append(writes, write)
		}
	}
	if r.current != nil {
		changes := r.withCurrentAnnotations(r.settingsChanges(r.current), s.alteredFrom)
		if revision := s.verdict.Target.Revision; revision != "" && revision != r.current.Name {
			// A pause keeps the current set's rollout from beginning. With the highest revision, the set would later look as if stock had rolled it out.
			delete(changes.Annotations, revisionKey)
			delete(changes.Annotations, revisionHistoryKey)
		}
		if write, needed := r.patch(r.current, s, changes); needed {
			return append(writes, write), r.lastWriteTo(r.current)
		}
	}
	if s.create != nil && !s.collided {
		return append(writes, r.createSet(s)), r.lastWriteTo(s.create)
	}
	return writes, lastWrite{}
}

func (r *snapshot) lastWriteTo(set *replicaSet) lastWrite {
	return lastWrite{name: set.Name, generation: set.Generation, template: r.template}
}

// withCurrentAnnotations returns changes plus the annotations that the current ReplicaSet takes over from the Deployment.
func (r *snapshot) withCurrentAnnotations(changes plan.Changes, alteredFrom string) plan.Changes {
	changes.Annotations = rules.Merged(r.currentAnnotations(r.current), changes.Annotations)
	if alteredFrom != "" {
		changes.Annotations[alteredKey] = alteredFrom
	}
	return changes
}

// patch returns the write that gives set its size and makes changes. needed is false if the write would change nothing.
func (r *snapshot) patch(set *replicaSet, s setPlan, changes plan.Changes) (write plan.Write, needed bool) {
	note, noted := s.verdict.Notes[set.Name]
	if noted {
		changes.Annotations = rules.Merged(changes.Annotations, note.Annotations)
		changes.RemoveAnnotations = slices.Concat(changes.RemoveAnnotations, note.RemoveAnnotations)
	}
	resized := s.wanted(set) != set.size
	if resized || slices.Contains(s.restamp, set) {
		changes.Annotations = rules.Merged(changes.Annotations, r.replicaAnnotations())
	}
	changes.Annotations = changedEntries(set.Annotations, changes.Annotations)
	var spec rules.ReplicaSetSpec
	if resized {
		spec.Replicas = new(rules.Int32(s.wanted(set)))
	}
	if seconds := r.deployment.Spec.MinReadySeconds; set == r.current && set.Spec.MinReadySeconds != seconds {
		spec.MinReadySeconds = &seconds
	}
	if spec != (rules.ReplicaSetSpec{}) {
		changes.Fields = spec
	} else if len(changes.Annotations)+len(changes.RemoveAnnotations) == 0 {
		return plan.Write{}, false
	}
	return asResize(plan.PatchObject(set.ReplicaSet, changes).Unchanged().Announce(note.Events...), set, s.sizing), true
}

// nameTaken reports whether another ReplicaSet, ours or not, is known to have the name.
func (r *snapshot) nameTaken(name string) bool {
	failure := r.feedback.Failed(plan.Create, object.ReplicaSet)
	refused := failure != nil && failure.Target == name && apierrors.IsAlreadyExists(failure.Err)
	return refused || slices.ContainsFunc(r.old, func(old *replicaSet) bool { return old.Name == name })
}

func (r *snapshot) createSet(s setPlan) plan.Write {
	body := r.newReplicaSet()
	note := s.verdict.Notes[body.Name]
	body.Annotations = rules.Merged(r.currentAnnotations(s.create), r.replicaAnnotations(), note.Annotations)
	body.Spec.Replicas = new(rules.Int32(s.wanted(s.create)))
	create := plan.CreateObject(body).Expecting(rules.Adoptable, rules.SelectedBy(r.selector)).Announce(note.Events...)
	create.HashedName = true
	return asResize(create, s.create, s.sizing).OrWarn(reasonCreateError, createErrorPrefix(body.Name))
}

func createErrorPrefix(name string) string {
	return fmt.Sprintf("Failed to create new replica set %q: ", name)
}

// asResize returns write with the reason, event and precondition of set's change of size, if there is one.
func asResize(write plan.Write, set *replicaSet, s sizing) plan.Write {
	if s.wanted(set) == set.size {
		return write
	}
	change, direction := s.resizes[set], "down"
	if change.to > set.size {
		direction, write.IfNone = "up", change.ifNone
	}
	scaled := plan.Normal("ScalingReplicaSet", "Scaled %s replica set %s from %d to %d", direction, set.Name, set.size, change.to)
	return write.Because(change.reason.Code, change.reason.Detail).Resizing(string(object.ReplicaSet), set.size, change.to).
		Announce(append(slices.Clip(write.Success), scaled)...)
}
