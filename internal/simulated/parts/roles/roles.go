// Package roles fills aggregated ClusterRoles, such as admin, edit and view, with the rules of the roles that they select.
package roles

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// New returns the controller.
func New(env reconcile.Env) []*reconcile.Loop {
	roles := informer.Whole[*rbacv1.ClusterRole](env.Caches)
	byAggregation := informer.IndexOf(roles, "aggregated", func(role *rbacv1.ClusterRole) []bool { return []bool{isAggregated(role)} })
	loop := reconcile.NewLoop(env, reconcile.Spec[*rbacv1.ClusterRole, reconcile.NoMemory]{
		Owners: roles, Wants: isAggregated,
		Plan: func(_ reconcile.Pass, role *rbacv1.ClusterRole, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			return decide(role, roles.All()), none
		},
	})
	roles.OnChange(func(informer.Change[*rbacv1.ClusterRole]) {
		for _, role := range byAggregation.Lookup(true) {
			loop.Wake(object.KeyOf(role))
		}
	})
	return []*reconcile.Loop{loop}
}

func isAggregated(role *rbacv1.ClusterRole) bool { return role.AggregationRule != nil }

func decide(role *rbacv1.ClusterRole, all []*rbacv1.ClusterRole) (p plan.Plan) {
	filled, wanted := *role, sets.New[string]()
	filled.Rules = nil
	for _, other := range all {
		if other.Name == role.Name || !selects(role, other) {
			continue
		}
		for _, rule := range other.Rules {
			if !wanted.Has(rule.String()) {
				wanted.Insert(rule.String())
				filled.Rules = append(filled.Rules, rule)
			}
		}
	}
	// The order does not count, or two roles that select each other could reorder each other without end.
	stored := sets.New[string]()
	for _, rule := range role.Rules {
		stored.Insert(rule.String())
	}
	if !stored.Equal(wanted) {
		p.Add(plan.UpdateObject(&filled))
	}
	return p
}

func selects(role, other *rbacv1.ClusterRole) bool {
	return slices.ContainsFunc(role.AggregationRule.ClusterRoleSelectors, func(described metav1.LabelSelector) bool {
		selector, err := metav1.LabelSelectorAsSelector(&described)
		return err == nil && selector.Matches(labels.Set(other.Labels))
	})
}
