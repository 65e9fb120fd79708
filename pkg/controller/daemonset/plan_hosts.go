package daemonset

import (
	"cmp"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
)

// removeMisplaced deletes the pods that are on, or meant for, a node where they may not run.
func (s *snapshot) removeMisplaced() decision {
	d := remove(rules.NodeUnfit, "the node that it was made for is gone", s.unschedulable...)
	for _, h := range s.hosts {
		if h.fit == placement.Unfit {
			d.add(remove(rules.NodeUnfit, "its node does not match the template, or has a NoExecute taint that is not tolerated", h.pods...))
		}
	}
	return d
}

// keepOnePerNode gives each eligible node one pod, and removes duplicates. A node gets a new pod only when
// it has none at all, since even a terminating pod may still be using the node's ports and files.
func (s *snapshot) keepOnePerNode() (d decision) {
	var terminating []*host
	for i := range s.hosts {
		switch h := &s.hosts[i]; {
		case h.fit == placement.Unfit:
		// removeMisplaced deletes all of its pods.
		case len(h.pods) > 1:
			_, duplicates := s.keepBest(h.where((*slim.Pod).Active))
			d.add(duplicates)
		case h.fit == placement.KeepOnly:
		// It may keep the pod that it has, and gets no new one.
		case len(h.pods) == 0:
			d.createOn = append(d.createOn, h)
		case h.pods[0].Deleting():
			terminating = append(terminating, h)
		}
	}
	d.add(waitFor("terminating pods to go, so that their nodes can get new ones", terminating))
	return d
}

// keepBest returns the best of one node's pods, or nil if there are none, and deletes the others. Rank decides
// only between pods that serve equally well, so that removing a duplicate never takes a node's daemon down.
func (s *snapshot) keepBest(pods []*slim.Pod) (best *slim.Pod, duplicates decision) {
	if len(pods) == 0 {
		return nil, decision{}
	}
	best = slices.MinFunc(pods, func(a, b *slim.Pod) int {
		return cmp.Or(rules.FalseFirst(s.available(b), s.available(a)), rules.FalseFirst(b.Ready, a.Ready))
	})
	for _, pod := range pods {
		if pod != best {
			duplicates.add(remove(rules.Duplicate, "its node keeps pod "+best.Name, pod))
		}
	}
	return best, duplicates
}
