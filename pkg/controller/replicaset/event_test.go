package replicaset

import (
	"fmt"
	"strconv"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// settledSet adds a ReplicaSet with ten running pods and a status that says so, and returns the last pod.
func settledSet(caches *informer.Caches, name string) (pod *corev1.Pod) {
	const size = 10
	labels := map[string]string{"app": name}
	set := &appsv1.ReplicaSet{
		ObjectMeta: plantest.Meta(name),
		Spec:       appsv1.ReplicaSetSpec{Replicas: new(int32(size)), Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: plantest.Template("v1")},
		Status:     appsv1.ReplicaSetStatus{ObservedGeneration: 1, Replicas: size, FullyLabeledReplicas: size},
	}
	set.Spec.Template.Labels = labels
	caches.ReplicaSets().Put(set)
	for i := range size {
		pod = &corev1.Pod{ObjectMeta: plantest.Meta(fmt.Sprint(name, "-", i)), Status: corev1.PodStatus{Phase: corev1.PodRunning}}
		pod.Labels, pod.OwnerReferences = labels, []metav1.OwnerReference{object.ControllerRef(set)}
		caches.Pods().Put(pod)
	}
	return pod
}

// BenchmarkPodEvent takes a pod's restart through the cache and the wake-up to the end of its owner's pass.
func BenchmarkPodEvent(b *testing.B) {
	for _, others := range []int{100, 10_000} {
		b.Run(fmt.Sprint(others, " other owners"), func(b *testing.B) {
			caches := &informer.Caches{}
			loop := New(reconcile.Env{Caches: caches})[0]
			var pod *corev1.Pod
			for i := range others + 1 {
				pod = settledSet(caches, fmt.Sprintf("web-%05d", i))
			}
			// It has no client, as there is nothing to write.
			runtime := &reconcile.Runtime{Clock: testingclock.NewFakePassiveClock(plantest.Now()), Together: worker.Together, ServerMinor: func() int { return 32 }}
			woken := map[object.Key]bool{}
			defer loop.Attach(func(key object.Key) { woken[key] = true })()

			pod.Status.ContainerStatuses = make([]corev1.ContainerStatus, 1)
			restarts := &pod.Status.ContainerStatuses[0].RestartCount
			b.ReportAllocs()
			for b.Loop() {
				*restarts++
				pod.ResourceVersion = strconv.Itoa(int(*restarts))
				caches.Pods().Put(pod)
				if len(woken) != 1 {
					b.Fatalf("the event woke %d owners, want one", len(woken))
				}
				for key := range woken {
					if next := loop.Pass(b.Context(), runtime, key); next != (reconcile.Next{}) {
						b.Fatalf("the pass left something to do: %+v", next)
					}
				}
				clear(woken)
			}
		})
	}
}
