package reconcile_test

import (
	"strconv"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

func TestPlanDoesNotOutliveARelist(t *testing.T) {
	r := newRig(t, 3)
	owned := metav1.NewControllerRef(r.owner, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))
	together := r.runtime.Together
	r.runtime.Together = func(n int, do func(int)) {
		if together(n, do); len(r.pods) != 1 {
			return
		}
		// Before the first reply is handled, the server is put back to a backup that has all pods, and is listed.
		clear(r.pods)
		var listed []object.Object
		for _, name := range []string{"a", "b", "c"} {
			listed = append(listed, r.caches.Pods().Shrink(r.store(name, *owned)))
		}
		r.caches.Pods().Invalidate()
		r.caches.Pods().Replace(listed, strconv.Itoa(r.version))
	}
	r.run(0)
	equal(t, "writes in each batch", r.batches, []int{1})
}
