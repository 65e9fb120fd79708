package steps

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

const restartedAtKey = "kubectl.kubernetes.io/restartedAt"

// skip is why a rollout takes no steps although the workload has some.
type skip string

const (
	skipFirst      skip = "NothingToReplace"
	skipReturn     skip = "CompletedBefore"
	skipRestart    skip = "Restart"
	skipNoLastGood skip = "NoLastGoodRevision"
	skipNoOldPod   skip = "NoOldPodAvailable"
)

// goodAs is the number under which a revision was last known to be good, or 0.
func goodAs(revision *Revision) int64 {
	if revision.Served {
		return revision.Number
	}
	return progressOf(revision).Good
}

// old returns the old revision of that name, or nil.
func (r *rollout) old(name string) *Revision {
	if at := slices.IndexFunc(r.Old, func(old Revision) bool { return old.Name == name }); at >= 0 && name != "" {
		return &r.Old[at]
	}
	return nil
}

// best returns the usable old revision with the highest score above 0, or nil. Of equals it takes the latest.
func (r *rollout) best(score func(*Revision) int64) *Revision {
	var ranked []*Revision
	for i := range r.Old {
		if score(&r.Old[i]) > 0 {
			ranked = append(ranked, &r.Old[i])
		}
	}
	slices.SortFunc(ranked, func(a, b *Revision) int {
		return cmp.Or(cmp.Compare(score(b), score(a)), cmp.Compare(b.Number, a.Number))
	})
	if at := slices.IndexFunc(ranked, func(old *Revision) bool { return old.Template() != nil }); at >= 0 {
		return ranked[at]
	}
	return nil
}

func availableOf(revision *Revision) int64 { return revision.Available }

func (r *rollout) hasOldPods() bool {
	return slices.ContainsFunc(r.Old, func(old Revision) bool { return old.Pods > 0 })
}

// chooseLastGood returns the revision to hold the other pods at and to go back to, or nil.
func (r *rollout) chooseLastGood() *Revision {
	marked, serving := r.best(goodAs), r.best(availableOf)
	switch current := goodAs(&r.Current); {
	case !r.hasOldPods():
		// A mark may be from long before the annotations were last added. With no old pod, nothing says that it is not.
		return nil
	case current > 0 && (marked == nil || current > goodAs(marked)):
		return nil // This rollout is itself the way back.
	case marked == nil, serving != nil && r.tookOver(serving, marked):
		return serving
	default:
		return marked
	}
}

// tookOver reports whether serving has replaced marked without being seen complete: no annotation asked for that, no manager
// looked, or a few of its pods never became available. To prefer marked then would bring back a version that is long gone.
func (r *rollout) tookOver(serving, marked *Revision) bool {
	if marked.Pods > 0 || serving.Number < goodAs(marked) {
		return false
	}
	p := progressOf(serving)
	if followed := p.Revision == serving.Number; !followed {
		return true
	}
	wasAborted := p.failedBy(commanded) || p.Failure != nil && r.abortOnFailure
	return p.Limit == nil && !wasAborted && 2*serving.Available > serving.Pods
}

// lastGood returns the choice that was stored for this rollout if it still stands, and else makes one.
func (r *rollout) lastGood() *Revision {
	kept := r.old(r.stored.From)
	switch {
	case r.byCondition() && (!r.begun || kept == nil || !r.stored.failedBy(commanded)):
		return r.old(r.Deployment.Serving)
	case r.begun && (r.stored.From == "" || kept != nil && kept.Template() != nil):
		return kept
	default:
		return r.chooseLastGood()
	}
}

// skipReason says why the steps do not apply, or is "". It is asked once, so that no later loss of pods ends the steps.
func (r *rollout) skipReason() skip {
	switch {
	case len(r.Old) == 0, !r.hasOldPods() && r.Current.Pods > 0:
		return skipFirst
	case goodAs(&r.Current) > 0:
		return skipReturn
	case r.onlyRestarts():
		return skipRestart
	case !slices.ContainsFunc(r.Old, func(old Revision) bool { return old.Available > 0 }):
		return skipNoOldPod
	case r.from == nil:
		return skipNoLastGood
	default:
		return ""
	}
}

// onlyRestarts reports whether the template is that of a good revision but for the mark of "kubectl rollout restart".
func (r *rollout) onlyRestarts() bool {
	wanted := withoutRestart(r.Current.Template())
	for i := range r.Old {
		old := &r.Old[i]
		if old != r.from && goodAs(old) == 0 {
			continue
		}
		if template := old.Template(); template != nil && equality.Semantic.DeepEqual(withoutRestart(template), wanted) {
			return true
		}
	}
	return false
}

func withoutRestart(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	stripped := *template
	stripped.Labels, stripped.Annotations = maps.Clone(template.Labels), maps.Clone(template.Annotations)
	delete(stripped.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	delete(stripped.Annotations, restartedAtKey)
	return &stripped
}
