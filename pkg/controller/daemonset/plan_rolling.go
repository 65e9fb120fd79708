package daemonset

import (
	"fmt"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// keepOneEach gives each node one pod. Any other is in the way, even one that is terminating:
// it may still hold the node's ports and files.
func (d *planner) keepOneEach() {
	var leaving []*host
	for i := range d.hosts {
		switch h := &d.hosts[i]; {
		case h.fit == unfit:
		case len(h.pods) > 1:
			d.keepBest(h.where((*slim.Pod).Active))
		case h.fit != eligible:
		case len(h.pods) == 0:
			d.create(h)
		case h.pods[0].Deleting():
			leaving = append(leaving, h)
		}
	}
	d.await("terminating pods to go, so that their nodes can get new ones", leaving)
}

// roll deletes outdated pods while fewer than maxUnavailable nodes lack an available one.
func (d *planner) roll(maxUnavailable int) {
	var down []*host
	var broken, outdated []*slim.Pod
	for i := range d.hosts {
		h := &d.hosts[i]
		if h.fit == unfit || h.fit == keepOnly && len(h.pods) == 0 {
			continue
		}
		switch active := h.where((*slim.Pod).Active); {
		case len(active) != 1:
			down = append(down, h)
		case !d.available(active[0]):
			if down = append(down, h); !d.upToDate(active[0]) {
				broken = append(broken, active[0])
			}
		case !d.upToDate(active[0]):
			outdated = append(outdated, active[0])
		}
	}
	if d.creates > 0 && len(broken)+len(outdated) > 0 {
		// Whatever keeps those pods from being created may do the same to the successor of any that we delete.
		d.await("missing pods to be created before the update goes on", slices.DeleteFunc(down, func(h *host) bool { return len(h.pods) > 0 }))
		return
	}
	d.remove(broken...)
	room := max(0, maxUnavailable-len(down))
	d.remove(outdated[:min(len(outdated), room)]...)
	if len(outdated) > room {
		d.await(fmt.Sprintf("nodes without an available pod, which use up maxUnavailable (%d)", maxUnavailable), down)
	}
}

// awaitDeletions is all that OnDelete does about an update.
func (d *planner) awaitDeletions() {
	var outdated []*slim.Pod
	for _, h := range d.hosts {
		if h.fit == eligible && len(h.pods) > 0 && h.pods[0].Active() && !d.upToDate(h.pods[0]) {
			outdated = append(outdated, h.pods[0])
		}
	}
	if len(outdated) > 0 {
		d.plan.Await(plan.Wait{What: "someone to delete the outdated pods, as the strategy is OnDelete", Pods: plan.FirstNames(outdated)})
	}
}
