package hpa

import (
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// condition is a condition of the autoscaler, without its time. A message has no figure that changes with the load.
type condition struct {
	conditionType   autoscalingv2.HorizontalPodAutoscalerConditionType
	isTrue          bool
	reason, message string
}

func (out *outcome) addCondition(conditionType autoscalingv2.HorizontalPodAutoscalerConditionType, isTrue bool, reason, message string) {
	out.conditions = append(out.conditions, condition{conditionType, isTrue, reason, message})
}

// statusAfter returns the status that reports a sync. Fields that the sync did not reach keep their old content.
func (p *planner) statusAfter(out *outcome) *autoscalingv2.HorizontalPodAutoscalerStatus {
	status := p.autoscaler.Status.DeepCopy()
	if p.unstored != nil {
		status.LastScaleTime = p.unstored.LastScaleTime // An edit has come between the last sync and its status.
	}
	conditions := slices.Clone(out.conditions)
	if out.rescaled {
		status.LastScaleTime = new(p.timestamp())
		conditions = append(conditions, condition{autoscalingv2.AbleToScale, true, "SucceededRescale", "the target's scale was updated"})
	}
	if out.problem != nil {
		conditions = append(conditions, out.problem.condition)
	} else {
		status.DesiredReplicas = out.desired
	}
	// Only the last condition of each type is set. Otherwise one that stays False would get a new transition time with each sync.
	last := map[autoscalingv2.HorizontalPodAutoscalerConditionType]condition{}
	for _, c := range conditions {
		last[c.conditionType] = c
	}
	for _, c := range conditions {
		p.setCondition(status, last[c.conditionType])
	}
	p.markZero(status, out)
	if out.scale != nil {
		status.CurrentReplicas, status.CurrentMetrics = out.current, nil
		for _, proposal := range out.proposals {
			status.CurrentMetrics = append(status.CurrentMetrics, proposal.status)
		}
	}
	// Autoscalers have a generation only on newer servers. An edit that came during the sync has not been observed.
	if p.autoscaler.Generation > 0 && equality.Semantic.DeepEqual(p.spec, &p.autoscaler.Spec) {
		status.ObservedGeneration = new(p.autoscaler.Generation)
	}
	return status
}

func (p *planner) setCondition(status *autoscalingv2.HorizontalPodAutoscalerStatus, c condition) {
	next := autoscalingv2.HorizontalPodAutoscalerCondition{
		Type: c.conditionType, Status: corev1.ConditionFalse, Reason: c.reason, Message: c.message, LastTransitionTime: p.timestamp(),
	}
	if c.isTrue {
		next.Status = corev1.ConditionTrue
	}
	if p.autoscaler.Generation > 0 {
		next.ObservedGeneration = new(p.autoscaler.Generation)
	}
	at := slices.IndexFunc(status.Conditions, func(old autoscalingv2.HorizontalPodAutoscalerCondition) bool { return old.Type == next.Type })
	if at < 0 {
		status.Conditions = append(status.Conditions, next)
		return
	}
	if old := status.Conditions[at]; old.Status == next.Status {
		next.LastTransitionTime = old.LastTransitionTime
	}
	status.Conditions[at] = next
}

// timestamp is now as the server would store it.
func (p *planner) timestamp() metav1.Time { return metav1.NewTime(p.now.Truncate(time.Second)) }

// storeStatus plans the last sync's status until the server has it.
func (p *planner) storeStatus() {
	if p.unstored == nil || equality.Semantic.DeepEqual(p.unstored, &p.autoscaler.Status) {
		p.unstored = nil
		return
	}
	p.setStatus(p.unstored)
}

func (p *planner) setStatus(status *autoscalingv2.HorizontalPodAutoscalerStatus) {
	updated := *p.autoscaler
	updated.Status = *status
	p.plan.SetStatus(&updated, plan.Urgent)
	*p.plan.Status = p.plan.Status.OrWarn("FailedUpdateStatus", "")
}
