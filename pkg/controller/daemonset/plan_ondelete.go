package daemonset

import (
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
)

// planOnDelete keeps a pod on each node, and leaves it to the user to delete the outdated ones.
func (s *snapshot) planOnDelete() decision {
	d := s.keepOnePerNode()
	var outdated []*slim.Pod
	for _, h := range s.hosts {
		if h.fit == placement.Eligible && len(h.pods) > 0 && h.pods[0].Active() && !h.upToDate(h.pods[0]) {
			outdated = append(outdated, h.pods[0])
		}
	}
	if len(outdated) > 0 {
		d.waits = append(d.waits, plan.Wait{What: "someone to delete the outdated pods, as the strategy is OnDelete", Pods: plan.FirstNames(outdated)})
	}
	return d
}
