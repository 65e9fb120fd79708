package hpa

import (
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// marksZeroSince is the minor version from which a condition tells an autoscaler's zero from a user's.
const marksZeroSince = 36

// paused reports whether a user has stopped the autoscaler, by setting its target to zero.
func paused(autoscaler *autoscalingv2.HorizontalPodAutoscaler, replicas int32, serverMinor int) bool {
	if serverMinor >= marksZeroSince {
		return replicas == 0 && !scaledToZero(&autoscaler.Status)
	}
	return replicas == 0 && minReplicas(&autoscaler.Spec) > 0
}

func scaledToZero(status *autoscalingv2.HorizontalPodAutoscalerStatus) bool {
	return slices.ContainsFunc(status.Conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool {
		return c.Type == autoscalingv2.ScaledToZero && c.Status == corev1.ConditionTrue
	})
}

func zeroCondition(atZero bool) condition {
	if atZero {
		return condition{autoscalingv2.ScaledToZero, true, "ScaledToZero", "the autoscaler wants no replicas"}
	}
	return condition{autoscalingv2.ScaledToZero, false, "NotScaledToZero", "the autoscaler wants at least one replica"}
}

// announceZero stores the condition before the scale is written. A crash between the two must not look like a pause.
func (p *planner) announceZero() {
	status := p.autoscaler.Status.DeepCopy()
	p.setCondition(status, zeroCondition(true))
	p.setStatus(status)
	p.plan.Await(plan.Wait{What: "the condition ScaledToZero to be stored, before the target goes to zero"})
}

// markZero maintains the condition ScaledToZero on servers of every version, so that an upgrade pauses no autoscaler.
func (p *planner) markZero(status *autoscalingv2.HorizontalPodAutoscalerStatus, out *outcome) {
	inUse := minReplicas(p.spec) == 0 || scaledToZero(status)
	// After a failure we do not know where the target is meant to be.
	if inUse && out.problem == nil && !paused(p.autoscaler, out.current, p.serverMinor) {
		p.setCondition(status, zeroCondition(out.desired == 0))
	}
}
