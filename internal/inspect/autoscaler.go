package inspect

import (
	"context"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// explainAutoscaler reads the scale and the metrics as a sync would, and shows what follows from them.
func (e *explainer) explainAutoscaler(ctx context.Context) error {
	found, err := e.loadNamed(ctx, object.HorizontalPodAutoscaler, e.query.Name)
	if err != nil {
		return err
	}
	if err := e.load(ctx, nil, object.Deployment, object.StatefulSet, object.Pod); err != nil {
		return err
	}
	autoscaler := found.(*autoscalingv2.HorizontalPodAutoscaler)
	spec, status := autoscaler.Spec, autoscaler.Status
	e.result.Branch = branchOf(autoscaler)
	e.result.Summary = fmt.Sprintf("scales %s/%s from %d to %d; its status has %d replicas, and %d desired",
		spec.ScaleTargetRef.Kind, spec.ScaleTargetRef.Name, ptr.Deref(spec.MinReplicas, 1), spec.MaxReplicas, status.CurrentReplicas, status.DesiredReplicas)
	if status.LastScaleTime != nil {
		e.result.Summary += "; last scaled " + age(status.LastScaleTime.Time, e.now) + " ago"
	}
	e.result.Calculation = slices.Concat(e.inheritAutoscalerFlags(ctx), e.addPlan(autoscaler).Findings)
	// The planner's wait for its next sync is by our clock, and not by the running controller's.
	e.result.WaitingFor = slices.DeleteFunc(e.result.WaitingFor, func(wait Wait) bool { return !wait.Until.IsZero() })
	e.result.Causes = slices.DeleteFunc(e.result.Causes, func(cause Cause) bool { return cause.Reason == "FailedComputeMetricsReplicas" })
	// These tell what the running controller has found, with its flags and its memory of earlier syncs.
	for _, c := range status.Conditions {
		limits := c.Type == autoscalingv2.ScalingLimited && c.Status == corev1.ConditionTrue || c.Reason == "ScaleDownStabilized" || c.Reason == "ScaleUpStabilized"
		stops := (c.Type == autoscalingv2.AbleToScale || c.Type == autoscalingv2.ScalingActive) && c.Status == corev1.ConditionFalse
		if limits || stops {
			e.addCause(Cause{Object: nameOf(autoscaler), Reason: c.Reason, Message: "its status says: " + c.Message, rank: intended})
		}
	}
	return nil
}

// inheritAutoscalerFlags returns what to say of the flags that the calculation goes by. Stock's are a better guess than the defaults.
func (e *explainer) inheritAutoscalerFlags(ctx context.Context) []string {
	at := slices.IndexFunc(e.controllers, func(c controller) bool { return c.Owns == object.HorizontalPodAutoscaler })
	switch note, err := e.inheritFlags(ctx, e.controllers[at].Definition, nil); {
	case err != nil:
		return []string{"The default flags are assumed: " + err.Error()}
	case note != "":
		return []string{note}
	default:
		return nil
	}
}
