package disruption

import (
	"strings"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// longestMessage keeps a long error from making the server refuse the very write that stops evictions.
const longestMessage = 1024

// statusOf returns the status for these counts. It leaves disruptedPods as they are.
func statusOf(budget *policyv1.PodDisruptionBudget, wanted demand, healthy int32, now time.Time) policyv1.PodDisruptionBudgetStatus {
	status := *budget.Status.DeepCopy()
	status.ObservedGeneration = budget.Generation
	status.ExpectedPods, status.DesiredHealthy, status.CurrentHealthy = wanted.expected, wanted.desired, healthy
	status.DisruptionsAllowed = 0
	if wanted.expected > 0 {
		status.DisruptionsAllowed = max(healthy-wanted.desired, 0)
	}
	setAllowedCondition(&status, now)
	return status
}

// provisionalStatus applies until every owner's scale has been read once. It lowers the counts that the pods no longer
// justify, which cannot wait, and raises none. So a takeover leaves a correct status alone.
func provisionalStatus(stored *policyv1.PodDisruptionBudgetStatus, wanted demand, healthy int32, now time.Time) policyv1.PodDisruptionBudgetStatus {
	status := *stored.DeepCopy()
	status.CurrentHealthy = min(stored.CurrentHealthy, healthy)
	status.DisruptionsAllowed = min(stored.DisruptionsAllowed, max(healthy-max(stored.DesiredHealthy, wanted.desired), 0))
	if status.DisruptionsAllowed != stored.DisruptionsAllowed {
		setAllowedCondition(&status, now)
	}
	return status
}

// failSafeStatus stops evictions, and leaves the counts and observedGeneration as they are.
func failSafeStatus(stored *policyv1.PodDisruptionBudgetStatus, cause error, now time.Time) policyv1.PodDisruptionBudgetStatus {
	status, message := *stored.DeepCopy(), cause.Error()
	status.DisruptionsAllowed = 0
	setCondition(&status, metav1.ConditionFalse, policyv1.SyncFailedReason, strings.ToValidUTF8(message[:min(len(message), longestMessage)], ""), now)
	return status
}

func setAllowedCondition(status *policyv1.PodDisruptionBudgetStatus, now time.Time) {
	if status.DisruptionsAllowed > 0 {
		setCondition(status, metav1.ConditionTrue, policyv1.SufficientPodsReason, "", now)
	} else {
		setCondition(status, metav1.ConditionFalse, policyv1.InsufficientPodsReason, "", now)
	}
}

func setCondition(status *policyv1.PodDisruptionBudgetStatus, value metav1.ConditionStatus, reason, message string, now time.Time) {
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: policyv1.DisruptionAllowedCondition, Status: value, Reason: reason, Message: message,
		ObservedGeneration: status.ObservedGeneration, LastTransitionTime: metav1.NewTime(now),
	})
}

// tightens reports whether the stored status grants an eviction that next would refuse. currentHealthy and desiredHealthy
// matter too, as they alone decide whether the server evicts an unready pod.
func tightens(stored, next *policyv1.PodDisruptionBudgetStatus) bool {
	return next.DisruptionsAllowed < stored.DisruptionsAllowed || next.CurrentHealthy < stored.CurrentHealthy || next.DesiredHealthy > stored.DesiredHealthy
}

// setStatus plans a write if status is new. The write is urgent unless the only news is that more pods are healthy, the
// condition stays as it is, and further pods are expected to follow.
func setStatus(p *plan.Plan, budget *policyv1.PodDisruptionBudget, status policyv1.PodDisruptionBudgetStatus, events []plan.Event) {
	stored := &budget.Status
	if equality.Semantic.DeepEqual(*stored, status) {
		return
	}
	withOldCounts := status
	withOldCounts.CurrentHealthy, withOldCounts.DisruptionsAllowed = stored.CurrentHealthy, stored.DisruptionsAllowed
	moreToCome := status.CurrentHealthy < status.ExpectedPods && status.CurrentHealthy != status.DesiredHealthy
	changed := *budget
	changed.Status = status
	urgent := tightens(stored, &status) || !moreToCome || !equality.Semantic.DeepEqual(*stored, withOldCounts)
	p.SetStatus(&changed, plan.UrgentIf(urgent), events...)
}
