package serviceaccount

import (
	"slices"
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestDecide(t *testing.T) {
	live, deleting := &slim.Stub{}, &slim.Stub{Deleting: true}
	for name, c := range map[string]struct {
		namespace, account *slim.Stub
		want               []string
	}{
		"has none":                {live, nil, []string{"create ServiceAccount default"}},
		"has one":                 {live, live, nil},
		"the name is still taken": {live, deleting, nil},
		"is terminating":          {deleting, nil, nil},
	} {
		if got := plantest.Writes(decide(c.namespace, c.account)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
