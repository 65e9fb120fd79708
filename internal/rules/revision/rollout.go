package revision

import (
	"errors"
	"maps"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
)

// MayHaveOurRollout reports whether the owner or a revision has an annotation that package rollout goes by.
func (h *History) MayHaveOurRollout() bool {
	return rollout.MayConcern(h.owner.object.GetAnnotations()) || !h.Stored.Empty()
}

// Current describes Latest to package rollout.
func (h *History) Current(pods, surplus []rollout.Pod) rollout.Revision {
	current := rollout.Revision{
		Name: h.Latest.Name, Number: h.Latest.Revision, Pods: pods, Surplus: surplus, Size: int64(len(pods)),
		Template: func() *corev1.PodTemplateSpec { return h.owner.template },
	}
	if !slices.Contains(h.revisions, h.Latest) {
		// Latest is left from an earlier owner of the same name, so any record on it is not this owner's.
		return current
	}
	if h.overtaken() {
		current.Number = h.nextNumber(h.Latest.Name)
	}
	current.Exists, current.Untried = true, madeUnderRollout(h.Latest)
	current.UID, current.Hash = h.Latest.UID, h.owner.podLabel(h.Latest)
	for _, revision := range h.revisions {
		if revision != h.Latest && h.isTwinOfLatest(revision) {
			current.Twins = append(current.Twins, revision.Name)
		}
	}
	return current
}

// isTwinOfLatest reports whether the revision's pods count as Latest's. A StatefulSet has no twins, as its pods must name that very revision.
func (h *History) isTwinOfLatest(revision *slim.Revision) bool {
	return !h.owner.stateful && h.matchesTemplate(revision)
}

// madeUnderRollout reports whether we made the revision for an owner that had opted in. A revision has copies of its owner's annotations.
func madeUnderRollout(revision *slim.Revision) bool {
	settings := maps.Clone(revision.Annotations)
	maps.DeleteFunc(settings, func(key, _ string) bool { return rollout.StaysPut(key) })
	return revision.Annotations[digestKey] != "" && rollout.MayConcern(settings)
}

// Old describes the other revisions to package rollout. outdated are the pods that do not have the owner's template,
// and each of those that is counted adds to its revision's size. A revision that is gone is known from its pods.
func (h *History) Old(outdated []rollout.Pod) (old []rollout.Revision) {
	byLabel := map[string][]rollout.Pod{}
	for _, pod := range outdated {
		label := pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey)
		byLabel[label] = append(byLabel[label], pod)
	}
	for _, revision := range slices.Backward(h.revisions) {
		if revision == h.Latest || !h.owner.usable(revision) || h.isTwinOfLatest(revision) {
			continue
		}
		label := h.owner.podLabel(revision)
		old = h.withTwinsMerged(old, rollout.Revision{
			Name: revision.Name, UID: revision.UID, Hash: label, Number: revision.Revision, Exists: true, Untried: madeUnderRollout(revision), Pods: byLabel[label],
			Template: sync.OnceValue(func() *corev1.PodTemplateSpec {
				template, _ := h.Template(revision)
				return template
			}),
		})
		delete(byLabel, label)
	}
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		old = append(old, rollout.Gone(h.nameOfGone(label), byLabel[label]))
	}
	for i := range old {
		for _, pod := range old[i].Pods {
			if !pod.Uncounted {
				old[i].Size++
			}
		}
	}
	return old
}

// nameOfGone is the name that the revision of a pod label had, or very likely had.
func (h *History) nameOfGone(label string) string {
	if h.owner.stateful && label != "" {
		return label
	}
	return h.owner.object.GetName() + "-" + label
}

// withTwinsMerged appends next to the list, or merges it into a listed revision of the same template.
// Only revisions that have pods or are in the record are compared, as decoding is slow.
func (h *History) withTwinsMerged(list []rollout.Revision, next rollout.Revision) []rollout.Revision {
	matters := func(r rollout.Revision) bool { return len(r.Pods) > 0 || h.Stored.Names(r.Name) }
	at := slices.IndexFunc(list, func(other rollout.Revision) bool {
		return matters(next) && matters(other) && areTwins(next, other)
	})
	if at < 0 {
		return append(list, next)
	}
	list[at].Twins, list[at].Pods = append(list[at].Twins, next.Name), append(list[at].Pods, next.Pods...)
	return list
}

// areTwins reports whether two revisions stand for one template. Stock 1.34 adds a twin for a revision that 1.33 wrote.
// A DaemonSet also gets one when a server upgrade adds defaults to its template, and then the pods of both have one generation.
func areTwins(earlier, later rollout.Revision) bool {
	if earlier.Template() == nil || later.Template() == nil {
		return false
	}
	generations := map[string]bool{}
	for _, pod := range later.Pods {
		generations[pod.Labels.Get(TemplateGenerationLabel)] = true
	}
	delete(generations, "")
	if slices.ContainsFunc(earlier.Pods, func(pod rollout.Pod) bool { return generations[pod.Labels.Get(TemplateGenerationLabel)] }) {
		return equality.Semantic.DeepDerivative(earlier.Template(), later.Template())
	}
	return equality.Semantic.DeepEqual(earlier.Template(), later.Template())
}

// Template returns the template that a revision's pods are made from.
func (h *History) Template(revision *slim.Revision) (*corev1.PodTemplateSpec, error) {
	if revision == h.Latest {
		return h.owner.template, nil
	}
	template, err := Decode(revision.Data.Raw())
	if err == nil && !h.selector.Matches(labels.Set(template.Labels)) {
		return nil, errors.New("its template does not match the selector")
	}
	return template, err
}

// PodLabel is the controller-revision-hash of the pods that are made from a revision.
func (h *History) PodLabel(revision *slim.Revision) string {
	return h.owner.podLabel(revision)
}

// Store adds to p the patches for a verdict's notes. A new number is stored by the same write as the record that has it,
// or else the revision could look like one that was rolled out without us.
func (h *History) Store(p *plan.Plan, notes map[string]rollout.Note) {
	for _, name := range slices.Sorted(maps.Keys(notes)) {
		revision, note := h.Named(name), notes[name]
		if revision == nil {
			continue
		}
		isRepair := func(write plan.Write) bool {
			return write.Kind == object.ControllerRevision && write.Name == name && write.Changes != nil
		}
		if at := slices.IndexFunc(p.Writes, isRepair); at >= 0 {
			note.Fields, note.Labels = p.Writes[at].Changes.Fields, p.Writes[at].Changes.Labels
			p.Writes = slices.Delete(p.Writes, at, at+1)
		}
		p.Add(plan.PatchObject(revision, note.Changes).Unchanged().Announce(note.Events...))
	}
}
