package slim_test

import (
	"maps"
	"math/big"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

func FuzzPodAnnotations(f *testing.F) {
	for _, seed := range []string{"", "0", "7", "-7", "+7", "007", "2147483647", "2147483648", "-2147483649", "1e3", " 1", "0x1", "☃"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pod := slim.NewPod(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{
			corev1.PodDeletionCost: text, batchv1.JobCompletionIndexAnnotation: text,
			batchv1.JobIndexFailureCountAnnotation: text, batchv1.JobIndexIgnoredFailureCountAnnotation: text,
		}}})
		cost, index := int32(0), slim.Index{Completion: -1}
		if n, ok := new(big.Int).SetString(text, 10); ok && n.IsInt64() && n.Int64() == int64(int32(n.Int64())) {
			if cost = int32(n.Int64()); cost >= 0 {
				index = slim.Index{Completion: cost, Failures: cost, IgnoredFailures: cost}
			}
		}
		if pod.DeletionCost != cost || *pod.Index != index {
			t.Errorf("%q gives the cost %d and %+v, want %d and %+v", text, pod.DeletionCost, *pod.Index, cost, index)
		}
	})
}

func FuzzLabels(f *testing.F) {
	f.Add("app", "web", "tier", "")
	f.Add("a", "b", "b", "a")
	f.Add("", "", "a=b,c", "☃")
	f.Fuzz(func(t *testing.T, key1, value1, key2, value2 string) {
		// The server admits no label with this byte.
		valid := strings.NewReplacer("\x00", "").Replace
		set := map[string]string{valid(key1): valid(value1), valid(key2): valid(value2)}
		labels := slim.NewLabels(set)
		if got := maps.Collect(labels.All()); !maps.Equal(got, set) || labels != slim.NewLabels(got) {
			t.Errorf("%q comes back as %q, or as another copy", set, got)
		}
		for _, key := range []string{key1, value1, key2, value2} {
			if want, present := set[key]; labels.Get(key) != want || labels.Has(key) != present {
				t.Errorf("%q in %q is %q", key, set, labels.Get(key))
			}
		}
	})
}
