package namespace

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
)

func TestRemains(t *testing.T) {
	held := &housekeeping.Object{ObjectMeta: metav1.ObjectMeta{Finalizers: []string{"example.com/hold"}}}
	for name, c := range map[string]struct {
		broken []string
		stayed []*housekeeping.Object
		err    error
		want   []string
	}{
		"nothing":        {},
		"a broken group": {broken: []string{"metrics.k8s.io"}, want: []string{"API groups that do not answer: metrics.k8s.io"}},
		"a failure":      {err: errors.New("timeout"), want: []string{"Requests that failed: secrets: timeout"}},
		"objects": {
			stayed: []*housekeeping.Object{held, {}},
			want:   []string{"Objects that remain: secrets (2)", "Finalizers that remain: example.com/hold (1)"},
		},
	} {
		left := &remains{brokenGroups: c.broken, objects: map[string]int{}, finalizers: map[string]int{}}
		left.add(corev1.Resource("secrets"), c.stayed, c.err)
		if got := left.obstacle(); (got == nil) != (c.want == nil) {
			t.Errorf("%s: the obstacle is %v", name, got)
		}
		conditions := left.conditions(nil, metav1.Unix(1, 0))
		var got []string
		for _, condition := range conditions {
			if condition.Status == corev1.ConditionTrue {
				got = append(got, condition.Message)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if diff := cmp.Diff(conditions, left.conditions(conditions, metav1.Unix(2, 0))); diff != "" {
			t.Errorf("%s: the same findings changed the conditions:\n%s", name, diff)
		}
	}
}

func TestStagesPutPodsFirstAndSpareTheCluster(t *testing.T) {
	const namespaced, clusterScoped = true, false
	resource := func(name string, namespaced bool, verbs ...string) housekeeping.Resource {
		return housekeeping.Resource{GroupVersionResource: corev1.SchemeGroupVersion.WithResource(name), Namespaced: namespaced, Verbs: verbs}
	}
	pods, secrets := resource("pods", namespaced, "list", "delete"), resource("secrets", namespaced, "list", "delete")
	got := stages([]housekeeping.Resource{secrets, resource("nodes", clusterScoped, "list", "delete"), resource("bindings", namespaced, "create"), pods})
	if diff := cmp.Diff([2][]housekeeping.Resource{{pods}, {secrets}}, got); diff != "" {
		t.Error(diff)
	}
}
