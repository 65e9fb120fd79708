package daemonset

import (
	"fmt"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// surge is the state of a rolling update that starts a node's new pod beside its old one.
type surge struct {
	// doubled have two pods, or may have. candidates have only an available old one.
	doubled, candidates []*host
	// stranded are the available old pods on nodes that can get no new one.
	stranded []*slim.Pod
	// served counts the nodes with an available pod.
	served int
}

func (d *planner) surge(maxSurge int) {
	var s surge
	for i := range d.hosts {
		if h := &d.hosts[i]; h.fit != unfit {
			d.surgeOn(h, &s)
		}
	}
	room := max(0, maxSurge-len(s.doubled))
	for _, h := range s.candidates[:min(len(s.candidates), room)] {
		d.create(h)
	}
	if len(s.candidates) > room {
		d.await(fmt.Sprintf("nodes whose new pod has yet to take over from the old one, which use up maxSurge (%d)", maxSurge), s.doubled)
	}
	if d.creates == 0 {
		d.remove(s.stranded[:min(len(s.stranded), max(0, s.served-d.desired))]...)
	}
}

func (d *planner) surgeOn(h *host, s *surge) {
	old := d.keepBest(h.where(func(pod *slim.Pod) bool { return pod.Active() && !d.upToDate(pod) }))
	fresh := d.keepBest(h.where(func(pod *slim.Pod) bool { return pod.Active() && d.upToDate(pod) }))
	if old != nil && d.available(old) || fresh != nil && d.available(fresh) {
		s.served++
	}
	// Dead pods count, or each rejected one would be replaced at once, whatever its back-off.
	// So do those that this plan deletes, as the create might succeed and the delete fail.
	staying := len(h.where(func(pod *slim.Pod) bool { return !pod.Deleting() }))
	switch {
	case staying > 1:
		s.doubled = append(s.doubled, h)
		if old != nil && fresh != nil && (!old.Ready || d.available(fresh)) {
			d.remove(old)
		}
	case staying == 0 && h.fit == eligible:
		d.create(h)
	case old == nil:
	case h.fit == keepOnly && d.available(old):
		s.stranded = append(s.stranded, old)
	case h.fit == keepOnly:
		d.remove(old)
	case !d.available(old), slices.Contains(d.feedback.Reserved, h.name):
		// The first has nothing to lose. For the second, a create of unknown outcome has taken a place in the budget.
		s.doubled = append(s.doubled, h)
		d.create(h)
	default:
		s.candidates = append(s.candidates, h)
	}
}
