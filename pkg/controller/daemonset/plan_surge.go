package daemonset

import (
	"fmt"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
)

// surgeStage is where a node stands in a rolling update with surge.
type surgeStage int

const (
	// settled nodes neither use the surge budget nor wait for it.
	settled surgeStage = iota
	// surging nodes have two pods, or are about to, and count against maxSurge.
	surging
	// queued nodes have only an available old pod, and get a new one when maxSurge has room.
	queued
	// stranded nodes have an available old pod, but a taint keeps a new one away.
	stranded
)

// planSurge is a rolling update that starts a node's new pod beside its old one, on at most maxSurge nodes at a time.
func (s *snapshot) planSurge(maxSurge int) (d decision) {
	var surgingHosts, queuedHosts []*host
	var strandedPods []*slim.Pod
	served := 0
	for i := range s.hosts {
		h := &s.hosts[i]
		if h.fit == placement.Unfit {
			continue
		}
		old, oldDuplicates := s.keepBest(h.where(func(pod *slim.Pod) bool { return pod.Active() && !h.upToDate(pod) }))
		updated, updatedDuplicates := s.keepBest(h.where(func(pod *slim.Pod) bool { return pod.Active() && h.upToDate(pod) }))
		stage, onNode := s.surgeOn(h, old, updated)
		d.add(oldDuplicates)
		d.add(updatedDuplicates)
		d.add(onNode)
		switch stage {
		case surging:
			surgingHosts = append(surgingHosts, h)
		case queued:
			queuedHosts = append(queuedHosts, h)
		case stranded:
			strandedPods = append(strandedPods, old)
		}
		if (old != nil && s.available(old)) || (updated != nil && s.available(updated)) {
			served++
		}
	}
	room := max(0, maxSurge-len(surgingHosts))
	d.createOn = append(d.createOn, firstN(queuedHosts, room)...)
	if len(queuedHosts) > room {
		d.add(waitFor(fmt.Sprintf("nodes whose new pod has yet to take over from the old one, which use up maxSurge (%d)", maxSurge), surgingHosts))
	}
	// A create may be refused, so stranded pods stay until no pod is missing, and go only while enough nodes are served without them.
	if len(d.createOn) == 0 {
		d.add(remove(s.replacementReason, "it is outdated, its node can get no new pod, and enough other nodes have one", firstN(strandedPods, served-s.desired)...))
	}
	return d
}

// surgeOn returns a node's stage, and what can be done there without room in the budget.
// old and updated are the node's best active pods of each sort, or nil.
func (s *snapshot) surgeOn(h *host, old, updated *slim.Pod) (surgeStage, decision) {
	// present includes pods that have ended, or each rejected pod would be replaced at once, whatever its back-off.
	// It also includes the pods that this plan deletes, as the create might succeed and the delete fail.
	present := len(h.where(func(pod *slim.Pod) bool { return !pod.Deleting() }))
	hasBoth := old != nil && updated != nil
	// An earlier create for this node has an unknown outcome. It may yet be stored, so it keeps its place in the budget.
	reserved := slices.Contains(s.feedback.Reserved, h.name)
	switch {
	case hasBoth && s.available(updated):
		return surging, remove(s.replacementReason, "the new pod on its node is available", old)
	case hasBoth && !old.Ready:
		return surging, remove(s.replacementReason, "it is outdated and not ready, and its node has a new pod", old)
	case present > 1:
		return surging, decision{}
	case present == 0 && h.fit == placement.Eligible:
		return settled, decision{createOn: []*host{h}}
	case old == nil && updated != nil && reserved:
		return surging, decision{} // The node needs no new pod any more, but may still get the one that was sent.
	case old == nil:
		return settled, decision{}
	case h.fit == placement.KeepOnly && s.available(old):
		return stranded, decision{}
	case h.fit == placement.KeepOnly:
		return settled, remove(s.replacementReason, "it is outdated and not available, and its node can get no new pod", old)
	case !s.available(old):
		// The node is down already, so it does not wait for the budget.
		return surging, decision{createOn: []*host{h}}
	case reserved:
		return surging, decision{createOn: []*host{h}}
	default:
		return queued, decision{}
	}
}
