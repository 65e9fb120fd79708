package rollout

import (
	"cmp"
	"slices"
)

// mostCompleted bounds record.Completed. A return to a revision further back takes the steps.
const mostCompleted = 32

// withCompleted returns a copy of the list with name moved or added to its end.
func withCompleted(completed []string, name string) []string {
	others := slices.DeleteFunc(slices.Clone(completed), func(other string) bool { return other == name })
	return append(others[max(0, len(others)+1-mostCompleted):], name)
}

// completedBefore chooses the base. It returns the revisions that completed, of which the base is the last.
func (m *machine) completedBefore(last *record) []string {
	var completed []string
	if last != nil {
		if completed = last.Completed; m.tookOver(*last) {
			completed = withCompleted(completed, last.Revision)
		}
		if len(completed) == 0 || m.canBeBase(completed[len(completed)-1], *last) {
			return completed
		}
	}
	if serving := m.mostAvailable(); serving != nil {
		return withCompleted(completed, serving.Name)
	}
	return nil
}

// withTwinsOfBase lists the base under all its names, so that a return to it is recognised whichever twin a history limit deletes.
func (m *machine) withTwinsOfBase(r record) []string {
	completed := r.Completed
	if m.base != nil {
		for _, name := range append(slices.Clip(m.base.Twins), m.base.Name, r.Base) {
			completed = withCompleted(completed, name)
		}
	}
	return completed
}

// tookOver reports whether a rollout that did not complete has replaced its base all the same, as when one node is dead.
// To keep that base would bring back a version that is long gone.
func (m *machine) tookOver(last record) bool {
	revision, base := cmp.Or(m.old(last.Revision), &Revision{}), m.old(last.Base)
	switch {
	case last.Phase == aborted:
		return false
	case last.Base == "":
		return last.Served || slices.ContainsFunc(revision.Pods, m.available)
	case m.Current.is(last.Base), last.Unchecked:
		return false
	case !last.Position.Open:
		return false // The loss of the base's pods must not promote a canary, even if no others are wanted any more.
	case m.hasLivePod(base):
		return false
	}
	return 2*count(revision.Pods, m.available) > count(revision.Pods, Pod.Active)
}

// canBeBase is false for a revision that is gone, and for one that completed without a pod of its own. The latter happens
// when a server upgrade adds defaults to a DaemonSet's template: the pods keep the label of the revision before.
func (m *machine) canBeBase(name string, last record) bool {
	base := m.old(name)
	if base == nil || base.Size > 0 {
		return base != nil || m.Current.is(name)
	}
	return base.usable() && (last.Phase != complete || !m.hasOldPods())
}

// mostAvailable returns the old revision with the most available pods, or nil. It is the base if no record names a usable one.
// Ties go to the revision with the most pods, and then to the latest.
func (m *machine) mostAvailable() *Revision {
	mayBeLongRolledOut := !m.hasOldPods() && !m.Current.Untried
	if len(m.Old) == 0 || mayBeLongRolledOut {
		return nil
	}
	best := slices.MaxFunc(m.Old, func(a, b Revision) int {
		return cmp.Or(cmp.Compare(count(a.Pods, m.available), count(b.Pods, m.available)), cmp.Compare(a.Size, b.Size), cmp.Compare(a.Number, b.Number))
	})
	return &best
}
