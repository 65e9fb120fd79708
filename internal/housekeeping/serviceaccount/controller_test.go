package serviceaccount

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
)

func TestNeedsAccount(t *testing.T) {
	live, deleted := &housekeeping.Object{}, &housekeeping.Object{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: &metav1.Time{}}}
	for name, c := range map[string]struct {
		namespace, account *housekeeping.Object
		want               bool
	}{
		"has none":                {live, nil, true},
		"has one":                 {live, live, false},
		"the name is still taken": {live, deleted, false},
		"is terminating":          {deleted, nil, false},
		"is gone":                 {nil, nil, false},
	} {
		if got := needsAccount(c.namespace, c.account); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}
