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
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// Observed is what a pass knows about one owner's revisions.
type Observed struct {
	// ChildrenAndOrphans are the owner's revisions, and the orphans that match its selector.
	ChildrenAndOrphans []*slim.Revision
	// Named finds a revision whoever owns it.
	Named       func(name string) (*slim.Revision, bool)
	ServerMinor int
	Memory      Memory
}

// History is an owner's old revisions, and the latest one. Nothing changes it once Record has returned it.
type History struct {
	// Latest has the present template. While it is nil, no pod can be created or found to be outdated.
	Latest *slim.Revision
	// Collisions is set if the name for Latest is taken. It is the collisionCount to store in the status.
	Collisions *int32
	// Stored is what the revisions hold of the owner's rollout.
	Stored rollout.Stored
	// Memory is for the next pass.
	Memory Memory

	owner    Owner
	selector labels.Selector
	// revisions are the owned ones, lowest number first.
	revisions []*slim.Revision
}

// Record plans the writes that make the owner's template its latest revision.
func Record(p *plan.Plan, owner Owner, selector labels.Selector, o Observed) History {
	adoption := rules.Adopt(owner.object, o.ChildrenAndOrphans, rules.Matching[*slim.Revision](selector))
	p.Add(adoption.Adopt...)
	// Only a DaemonSet releases the revisions that its selector no longer matches.
	if !owner.stateful {
		p.Add(adoption.Release...)
	}
	slices.SortFunc(adoption.Owned, func(a, b *slim.Revision) int {
		return cmp.Or(cmp.Compare(a.Revision, b.Revision), object.OldestFirst(a, b))
	})
	h := History{owner: owner, selector: selector, revisions: adoption.Owned, Stored: rollout.Load(adoption.Owned), Memory: o.Memory.after(owner, adoption.Owned)}
	if len(adoption.Adopt) > 0 {
		return h
	}
	h.Latest = h.findLatest()
	if h.Latest != nil && !h.matchesTemplate(h.Latest) {
		// Only the status ties this revision to the template. Remember that, as the next change of scale outdates the status.
		h.Memory.matches[h.Latest.UID] = namedByStatus
	}
	if owner.object.GetDeletionTimestamp() != nil {
		return h
	}
	if h.Latest == nil {
		h.Latest, h.Collisions = owner.create(p, h.nextNumber, selector, o)
		return h
	}
	p.Add(h.repairs()...)
	if h.Memory.matches[h.Latest.UID] == altered {
		p.Notice(plan.Warning("TemplateAltered",
			"Revision %q is not stored as it was written, as if an admission webhook or policy changed it. An undo would restore the stored template.", h.Latest.Name))
	}
	return h
}

// findLatest returns the revision of the present template, or nil. Of equal revisions it prefers the one that the status names,
// because changing to another would replace all pods. If none is equal, it takes the one that an up-to-date status names.
func (h *History) findLatest() *slim.Revision {
	reported := h.Named(h.owner.updateRevision)
	if reported != nil && h.matchesTemplate(reported) {
		return reported
	}
	// After an undo, the pods that were never updated have status.currentRevision, and need not be replaced.
	if current := h.Named(h.owner.currentRevision); current != nil && h.matchesTemplate(current) {
		return current
	}
	for _, revision := range slices.Backward(h.revisions) {
		if h.matchesTemplate(revision) {
			return revision
		}
	}
	if reported == nil || !h.owner.statusIsCurrent {
		return nil
	}
	return reported
}

func (h *History) matchesTemplate(revision *slim.Revision) bool {
	return h.Memory.matches[revision.UID] != different
}

