package roles

import (
	"slices"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// role has a label for each role that selects it, and a rule for each verb.
func role(name, selectedBy string, verbs ...string) *rbacv1.ClusterRole {
	r := &rbacv1.ClusterRole{
		ObjectMeta:      metav1.ObjectMeta{Name: name, Labels: map[string]string{selectedBy: ""}},
		AggregationRule: &rbacv1.AggregationRule{ClusterRoleSelectors: []metav1.LabelSelector{{MatchLabels: map[string]string{name: ""}}}},
	}
	for _, verb := range verbs {
		r.Rules = append(r.Rules, rbacv1.PolicyRule{Verbs: []string{verb}})
	}
	return r
}

func TestDecide(t *testing.T) {
	others := []*rbacv1.ClusterRole{role("a", "view", "get", "list"), role("b", "view", "list", "watch"), role("c", "edit", "delete")}
	for name, c := range map[string]struct {
		view *rbacv1.ClusterRole
		want []string
	}{
		"is empty":                   {role("view", ""), []string{"get", "list", "watch"}},
		"has them in another order":  {role("view", "", "watch", "get", "list"), nil},
		"has one too many":           {role("view", "", "get", "list", "watch", "delete"), []string{"get", "list", "watch"}},
		"selects itself, to no gain": {role("view", "view", "delete"), []string{"get", "list", "watch"}},
	} {
		var got []string
		for _, write := range decide(c.view, append(others, c.view)).Writes {
			for _, rule := range write.Body.(*rbacv1.ClusterRole).Rules {
				got = append(got, rule.Verbs...)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: it writes %q, want %q", name, got, c.want)
		}
	}
}
