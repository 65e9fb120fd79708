package daemonset

import (
	"fmt"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
)

// planRolling is a rolling update without surge. It deletes outdated pods while fewer than maxUnavailable
// nodes lack an available pod. Each of those nodes gets its new pod once the old one is gone.
func (s *snapshot) planRolling(maxUnavailable int) decision {
	d := s.keepOnePerNode()
	down, outdatedDown, outdatedAvailable := s.rollingProgress()
	if len(d.createOn) > 0 && len(outdatedDown)+len(outdatedAvailable) > 0 {
		// Whatever keeps the missing pods from being created may do the same to the replacement of any that we delete.
		empty := slices.DeleteFunc(down, func(h *host) bool { return len(h.pods) > 0 })
		d.add(waitFor("missing pods to be created before the update goes on", empty))
		return d
	}
	room := max(0, maxUnavailable-len(down))
	d.add(remove(s.replacementReason, "it is outdated, and not available anyway", outdatedDown...))
	d.add(remove(s.replacementReason, "it is outdated, and maxUnavailable has room for its node", firstN(outdatedAvailable, room)...))
	if len(outdatedAvailable) > room {
		d.add(waitFor(fmt.Sprintf("nodes without an available pod, which use up maxUnavailable (%d)", maxUnavailable), down))
	}
	return d
}

// rollingProgress returns the nodes that count against maxUnavailable, and the outdated pods by whether they are available.
// A node with duplicates counts as down, and its pods are not updated until one is left.
func (s *snapshot) rollingProgress() (down []*host, outdatedDown, outdatedAvailable []*slim.Pod) {
	for i := range s.hosts {
		h := &s.hosts[i]
		if h.fit == placement.Unfit || (h.fit == placement.KeepOnly && len(h.pods) == 0) {
			continue
		}
		switch active := h.where((*slim.Pod).Active); {
		case len(active) != 1:
			down = append(down, h)
		case !s.available(active[0]):
			down = append(down, h)
			if !h.upToDate(active[0]) {
				outdatedDown = append(outdatedDown, active[0])
			}
		case !h.upToDate(active[0]):
			outdatedAvailable = append(outdatedAvailable, active[0])
		}
	}
	return down, outdatedDown, outdatedAvailable
}
