package daemonset

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
)

// status returns what the status should be. Each node counts as its first-ranked pod, which during a surge is the old one.
func (s *snapshot) status(ofRollout rollout.Condition) appsv1.DaemonSetStatus {
	status := appsv1.DaemonSetStatus{
		ObservedGeneration: s.set.Generation, DesiredNumberScheduled: rules.Int32(s.desired),
		CollisionCount: s.set.Status.CollisionCount, Conditions: withRolloutCondition(s.set.Status.Conditions, ofRollout),
	}
	for _, h := range s.hosts {
		if len(h.pods) == 0 {
			continue
		}
		if h.fit != placement.Eligible {
			status.NumberMisscheduled++
			continue
		}
		first := h.pods[0]
		status.CurrentNumberScheduled++
		if h.upToDate(first) {
			status.UpdatedNumberScheduled++
		}
		if first.Ready {
			status.NumberReady++
		}
		if s.available(first) {
			status.NumberAvailable++
		}
	}
	status.NumberUnavailable = status.DesiredNumberScheduled - status.NumberAvailable
	return status
}

// unavailable returns the hosts that the status counts in numberUnavailable.
func (s *snapshot) unavailable() (hosts []*host) {
	for i := range s.hosts {
		if h := &s.hosts[i]; h.fit == placement.Eligible && (len(h.pods) == 0 || !s.available(h.pods[0])) {
			hosts = append(hosts, h)
		}
	}
	return hosts
}

// nextAvailableAt is when the next ready pod will have been ready for minReadySeconds, or zero if none is waiting for that.
func (s *snapshot) nextAvailableAt() (at time.Time) {
	for _, h := range s.hosts {
		for _, pod := range h.pods {
			if !s.available(pod) {
				at = plan.Earliest(at, pod.AvailableAt(s.set.Spec.MinReadySeconds))
			}
		}
	}
	return at
}

// urgent picks out the changes that "kubectl rollout status", or a person, acts on.
func urgent(old, next appsv1.DaemonSetStatus) bool {
	return next.ObservedGeneration != old.ObservedGeneration ||
		next.NumberAvailable < old.NumberAvailable ||
		!equality.Semantic.DeepEqual(old.Conditions, next.Conditions) ||
		(next.NumberUnavailable == 0 && next.UpdatedNumberScheduled == next.DesiredNumberScheduled)
}

func withStatus(set *appsv1.DaemonSet, status appsv1.DaemonSetStatus) *appsv1.DaemonSet {
	updated := *set
	updated.Status = status
	return &updated
}

// withRolloutCondition returns stored with the condition that package rollout asks for.
func withRolloutCondition(stored []appsv1.DaemonSetCondition, wanted rollout.Condition) []appsv1.DaemonSetCondition {
	read := func(c appsv1.DaemonSetCondition) rollout.Condition {
		return rollout.Condition{Type: string(c.Type), Reason: c.Reason, Message: c.Message, Since: c.LastTransitionTime}
	}
	return rollout.WithCondition(stored, wanted, read, func(c rollout.Condition) appsv1.DaemonSetCondition {
		return appsv1.DaemonSetCondition{
			Type: appsv1.DaemonSetConditionType(c.Type), Status: corev1.ConditionTrue, Reason: c.Reason, Message: c.Message, LastTransitionTime: c.Since,
		}
	})
}