// create plans a revision for the template. If the name is taken, it returns either the revision
// that has the name and the same template, or the collisionCount that gives another name.
func (o Owner) create(p *plan.Plan, number func(name string) int64, selector labels.Selector, observed Observed) (equivalent *slim.Revision, collisions *int32) {
	wanted := o.newRevision(observed.ServerMinor)
	wanted.Revision = number(wanted.Name)
	existing, taken := observed.Named(wanted.Name)
	switch {
	case !taken:
		create := plan.CreateObject(wanted).Expecting(rules.Adoptable, rules.SelectedBy(selector), o.stillMatches)
		create.HashedName = true
		p.Add(create.OrWarn("FailedCreate", "Error creating revision "+wanted.Name+": "))
	case o.match(existing) != different:
		// It may be left from an earlier owner of the same name. Once the garbage collector deletes it, we make it again.
		return existing, nil
	case o.collisions < math.MaxInt32:
		collisions = new(o.collisions + 1)
	}
	p.Await(plan.Wait{What: "the template to be recorded as a revision"})
	return nil, collisions
}

// repairs gives Latest the highest number again after an undo, and a DaemonSet's revisions the hash label if they lack it.
func (h *History) repairs() (patches []plan.Write) {
	for _, revision := range h.revisions {
		var changes plan.Changes
		if revision == h.Latest && h.renumbering() {
			changes.Fields = rules.RevisionNumber(h.nextNumber(revision.Name))
		}
		if !h.owner.stateful && revision.Labels[appsv1.ControllerRevisionHashLabelKey] == "" && h.owner.usable(revision) {
			changes.Labels = map[string]string{appsv1.ControllerRevisionHashLabelKey: revision.Name}
		}
		if changes.Fields != nil || changes.Labels != nil {
			patches = append(patches, plan.PatchObject(revision, changes))
		}
	}
	return patches
}

// renumbering reports whether Latest is to get a higher number.
func (h *History) renumbering() bool {
	return slices.Contains(h.revisions, h.Latest) && h.overtaken() && h.nextNumber(h.Latest.Name) > h.Latest.Revision
}

// overtaken reports whether another template has a higher number than Latest, or had until its revision was deleted.
func (h *History) overtaken() bool {
	if h.Latest.Revision < h.Stored.LowestNumber(h.Latest.Name) {
		return true
	}
	return slices.ContainsFunc(h.revisions[slices.Index(h.revisions, h.Latest):], func(later *slim.Revision) bool {
		return !h.matchesTemplate(later)
	})
}

// nextNumber is the number that makes the named revision the latest.
func (h *History) nextNumber(name string) int64 {
	next := int64(1)
	if len(h.revisions) > 0 {
		next = min(h.revisions[len(h.revisions)-1].Revision, math.MaxInt64-1) + 1
	}
	return max(next, h.Stored.LowestNumber(name))
}

// Named returns the owned revision of that name, or nil if there is none that pods can be made from.
func (h *History) Named(name string) *slim.Revision {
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

// Trim returns the deletes for the oldest revisions beyond the history limit. It spares those named in keep, and any that a pod names.
func (h *History) Trim(pods []*slim.Pod, keep ...string) (deletes []plan.Write) {
	if h.renumbering() {
		return nil // If the highest number went first, it could be given out again, and old commands would apply to its new holder.
	}
	// A DaemonSet may have its present template in both encodings. Both stay, as stock would make the deleted one again.
	old := slices.DeleteFunc(slices.Clone(h.revisions), func(revision *slim.Revision) bool {
		return revision == h.Latest || slices.Contains(keep, revision.Name) || revision.DeletionTimestamp != nil || h.isTwinOfLatest(revision)
	})
	limit := int(h.owner.limit)
	if limit < 0 || len(old) <= limit {
		return nil
	}
	inUse := map[string]bool{}
	for _, pod := range pods {
		inUse[pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey)] = true
	}
	excess := len(old) - limit
	unused := slices.DeleteFunc(old, func(revision *slim.Revision) bool { return inUse[h.owner.podLabel(revision)] })
	if h.owner.stateful {
		// Only a DaemonSet counts revisions that are in use against the limit.
		excess = max(0, len(unused)-limit)
	}
	for _, revision := range unused[:min(len(unused), excess)] {
		deletes = append(deletes, plan.DeleteObject(revision).Because(rules.HistoryLimit, "it is among the oldest revisions that no pod uses"))
	}
	return deletes
}
