package revision

import (
	"errors"
	"maps"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/steps"
)

// MayHaveSteps reports whether the owner or its latest revision has an annotation that package steps goes by.
func (h *History) MayHaveSteps() bool {
	return steps.MayConcern(h.owner.object.GetAnnotations()) || steps.MayConcern(h.Latest.Annotations)
}

// Current describes Latest to package steps, as the revision of that many pods.
func (h *History) Current(pods int64) steps.Revision {
	current := steps.Revision{
		Name: h.Latest.Name, Number: h.Latest.Revision, Pods: pods,
		Template: func() *corev1.PodTemplateSpec { return h.owner.template },
	}
	if !slices.Contains(h.revisions, h.Latest) {
		// It is left from an earlier owner of the same name, and so is whatever it has stored.
		return current
	}
	if h.overtaken() {
		current.Number = h.nextNumber()
	}
	current.Exists, current.Annotations = true, h.Latest.Annotations
	return current
}

// Old describes the other revisions to package steps. outdated are the pods that do not have the owner's template.
// Those whose revision is gone count for one without a name.
func (h *History) Old(outdated []*slim.Pod, available func(*slim.Pod) bool) (old []steps.Revision) {
	indexByLabel := map[string]int{}
	for _, revision := range h.revisions {
		if revision == h.Latest || !h.owner.usable(revision) || !h.owner.stateful && h.matchesTemplate(revision) {
			continue
		}
		indexByLabel[h.owner.podLabel(revision)] = len(old)
		old = append(old, steps.Revision{
			Name: revision.Name, Number: revision.Revision, Annotations: revision.Annotations, Exists: true,
			Template: sync.OnceValue(func() *corev1.PodTemplateSpec {
				template, _ := h.Template(revision)
				return template
			}),
		})
	}
	gone := steps.Revision{Template: func() *corev1.PodTemplateSpec { return nil }}
	for _, pod := range outdated {
		of := &gone
		if at, found := indexByLabel[pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey)]; found {
			of = &old[at]
		}
		of.Pods++
		if pod.Active() && available(pod) {
			of.Available++
		}
	}
	if gone.Pods > 0 {
		old = append(old, gone)
	}
	return old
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

// Store returns the patches that store a rollout's progress. A revision that is being repaired gets its own in the next pass.
func (h *History) Store(notes map[string]steps.Note) (patches []plan.Write) {
	for _, name := range slices.Sorted(maps.Keys(notes)) {
		revision, repaired := h.Named(name), func(repair plan.Write) bool { return repair.Name == name }
		if revision != nil && !slices.ContainsFunc(h.repairs(), repaired) {
			patches = append(patches, plan.PatchObject(revision, notes[name].Changes()).Unchanged().Announce(notes[name].Events...))
		}
	}
	return patches
}
