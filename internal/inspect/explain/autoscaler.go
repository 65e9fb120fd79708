package explain

import (
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
)

// ofAutoscaler shows what follows from the scale and the metrics.
func ofAutoscaler(a snapshot.Autoscaler, shell words.Shell) *Explanation {
	autoscaler := a.Object.(*autoscalingv2.HorizontalPodAutoscaler)
	spec, status := autoscaler.Spec, autoscaler.Status
	e := Explanation{Namespace: shell.Namespace, Branch: branchOf(a.Facts, nil), Calculation: a.Plan.Findings}
	e.Summary = fmt.Sprintf("scales %s/%s from %d to %d; its status has %d replicas, and %d desired",
		spec.ScaleTargetRef.Kind, spec.ScaleTargetRef.Name, ptr.Deref(spec.MinReplicas, 1), spec.MaxReplicas, status.CurrentReplicas, status.DesiredReplicas)
	if status.LastScaleTime != nil {
		e.Summary += "; last scaled " + words.Age(status.LastScaleTime.Time, a.Now) + " ago"
	}
	if a.FlagsNote != "" {
		e.Calculation = append([]string{a.FlagsNote}, e.Calculation...)
	}
	// Drop the wait for the next sync: it counts from this plan, and says nothing of when the running controller syncs.
	a.Plan.WaitingFor = slices.DeleteFunc(slices.Clone(a.Plan.WaitingFor), func(wait plan.Wait) bool { return !wait.Until.IsZero() })
	return together(fromPlan(withoutNotice(a.Owner, "FailedComputeMetricsReplicas")), limitsInStatus(autoscaler)).complete(e)
}

// limitsInStatus tells what the running controller has found, with its flags and its memory of earlier syncs.
func limitsInStatus(autoscaler *autoscalingv2.HorizontalPodAutoscaler) (f findings) {
	for _, c := range autoscaler.Status.Conditions {
		limits := c.Type == autoscalingv2.ScalingLimited && c.Status == corev1.ConditionTrue
		stabilizes := c.Reason == "ScaleDownStabilized" || c.Reason == "ScaleUpStabilized"
		stops := (c.Type == autoscalingv2.AbleToScale || c.Type == autoscalingv2.ScalingActive) && c.Status == corev1.ConditionFalse
		if limits || stabilizes || stops {
			f.causes = append(f.causes, Cause{Object: words.NameOf(autoscaler), Reason: c.Reason, Message: "its status says: " + c.Message, rank: intended})
		}
	}
	return f
}
