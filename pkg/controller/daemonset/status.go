package daemonset

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// report plans the status. Each node counts as its first-ranked pod, which during a surge is the old one.
func (d *planner) report() {
	stored := d.set.Status
	status := appsv1.DaemonSetStatus{
		ObservedGeneration: d.set.Generation, DesiredNumberScheduled: rules.Int32(d.desired),
		CollisionCount: stored.CollisionCount, Conditions: stored.Conditions,
	}
	var unavailable []*host
	for i := range d.hosts {
		h := &d.hosts[i]
		for _, pod := range h.pods {
			if !d.available(pod) {
				d.plan.Wake(pod.AvailableAt(d.set.Spec.MinReadySeconds))
			}
		}
		switch {
		case h.fit == eligible && !d.count(h, &status):
			unavailable = append(unavailable, h)
		case h.fit != eligible && len(h.pods) > 0:
			status.NumberMisscheduled++
		}
	}
	status.NumberUnavailable = rules.Int32(len(unavailable))
	d.await("nodes to have an available pod", unavailable)
	if !equality.Semantic.DeepEqual(stored, status) {
		d.setStatus(status, urgent(stored, status))
	}
}

// count adds an eligible host to status.
func (d *planner) count(h *host, status *appsv1.DaemonSetStatus) (available bool) {
	if len(h.pods) == 0 {
		return false
	}
	first := h.pods[0]
	status.CurrentNumberScheduled++
	if d.upToDate(first) {
		status.UpdatedNumberScheduled++
	}
	if first.Ready {
		status.NumberReady++
	}
	if available = d.available(first); available {
		status.NumberAvailable++
	}
	return available
}

// urgent picks out the changes that "kubectl rollout status", or a person, acts on.
func urgent(old, next appsv1.DaemonSetStatus) bool {
	return next.ObservedGeneration != old.ObservedGeneration ||
		next.NumberAvailable < old.NumberAvailable ||
		next.NumberUnavailable == 0 && next.UpdatedNumberScheduled == next.DesiredNumberScheduled
}

func (d *planner) setStatus(status appsv1.DaemonSetStatus, urgent bool) {
	updated := *d.set
	updated.Status = status
	d.plan.SetStatus(&updated, urgent)
}
