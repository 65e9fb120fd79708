package disruption

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// observed is all that the planner knows.
type observed struct {
	budget *policyv1.PodDisruptionBudget
	// pods are those that the budget selects, sorted by name. There are none if badSelector is set.
	pods        []*slim.Pod
	badSelector error
	// newestWatched is the latest creation time among the selected pods that the watch has shown. It is set only during evictions.
	newestWatched slim.Time
	// cached finds an owner by its kind, name and UID.
	cached func(object.Owner) (workload, bool)
	// budgetsOf names the first few budgets that select a pod.
	budgetsOf func(*slim.Pod) []string

	feedback plan.Feedback
	now      time.Time
}

// memory is what the planner keeps from one pass to the next. A new leader needs none of it, as its stores are up to date.
type memory struct {
	evictions evictions
	scales    scales
}

// decide plans the status of a budget. The write holds only for the version of the budget that it was computed from, so an
// eviction that is granted meanwhile makes it fail, and is never handed out again.
func decide(o observed, last memory) (p plan.Plan, next memory) {
	next.evictions = followEvictions(o, last.evictions)
	var wanted demand
	wanted, next.scales = demandOf(&p, o, last.scales)
	healthy := countHealthy(&p, o, next.evictions)

	stored := &o.budget.Status
	var status policyv1.PodDisruptionBudgetStatus
	var events []plan.Event
	switch {
	case wanted.err != nil:
		status = failSafeStatus(stored, wanted.err, o.now)
	case wanted.incomplete:
		status = provisionalStatus(stored, wanted, healthy, o.now)
	default:
		status = statusOf(o.budget, wanted, healthy, o.now)
		status.DisruptedPods, events = next.evictions.entries(o), next.evictions.warnings(o)
	}
	setStatus(&p, o.budget, status, events)
	// A status that allows fewer evictions goes out alone, as the engine would hold it until the reads are done.
	if reads := next.evictions.reads(&p, o); !tightens(stored, &status) {
		p.Add(reads...)
	}
	warnOfSharedPods(&p, o)
	return p, next
}

// demand is how many pods a budget expects, and how many of them it wants healthy.
type demand struct {
	expected, desired int32
	// incomplete is true while some owner's scale is yet to be read, so that the counts may be too low.
	incomplete bool
	err        error
}

func demandOf(p *plan.Plan, o observed, last scales) (demand, scales) {
	if o.badSelector != nil {
		p.Notice(plan.Warning("NoPods", "The selector cannot be used: %v", o.badSelector))
		return demand{err: fmt.Errorf("spec.selector: %w", o.badSelector)}, nil
	}
	if len(o.pods) == 0 {
		p.Notice(plan.Normal("NoPods", "No matching pods found"))
	}
	switch spec := o.budget.Spec; {
	case spec.MaxUnavailable == nil && spec.MinAvailable == nil:
		return demand{}, nil
	case spec.MaxUnavailable == nil && spec.MinAvailable.Type == intstr.Int:
		return demand{expected: int32(len(o.pods)), desired: spec.MinAvailable.IntVal}, nil
	}
	total, next := sumOwners(p, o, last)
	wanted := demand{expected: int32(min(total.replicas, math.MaxInt32)), incomplete: total.incomplete}
	wanted.desired, wanted.err = desiredOf(o.budget.Spec, wanted.expected)
	if wanted.err = cmp.Or(wanted.err, total.err); wanted.err != nil {
		p.Notice(plan.Warning("CalculateExpectedPodCountFailed", "Failed to calculate the number of expected pods: %v", wanted.err))
	}
	if total.unmanaged {
		p.Notice(plan.Warning("UnmanagedPods", "Some of the pods have no controller. They count as healthy but not as expected, "+
			"so the budget may allow too much. Set minAvailable to a number for such pods"))
	}
	return wanted, next
}

// desiredOf rounds a percentage up in both fields, so a maxUnavailable above 0% always allows something.
func desiredOf(spec policyv1.PodDisruptionBudgetSpec, expected int32) (int32, error) {
	field, value := "minAvailable", spec.MinAvailable
	if spec.MaxUnavailable != nil {
		field, value = "maxUnavailable", spec.MaxUnavailable
	}
	pods, err := intstr.GetScaledValueFromIntOrPercent(value, int(expected), true)
	if err != nil {
		return 0, fmt.Errorf("spec.%s: %w", field, err)
	}
	if spec.MaxUnavailable != nil {
		pods = int(expected) - pods
	}
	return int32(min(max(pods, 0), math.MaxInt32)), nil
}

// countHealthy counts the healthy pods, and tells p which of the others use up the budget.
func countHealthy(p *plan.Plan, o observed, evicted evictions) (healthy int32) {
	var terminating, leaving, unready []*slim.Pod
	for _, pod := range o.pods {
		switch {
		case pod.Deleting():
			terminating = append(terminating, pod)
		case evicted.underWay(pod.Name):
			leaving = append(leaving, pod)
		case pod.Ready:
			healthy++
		case !pod.Terminal():
			unready = append(unready, pod)
		}
	}
	await := func(what string, pods []*slim.Pod) {
		if len(pods) > 0 {
			p.Await(plan.Wait{What: what, Pods: plan.FirstNames(pods)})
		}
	}
	await("evicted pods to be deleted", leaving)
	await("terminating pods to be replaced", terminating)
	await("pods to become ready", unready)
	return healthy
}

// warnOfSharedPods names the first pods that another budget selects too. The API server refuses to evict those.
func warnOfSharedPods(p *plan.Plan, o observed) {
	budgetsOf, warned := map[slim.Labels][]string{}, 0
	for _, pod := range o.pods {
		if _, known := budgetsOf[pod.Labels]; !known {
			budgetsOf[pod.Labels] = o.budgetsOf(pod)
		}
		if names := budgetsOf[pod.Labels]; len(names) > 1 {
			p.Notice(about(pod, plan.Warning("MultiplePodDisruptionBudgets",
				"Pod %s cannot be evicted, as more than one PodDisruptionBudget selects it: %s", pod.Name, strings.Join(names, ", "))))
			warned++
		}
		if warned == plan.MaxNames {
			return
		}
	}
}
