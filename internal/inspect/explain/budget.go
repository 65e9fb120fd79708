package explain

import (
	"fmt"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
)

// ofBudget says which pods use up a PodDisruptionBudget.
func ofBudget(b snapshot.Budget, shell words.Shell) *Explanation {
	budget, e := b.Object.(*policyv1.PodDisruptionBudget), Explanation{Namespace: shell.Namespace}
	status := budget.Status
	if due := b.Plan.Status; due != nil {
		status = due.Body.(*policyv1.PodDisruptionBudget).Status
	}
	if stored := preview.BudgetCounts(budget.Status); stored != preview.BudgetCounts(status) {
		e.StatusBehind = "evictions go by the stored one, which has " + stored
	}
	var pods []podstate.Pod
	for _, pod := range b.Pods {
		pods = append(pods, underBudget(pod, status))
	}
	e.Branch = branchOf(b.Facts, pods)
	e.Summary = budgetSpec(budget.Spec) + "; " + preview.BudgetCounts(status)
	f := together(gaps(b.Gaps), fromPlan(withoutNotice(b.Owner, "CalculateExpectedPodCountFailed")), ofPods(pods, false, shell),
		budgetCause(b, status, len(pods)))
	guarded := ofGuarded(b.Guarded, shell)
	guarded.causes = slices.DeleteFunc(guarded.causes, func(cause Cause) bool { // A spare is one of the budget's own pods too.
		return slices.ContainsFunc(f.causes, func(own Cause) bool { return own.Object == cause.Object && own.Message == cause.Message })
	})
	f = together(f, guarded)
	f.planned = false // A budget's only write is its status, which the summary shows.
	return f.complete(e)
}

// underBudget rewords a pod's state as healthy or unhealthy, which is how a budget sees it.
func underBudget(pod podstate.Pod, status policyv1.PodDisruptionBudgetStatus) podstate.Pod {
	switch _, evicted := status.DisruptedPods[pod.Name]; {
	case evicted && !pod.Deleting:
		pod.State = "unhealthy, evicted but not yet deleted"
	case pod.IsReady():
		pod.State = "healthy"
		return pod
	default:
		pod.State = "unhealthy, " + pod.State
	}
	pod.Fine = false
	return pod
}

func budgetCause(b snapshot.Budget, status policyv1.PodDisruptionBudgetStatus, pods int) findings {
	budget := b.Object.(*policyv1.PodDisruptionBudget)
	sparesOpenIt := len(b.Guarded) > 0 && !needsMoreThanReplicas(budget, b.Guarded) &&
		!slices.ContainsFunc(b.Guarded, func(g snapshot.Guarded) bool { return !getsSpares(g) })
	cause := Cause{Object: words.NameOf(budget), rank: underlying}
	switch condition, expected := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition), words.Counted(status.ExpectedPods, "pod"); {
	case condition != nil && condition.Reason == policyv1.SyncFailedReason:
		cause.Reason, cause.Message = condition.Reason, condition.Message
	case pods == 0:
		cause.Reason, cause.Message = "NoPods", "no pod in this namespace matches the selector "+metav1.FormatLabelSelector(budget.Spec.Selector)
	case status.ExpectedPods > 0 && status.DesiredHealthy >= status.ExpectedPods && status.DisruptionsAllowed == 0 && !sparesOpenIt:
		cause.Reason, cause.Message = "NoRoom", fmt.Sprintf("it needs %d healthy of %s, so it blocks a drain even when all are well", status.DesiredHealthy, expected)
	case int(status.ExpectedPods) > pods:
		cause.Reason, cause.Message = "MissingPods", fmt.Sprintf("the owners want %s, and only %d exist", expected, pods)
	default:
		return findings{}
	}
	return found(cause)
}

func budgetSpec(spec policyv1.PodDisruptionBudgetSpec) string {
	switch {
	case spec.MaxUnavailable != nil:
		return "maxUnavailable " + spec.MaxUnavailable.String()
	case spec.MinAvailable != nil:
		return "minAvailable " + spec.MinAvailable.String()
	default:
		return "neither minAvailable nor maxUnavailable"
	}
}
