package disruption

import (
	"fmt"
	"runtime"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// bytesPerPodEvent returns what a pod event and the passes that it causes allocate on average, in one namespace with that many budgets.
func bytesPerPodEvent(t *testing.T, budgets int) uint64 {
	caches := &informer.Caches{}
	loop := New(reconcile.Env{Caches: caches})[0]
	pod := func(i int, options ...func(*corev1.Pod)) *corev1.Pod {
		obj := &corev1.Pod{ObjectMeta: pt.Meta(fmt.Sprint("pod-", i))}
		obj.Labels["part"] = fmt.Sprint(i % budgets)
		return pt.With(obj, options...)
	}
	sinks, listed := map[object.Kind]*informer.Sink{}, map[object.Kind][]object.Object{}
	for _, sink := range caches.Sinks() {
		sinks[sink.Kind()] = sink
	}
	for i := range budgets {
		b := budget(minAvailable("1"), func(b *policyv1.PodDisruptionBudget) {
			b.ObjectMeta = pt.Meta(fmt.Sprint("budget-", i))
			b.Spec.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: "part", Operator: metav1.LabelSelectorOpIn, Values: []string{fmt.Sprint(i), fmt.Sprint("spare-", i)}}}
		})
		for _, obj := range []object.API{b, pod(i), pod(i + budgets)} {
			listed[object.KindOf(obj)] = append(listed[object.KindOf(obj)], sinks[object.KindOf(obj)].Shrink(obj))
		}
	}
	for kind, sink := range sinks {
		sink.Replace(listed[kind], "1")
	}
	var woken []object.Key
	loop.Attach(func(key object.Key) { woken = append(woken, key) })

	event := func(changed *corev1.Pod, want string) {
		woken = nil
		sinks[object.Pod].Put(changed)
		if len(woken) == 0 || len(woken) > 2 {
			t.Fatalf("%d wake-ups, for a pod with one budget", len(woken))
		}
		for _, key := range woken {
			if p, _ := loop.Preview(key, pt.Now(), 34, nil); describe(p) != want {
				t.Fatalf("%s: got %s, want %s", key, describe(p), want)
			}
		}
	}

	// The race detector drops pooled buffers at random, such as those that validate a selector, so only a mean is steady.
	const events = 500
	ready, unready := pod(budgets-1, pt.ReadyFor(0)), pod(budgets-1)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range events / 2 {
		event(ready, "1/1/2 allows 0")
		event(unready, "0/1/2 allows 0")
	}
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) / events
}

func TestPodEventCostsNoMoreBesideManyBudgetsAndPods(t *testing.T) {
	if few, many := bytesPerPodEvent(t, 10), bytesPerPodEvent(t, 10000); many > few+few/5 {
		t.Errorf("%d bytes beside 10 budgets, and %d beside 10,000", few, many)
	}
}
