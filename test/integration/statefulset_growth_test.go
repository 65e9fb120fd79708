package integration

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// growingSet is a StatefulSet of two pods, each with a claim "data" of 1Gi from a class of its own.
type growingSet struct {
	*steppedWorkload
	class *storagev1.StorageClass
}

func newGrowingSet(t *testing.T, expands bool, claimAnnotations map[string]string) growingSet {
	s, set, claim := harness.New(t), harness.StatefulSet("web", 2), harness.Claim("data")
	w := growingSet{
		steppedWorkload: &steppedWorkload{Scenario: s, t: t, kind: kindStatefulSet, object: set},
		class:           &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}, Provisioner: "example.com/disks", AllowVolumeExpansion: &expands},
	}
	s.Create(w.class)
	claim.Spec.StorageClassName, claim.Annotations = &w.class.Name, prefixed(claimAnnotations)
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{claim}
	w.create().Settle(set)
	return w
}

func (w growingSet) claim(ordinal int) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("data-web-", ordinal)}}
	w.Get(claim)
	return claim
}

// awaitSizes waits until the claims read as want does, each as "requested/actual".
func (w growingSet) awaitSizes(want string) {
	w.t.Helper()
	w.Eventually("claims of "+want, func() bool {
		return want == strings.TrimSpace(w.Kubectl("get", "pvc", "-o", "jsonpath={range .items[*]}{.spec.resources.requests.storage}/{.status.capacity.storage} {end}"))
	})
}

func (w growingSet) keepsSizes(want string) {
	w.t.Helper()
	w.Settle(w.object)
	w.awaitSizes(want)
}

func TestClaimsGrowWithNoRestartAndNeverShrink(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newGrowingSet(t, true, nil)
	pods := uidsOf(w.Pods())
	w.annotate("claim-sizes", "data=2000m")
	w.AwaitEvent(w.object, "InvalidAnnotation", "write M or Mi")
	w.annotate("claim-sizes", " Data = 2gi\r\n")
	w.awaitSizes("2Gi/2Gi 2Gi/2Gi")
	w.AwaitEvent(w.object, "ClaimGrowth", "Claim data-web-1 grows from 1Gi to 2Gi")
	harness.Equal(t, "pods", uidsOf(w.Pods()), pods)

	w.Edit(w.object, func() { w.object.(*appsv1.StatefulSet).Spec.Replicas = new(int32(3)) })
	w.awaitSizes("2Gi/2Gi 2Gi/2Gi 2Gi/2Gi")
	w.annotate("claim-sizes", "data=1Gi")
	w.keepsSizes("2Gi/2Gi 2Gi/2Gi 2Gi/2Gi")
}

func TestClaimThatIsRefusedStopsTheRestAndNoRollout(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newGrowingSet(t, false, nil)
	w.Tolerate(func(r controlplane.Request) bool { return r.Resource == "persistentvolumeclaims" })
	w.annotate("claim-sizes", "data=2Gi")
	w.AwaitEvent(w.object, "ClaimNotGrown", "data-web-0 cannot grow to 2Gi")
	w.setImage("v2")
	w.awaitComplete("v2")
	w.keepsSizes("1Gi/1Gi 1Gi/1Gi")
	w.run("explain "+w.name(), 0, "data-web-1: 2Gi wanted, 1Gi requested, 1Gi actual", "must support resize")
	w.run("plan --to stock", 1, "data-web-0")

	w.Edit(w.class, func() { w.class.AllowVolumeExpansion = new(true) })
	w.awaitSizes("2Gi/2Gi 2Gi/2Gi")
}

func TestClaimWhoseResizeFailsStopsTheRest(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	w := newGrowingSet(t, true, map[string]string{"fate": "manual"})
	w.annotate("claim-sizes", "data=2Gi")
	w.awaitSizes("2Gi/1Gi 1Gi/1Gi")
	report := func(condition corev1.PersistentVolumeClaimConditionType, message string) {
		claim := w.claim(0)
		w.EditStatus(claim, func() {
			claim.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: condition, Status: corev1.ConditionTrue, Message: message}}
		})
	}
	report(corev1.PersistentVolumeClaimControllerResizeError, "the pool is full")
	w.AwaitEvent(w.object, "ClaimNotGrown", "the pool is full")
	w.keepsSizes("2Gi/1Gi 1Gi/1Gi")

	report(corev1.PersistentVolumeClaimFileSystemResizePending, "")
	w.awaitSizes("2Gi/1Gi 2Gi/1Gi")
}
