package inspect

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// explainBudget says which pods use up a PodDisruptionBudget.
func (e *explainer) explainBudget(ctx context.Context) error {
	named, err := e.loadNamed(ctx, object.PodDisruptionBudget, e.query.Name)
	if err != nil {
		return err
	}
	budget := named.(*policyv1.PodDisruptionBudget)
	if err := e.loadIfAllowed(ctx, object.Deployment, object.StatefulSet, object.ReplicationController, object.ReplicaSet); err != nil {
		return err
	}
	pods, err := e.loadPodsOfBudget(ctx, budget)
	if err != nil {
		return err
	}
	if err := e.loadWarnings(ctx); err != nil {
		return err
	}
	status := budget.Status
	if p := e.addPlan(budget); p.Status != nil {
		status = p.Status.Body.(*policyv1.PodDisruptionBudget).Status
		if stored, due := budgetCounts(budget.Status), budgetCounts(status); stored != due {
			e.result.StatusBehind = "evictions go by the stored one, which has " + stored
		}
	}
	e.result.planned = false // The status is the only write, and is told above.
	for i := range pods {
		pods[i] = underBudget(pods[i], status)
	}
	e.result.Branch = e.branch(budget, pods)
	e.result.Summary = budgetSpec(budget.Spec) + "; " + budgetCounts(status)
	e.addBudgetCauses(budget, status, pods)
	return nil
}

func (e *explainer) loadPodsOfBudget(ctx context.Context, budget *policyv1.PodDisruptionBudget) (pods []podFacts, err error) {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	if err != nil {
		selector = labels.Nothing() // The plan names the error.
	}
	err = e.load(ctx, func(pod object.API) {
		if selector.Matches(labels.Set(pod.GetLabels())) {
			pods = append(pods, factsOf(pod.(*corev1.Pod), e.now))
		}
	}, object.Pod)
	return pods, err
}

// underBudget words a pod's state by what it means to the budget.
func underBudget(pod podFacts, status policyv1.PodDisruptionBudgetStatus) podFacts {
	switch _, evicted := status.DisruptedPods[pod.Name]; {
	case evicted && !pod.deleting:
		pod.state = "unhealthy, evicted but not yet deleted"
	case pod.state == ready:
		pod.state = "healthy"
		return pod
	default:
		pod.state = "unhealthy, " + pod.state
	}
	pod.fine = false
	return pod
}

func (e *explainer) addBudgetCauses(budget *policyv1.PodDisruptionBudget, status policyv1.PodDisruptionBudgetStatus, pods []podFacts) {
	add := func(reason, format string, args ...any) {
		e.addCause(Cause{Object: nameOf(budget), Reason: reason, Message: fmt.Sprintf(format, args...), rank: underlying})
	}
	failure := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition)
	switch {
	case failure != nil && failure.Reason == policyv1.SyncFailedReason:
		// The planner's warning says the same.
		e.result.Causes = slices.DeleteFunc(e.result.Causes, func(cause Cause) bool { return cause.Reason == "CalculateExpectedPodCountFailed" })
		add(failure.Reason, "%s", failure.Message)
	case len(pods) == 0:
		add("NoPods", "no pod in this namespace matches the selector %s", metav1.FormatLabelSelector(budget.Spec.Selector))
	case status.ExpectedPods > 0 && status.DesiredHealthy >= status.ExpectedPods && status.DisruptionsAllowed == 0:
		add("NoRoom", "it needs %d healthy of %s, so it blocks a drain even when all are well", status.DesiredHealthy, counted(int(status.ExpectedPods), "pod"))
	case int(status.ExpectedPods) > len(pods):
		add("MissingPods", "the owners want %s, and only %d exist", counted(int(status.ExpectedPods), "pod"), len(pods))
	}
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

func budgetCounts(status policyv1.PodDisruptionBudgetStatus) string {
	return fmt.Sprintf("%d expected, %d needed, %d healthy, %s allowed",
		status.ExpectedPods, status.DesiredHealthy, status.CurrentHealthy, counted(int(status.DisruptionsAllowed), "eviction"))
}

// budgetChanges returns the status write of a plan if it changes a budget's counts. That status is all that the controller makes.
func (s *snapshot) budgetChanges(p plan.Plan, namespace, owner string) []Change {
	if p.Status == nil || p.Status.Kind != object.PodDisruptionBudget {
		return nil
	}
	stored, _ := informer.Whole[*policyv1.PodDisruptionBudget](s.caches).Lookup(namespace, p.Status.Name)
	before, after := budgetCounts(stored.Status), budgetCounts(p.Status.Body.(*policyv1.PodDisruptionBudget).Status)
	if before == after {
		return nil
	}
	return []Change{{Namespace: namespace, Owner: owner, Verb: string(p.Status.Verb), Kind: string(p.Status.Kind), Name: stored.Name, Detail: "to " + after, Why: "it has " + before}}
}
