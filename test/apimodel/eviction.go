package apimodel

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Selects reports whether a budget covers a pod.
func Selects(budget *policyv1.PodDisruptionBudget, pod *corev1.Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	return err == nil && budget.Namespace == pod.Namespace && selector.Matches(labels.Set(pod.Labels))
}

// GrantEviction decides on an eviction as the real server does, from the stored status alone. The pod's deletion is a
// second step, and up to the caller. charged is true if the eviction was entered in a budget.
func (s *Server) GrantEviction(pod *corev1.Pod) (charged bool, err error) {
	budgets := slices.DeleteFunc(List[*policyv1.PodDisruptionBudget](s, object.PodDisruptionBudget), func(budget *policyv1.PodDisruptionBudget) bool {
		return !Selects(budget, pod)
	})
	switch {
	case pod.Status.Phase == corev1.PodPending || Terminal(pod) || pod.DeletionTimestamp != nil || len(budgets) == 0:
		return false, nil
	case len(budgets) > 1:
		return false, apierrors.NewInternalError(errors.New("the pod has more than one budget"))
	}
	budget := Clone(budgets[0])
	status, alwaysAllow := &budget.Status, ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow
	budgetIsMet := status.CurrentHealthy >= status.DesiredHealthy && status.DesiredHealthy > 0
	switch {
	case !Ready(pod) && (alwaysAllow || budgetIsMet):
		return false, nil
	case status.ObservedGeneration < budget.Generation || status.DisruptionsAllowed == 0:
		return false, apierrors.NewTooManyRequests("the budget allows no disruption", 0)
	}
	if status.DisruptedPods == nil {
		status.DisruptedPods = map[string]metav1.Time{}
	}
	status.DisruptedPods[pod.Name] = s.Now()
	if status.DisruptionsAllowed--; status.DisruptionsAllowed == 0 {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.InsufficientPodsReason,
			ObservedGeneration: status.ObservedGeneration, LastTransitionTime: s.Now(),
		})
	}
	s.Update(budget)
	return true, nil
}
