package integration

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func (s *statefulScenario) setPartition(partition int32) {
	s.set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: &partition}
}

func TestStatefulSetUpdateWaitsForRefusedPod(t *testing.T) {
	s := newStatefulScenario(t, 3)
	s.set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	pods := s.start()
	s.SetPodQuota(0)
	s.Delete(pods[0])
	s.AwaitEvent(s.set, "FailedCreate", "exceeded quota")

	s.updateToV2()
	s.Await(s.set, "the new generation", func() bool { return s.set.Status.ObservedGeneration == s.set.Generation })
	s.Settle(s.set)
	harness.Equal(t, "pods", s.Pods().Active().Names(), []string{"db-1", "db-2"})

	s.SetPodQuota(10)
	nudgeStock(t, s.Scenario, s.set, "stock does not notice that a quota is raised")
	s.awaitComplete()
}

func TestStatefulSetPartitionOutlastsScaleToZero(t *testing.T) {
	s := newStatefulScenario(t, 3)
	s.setPartition(2)
	s.start()
	s.updateToV2()
	s.awaitUpdated(1)

	s.scale(0)
	s.awaitUpdated(0)
	s.Settle(s.set)
	s.scale(3)
	harness.Equal(t, "updated pods", s.AwaitReadyPods(3).WithImage("v2").Names(),
		harness.Differs(t, "stock calls a partitioned update complete at 0 replicas", []string{"db-2"}, []string{"db-0", "db-1", "db-2"}))
}

func TestStatefulSetMadeAgainKeepsPartition(t *testing.T) {
	s := newStatefulScenario(t, 2)
	mayRefuse := harness.Differs(t, "stock may send a negative currentReplicas for adopted pods, which the server refuses", false, true)
	s.Tolerate(func(r controlplane.Request) bool {
		return mayRefuse && strings.Contains(r.Message, "status.currentReplicas")
	})
	s.setPartition(1)
	successor := s.set.DeepCopy()
	pods := s.start()
	deleteAndOrphan(s.Scenario, s.set)

	s.set = successor
	harness.Image("v2")(&s.set.Spec.Template)
	s.Create(s.set)
	s.awaitUpdated(1)
	s.Delete(pods[0])
	s.AwaitGone(pods[0])
	harness.Equal(t, "image below the partition", harness.ImageOf(s.AwaitReadyPods(2)[0]),
		harness.Differs(t, "stock takes the template of a set that is made again for its current revision", "v1", "v2"))
}
