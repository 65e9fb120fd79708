package revision

import (
	"cmp"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// Observed is what a pass knows about one owner's revisions.
type Observed struct {
	// ChildrenAndOrphans are the owner's, and the orphans that match.
	ChildrenAndOrphans []*appsv1.ControllerRevision
	// Named finds a revision whoever owns it.
	Named       func(name string) (*appsv1.ControllerRevision, bool)
	ServerMinor int
	Memory      Memory
}

// History is an owner's revisions.
type History struct {
	// Latest holds the present template. While it is nil, no pod can be made or judged.
	Latest *appsv1.ControllerRevision
	// Collisions is set if the name for Latest is taken. It is the collisionCount to store in the status.
	Collisions *int32
	// Memory is for the next pass.
	Memory Memory

	owner Owner
	// revisions are the owned ones, lowest number first.
	revisions []*appsv1.ControllerRevision
}

// Record plans the writes that make the owner's template its latest revision.
func Record(p *plan.Plan, owner Owner, selector labels.Selector, o Observed) History {
	adoption := rules.Adopt(owner.object, o.ChildrenAndOrphans, rules.Matching[*appsv1.ControllerRevision](selector))
	if p.Add(adoption.Adopt...); !owner.stateful {
		p.Add(adoption.Release...)
	}
	slices.SortFunc(adoption.Owned, func(a, b *appsv1.ControllerRevision) int {
		return cmp.Or(cmp.Compare(a.Revision, b.Revision), object.OldestFirst(a, b))
	})
	h := History{owner: owner, revisions: adoption.Owned, Memory: o.Memory.after(owner, adoption.Owned)}
	if len(adoption.Adopt) > 0 {
		return h
	}
	switch h.Latest = h.findLatest(); {
	case owner.object.GetDeletionTimestamp() != nil:
	case h.Latest == nil:
		h.create(p, selector, o)
	default:
		h.keepInStep(p)
	}
	return h
}

// findLatest prefers the revision that the pods were made from, as changing to an equal one would replace them all.
func (h *History) findLatest() *appsv1.ControllerRevision {
	reported := h.Named(h.owner.reported)
	if reported != nil && h.matchesTemplate(reported) {
		return reported
	}
	for _, revision := range slices.Backward(h.revisions) {
		if h.matchesTemplate(revision) {
			return revision
		}
	}
	if reported == nil || !h.owner.upToDate {
		return nil
	}
	h.Memory.matches[reported.UID] = vouchedFor
	return reported
}

func (h *History) matchesTemplate(revision *appsv1.ControllerRevision) bool {
	return h.Memory.matches[revision.UID] != different
}

func (h *History) create(p *plan.Plan, selector labels.Selector, o Observed) {
	wanted := h.owner.newRevision(h.nextNumber(), o.ServerMinor)
	holder, taken := o.Named(wanted.Name)
	switch {
	case !taken:
		create := plan.CreateObject(wanted).Expecting(rules.Adoptable, rules.SelectedBy(selector), h.owner.stillMatches)
		p.Add(create.OrWarn("FailedCreate", "Error creating revision "+wanted.Name+": "))
	case h.owner.match(holder) != different:
		// It may be left from an earlier owner of the same name. Once it is collected, we make it again.
		h.Latest = holder
		return
	case h.owner.collisions < math.MaxInt32:
		h.Collisions = new(h.owner.collisions + 1)
	}
	p.Await(plan.Wait{What: "the template to be recorded as a revision"})
}

func (h *History) keepInStep(p *plan.Plan) {
	overtaken := slices.ContainsFunc(h.revisions[slices.Index(h.revisions, h.Latest):], func(later *appsv1.ControllerRevision) bool {
		return !h.matchesTemplate(later)
	})
	for _, revision := range h.revisions {
		var changes plan.Changes
		if revision == h.Latest && overtaken && h.nextNumber() > revision.Revision {
			changes.Revision = new(h.nextNumber())
		}
		if !h.owner.stateful && revision.Labels[appsv1.ControllerRevisionHashLabelKey] == "" && h.owner.usable(revision) {
			changes.Labels = map[string]string{appsv1.ControllerRevisionHashLabelKey: revision.Name}
		}
		if changes.Revision != nil || changes.Labels != nil {
			p.Add(plan.PatchObject(revision, changes))
		}
	}
	if h.Memory.matches[h.Latest.UID] == altered {
		p.Notice(plan.Warning("TemplateAltered",
			"Revision %q is not stored as it was written, as if an admission webhook or policy changed it. An undo would restore the stored template.", h.Latest.Name))
	}
}

func (h *History) nextNumber() int64 {
	if len(h.revisions) == 0 {
		return 1
	}
	return min(h.revisions[len(h.revisions)-1].Revision, math.MaxInt64-1) + 1
}

// Named returns the owned revision of that name, or nil if there is none that pods can be made from.
func (h *History) Named(name string) *appsv1.ControllerRevision {
	for _, revision := range h.revisions {
		if revision.Name == name && h.owner.usable(revision) {
			return revision
		}
	}
	return nil
}

// PodLabels returns the controller-revision-hash of Latest, and then those of any other revision with the same template.
func (h *History) PodLabels() []string {
	values := []string{h.owner.podLabel(h.Latest)}
	for _, revision := range h.revisions {
		if revision != h.Latest && h.matchesTemplate(revision) {
			values = append(values, h.owner.podLabel(revision))
		}
	}
	return values
}

// Trim plans to delete the oldest revisions beyond the history limit, but neither keep nor any that a pod names.
func (h *History) Trim(p *plan.Plan, pods []*slim.Pod, keep *appsv1.ControllerRevision) {
	// If a DaemonSet's template is there in both encodings, stock would make the deleted one again.
	old := slices.DeleteFunc(slices.Clone(h.revisions), func(revision *appsv1.ControllerRevision) bool {
		return revision == h.Latest || revision == keep || revision.DeletionTimestamp != nil || !h.owner.stateful && h.matchesTemplate(revision)
	})
	limit := int(h.owner.limit)
	if limit < 0 || len(old) <= limit {
		return
	}
	inUse := map[string]bool{}
	for _, pod := range pods {
		inUse[pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey)] = true
	}
	excess := len(old) - limit
	unused := slices.DeleteFunc(old, func(revision *appsv1.ControllerRevision) bool { return inUse[h.owner.podLabel(revision)] })
	if h.owner.stateful {
		// Only a DaemonSet counts those in use against the limit.
		excess = max(0, len(unused)-limit)
	}
	for _, revision := range unused[:min(len(unused), excess, plan.MaxWrites)] {
		p.Add(plan.DeleteObject(revision))
	}
}
