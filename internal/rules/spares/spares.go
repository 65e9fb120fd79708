// Package spares has the rule of surge-on-drain: while a ReplicaSet has pods on a draining node, it runs
// spare pods elsewhere, so that a budget which allows no loss lets the drain through.
package spares

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// Report is how the spares of one ReplicaSet stand. A plan has one while pods are leaving or spares are left.
type Report struct {
	// Leaving are the active pods on draining nodes.
	Leaving []*slim.Pod
	// Wanted is how many pods the set wants beyond its size, and Present how many of those it has.
	Wanted, Present int
}

func (r *Report) String() string {
	return fmt.Sprintf("%d leaving, %d of %d spares", len(r.Leaving), r.Present, r.Wanted)
}

// In returns the report in a plan, or nil.
func In(p plan.Plan) *Report {
	report, _ := p.Progress.(*Report)
	return report
}

// IsOn reports whether annotations ask for spares.
func IsOn(annotations map[string]string) bool {
	return strings.EqualFold(strings.TrimSpace(annotations[optin.SurgeOnDrain]), "true")
}

// Limit is the most spares that a Deployment's strategy allows each of its ReplicaSets.
func Limit(strategy appsv1.DeploymentStrategy, replicas *int32) int {
	rolling := strategy.RollingUpdate
	if rolling == nil || strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return 0
	}
	return int(rules.Budget(rolling.MaxSurge, max(1, int64(ptr.Deref(replicas, 1))), rules.RoundUp))
}

// For returns the spares of a set. isDraining is nil while the nodes are not known: the set then
// keeps the spares that it has, or a restart of the manager would take one away in the middle of a drain.
func For(size, limit int, active []*slim.Pod, isDraining func(node string) bool) Report {
	var r Report
	beyondSize := max(0, len(active)-size)
	if isDraining == nil {
		r.Wanted = min(beyondSize, limit, size)
	} else {
		r.Leaving = slices.DeleteFunc(slices.Clone(active), func(pod *slim.Pod) bool { return !pod.Bound || !isDraining(pod.Node) })
		r.Wanted = min(len(r.Leaving), limit, size)
	}
	r.Present = min(r.Wanted, beyondSize)
	return r
}

// AllowsNoLoss reports whether a budget over that many replicas refuses an eviction until there is a spare.
func AllowsNoLoss(budget *policyv1.PodDisruptionBudget, replicas int32) bool {
	if most := budget.Spec.MaxUnavailable; most != nil {
		return rules.Budget(most, int64(replicas), rules.RoundUp) == 0
	}
	return rules.Budget(budget.Spec.MinAvailable, int64(replicas), rules.RoundUp) >= int64(replicas)
}
