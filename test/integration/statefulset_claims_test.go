package integration

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const (
	retainClaims = appsv1.RetainPersistentVolumeClaimRetentionPolicyType
	deleteClaims = appsv1.DeletePersistentVolumeClaimRetentionPolicyType
)

func newClaimScenario(t *testing.T, replicas int32, whenScaled, whenDeleted appsv1.PersistentVolumeClaimRetentionPolicyType) *statefulScenario {
	t.Helper()
	s := newStatefulScenario(t, replicas)
	s.set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{harness.Claim("data")}
	s.set.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{WhenScaled: whenScaled, WhenDeleted: whenDeleted}
	return s
}

// awaitClaim waits until the claim exists with owners of exactly these names.
func (s *statefulScenario) awaitClaim(name string, owners ...string) *corev1.PersistentVolumeClaim {
	claim := new(harness.Claim(name))
	s.Await(claim, "its owners", func() bool {
		return slices.EqualFunc(claim.OwnerReferences, owners, func(ref metav1.OwnerReference, name string) bool { return ref.Name == name })
	})
	return claim
}

// finishDeleting stands in for the controller that lifts a claim's protection.
func (s *statefulScenario) finishDeleting(claim *corev1.PersistentVolumeClaim) {
	s.Edit(claim, func() { claim.Finalizers = nil })
}

func TestStatefulSetClaimsOutliveTheirPods(t *testing.T) {
	s := newClaimScenario(t, 1, retainClaims, retainClaims)
	s.set.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "data"}, {Name: "scratch"}}
	pod := s.start()[0]
	claim := s.awaitClaim("data-db-0")
	harness.Equal(t, "claim labels", claim.Labels, map[string]string{"app": "db"})
	harness.Equal(t, "volumes", []string{pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName, pod.Spec.Volumes[1].Name}, []string{"data-db-0", "scratch"})
	s.AwaitEvent(s.set, "SuccessfulCreate", "create Claim data-db-0 Pod db-0 in StatefulSet db success")

	s.scale(0)
	s.awaitComplete()
	s.scale(1)
	s.awaitComplete()
	harness.Equal(t, "claim", s.awaitClaim("data-db-0").UID, claim.UID)
}

func TestStatefulSetWaitsForClaimBeingDeleted(t *testing.T) {
	s := newClaimScenario(t, 1, retainClaims, retainClaims)
	old := new(harness.Claim("data-db-0"))
	s.Create(old)
	s.Delete(old)
	s.Settle(s.set)
	s.Create(s.set)
	s.AwaitEvent(s.set, "FailedCreate", "pvc data-db-0 is being deleted")
	harness.Equal(t, "pods", s.Pods().Names(), nil)

	s.finishDeleting(old)
	s.awaitComplete()
	harness.Equal(t, "deletion of the new claim", s.awaitClaim("data-db-0").DeletionTimestamp, nil)
}

func TestStatefulSetRemakesClaimOfPendingPod(t *testing.T) {
	s := newClaimScenario(t, 1, retainClaims, retainClaims)
	s.SetFate(simnode.Unschedulable())
	s.Create(s.set)
	s.AwaitPods("one", func(pods harness.Pods) bool { return len(pods) == 1 })
	claim := s.awaitClaim("data-db-0")
	s.Settle(s.set)
	s.Delete(claim)
	s.finishDeleting(claim)
	nudgeStock(t, s.Scenario, s.set, "stock does not notice that a claim is gone")
	s.Await(claim, "a successor", func() bool { return claim.DeletionTimestamp == nil })
}

func TestStatefulSetClaimRetention(t *testing.T) {
	s := newClaimScenario(t, 2, deleteClaims, deleteClaims)
	pods := s.start()
	s.awaitClaim("data-db-1", "db")

	s.scale(1)
	s.awaitComplete()
	doomed := s.awaitClaim("data-db-1", "db-1")
	harness.Equal(t, "owner", doomed.OwnerReferences[0].UID, pods[1].UID)
	s.awaitClaim("data-db-0", "db")

	s.scale(2)
	s.Settle(s.set)
	harness.Equal(t, "pods while the old claim awaits collection", s.Pods().Names(), []string{"db-0"})
	s.Delete(doomed)
	s.finishDeleting(doomed)
	nudgeStock(t, s.Scenario, s.set, "stock does not notice that a claim is gone")
	s.awaitComplete()

	s.Edit(s.set, func() { s.set.Spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted = retainClaims })
	s.awaitClaim("data-db-0")
}

func TestStatefulSetLeavesClaimOfAnotherController(t *testing.T) {
	s := newClaimScenario(t, 1, deleteClaims, deleteClaims)
	claim := new(harness.Claim("data-db-0"))
	claim.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Backup", Name: "nightly", UID: "1", Controller: new(true)}}
	s.Create(claim)
	s.start()
	s.AwaitEvent(s.set, "ConflictingController", "data-db-0")
	s.Settle(s.set)
	s.awaitClaim("data-db-0", "nightly")
}

func TestStatefulSetOwnsClaimsOfRefusedPods(t *testing.T) {
	s := newClaimScenario(t, 2, deleteClaims, deleteClaims)
	s.SetPodQuota(0)
	s.Create(new(harness.Claim("data-db-1")), new(harness.Claim("data-db-2")), s.set)
	s.AwaitEvent(s.set, "FailedCreate", "exceeded quota")
	s.Settle(s.set)
	s.awaitClaim("data-db-0", "db")
	s.awaitClaim("data-db-1", harness.Differs(t, "stock gives a claim no owner until it tries to create the pod", []string{"db"}, nil)...)
	s.awaitClaim("data-db-2")
}

func TestStatefulSetReleasesClaimWithoutPod(t *testing.T) {
	s := newClaimScenario(t, 1, retainClaims, deleteClaims)
	s.start()
	s.scale(0)
	s.awaitComplete()
	s.awaitClaim("data-db-0", "db")

	s.Edit(s.set, func() { s.set.Spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted = retainClaims })
	s.awaitComplete()
	s.awaitClaim("data-db-0", harness.Differs(t, "stock does not revisit a claim that has no pod", nil, []string{"db"})...)
}
