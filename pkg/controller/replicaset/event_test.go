package replicaset

import (
	"fmt"
	"strconv"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-base/metrics"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// settledSet adds a ReplicaSet with ten ready pods and a status that says so, and returns the last pod.
func settledSet(caches *informer.Caches, name string) (pod *corev1.Pod) {
	const size = 10
	labels := map[string]string{"app": name}
	set := &appsv1.ReplicaSet{
		ObjectMeta: plantest.Meta(name),
		Spec:       appsv1.ReplicaSetSpec{Replicas: new(int32(size)), Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: plantest.Template("v1")},
		Status:     appsv1.ReplicaSetStatus{ObservedGeneration: 1, Replicas: size, FullyLabeledReplicas: size, ReadyReplicas: size, AvailableReplicas: size},
	}
	set.Spec.Template.Labels = labels
	caches.ReplicaSets().Put(set)
	for i := range size {
		pod = &corev1.Pod{ObjectMeta: plantest.Meta(fmt.Sprint(name, "-", i)), Status: corev1.PodStatus{Phase: corev1.PodRunning}}
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		pod.Labels, pod.OwnerReferences = labels, []metav1.OwnerReference{object.ControllerRef(set)}
		caches.Pods().Put(pod)
	}
	return pod
}

// podEvent returns a function that takes a pod's restart through the cache and the wake-up to the end of its owner's pass.
func podEvent(tb testing.TB, otherOwners int) func() {
	caches := &informer.Caches{}
	loop := New(reconcile.Env{Caches: caches, Register: func(...metrics.Registerable) {}})[0]
	var pod *corev1.Pod
	for i := range otherOwners + 1 {
		pod = settledSet(caches, fmt.Sprintf("web-%05d", i))
	}
	// It has no client, as there is nothing to write.
	runtime := &reconcile.Runtime{Clock: testingclock.NewFakePassiveClock(plantest.Now()), Together: worker.Together, ServerMinor: func() int { return 32 }}
	woken := map[object.Key]bool{}
	tb.Cleanup(loop.Attach(func(key object.Key) { woken[key] = true }))

	pod.Status.ContainerStatuses = make([]corev1.ContainerStatus, 1)
	restarts := &pod.Status.ContainerStatuses[0].RestartCount
	return func() {
		*restarts++
		pod.ResourceVersion = strconv.Itoa(int(*restarts))
		caches.Pods().Put(pod)
		if len(woken) != 1 {
			tb.Fatalf("the event woke %d owners, want one", len(woken))
		}
		for key := range woken {
			if next := loop.Pass(tb.Context(), runtime, key); next != (reconcile.Next{}) {
				tb.Fatalf("the pass left something to do: %+v", next)
			}
		}
		clear(woken)
	}
}

func TestAllocationsOfAPodEvent(t *testing.T) {
	const limit = 70
	for _, others := range []int{10, 1000} {
		if allocations := testing.AllocsPerRun(100, podEvent(t, others)); allocations > limit {
			t.Errorf("beside %d other owners it makes %.0f allocations, and may make %d", others, allocations, limit)
		}
	}
}

func BenchmarkPodEvent(b *testing.B) {
	for _, others := range []int{100, 10_000} {
		b.Run(fmt.Sprint(others, " other owners"), func(b *testing.B) {
			event := podEvent(b, others)
			b.ReportAllocs()
			for b.Loop() {
				event()
			}
		})
	}
}
