package integration

import (
	"fmt"
	"hash/fnv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// statefulScenario follows one StatefulSet, "db".
type statefulScenario struct {
	*harness.Scenario

	set *appsv1.StatefulSet
}

// newStatefulScenario does not create the StatefulSet; start does.
func newStatefulScenario(t *testing.T, replicas int32) *statefulScenario {
	t.Helper()
	return &statefulScenario{Scenario: harness.New(t), set: harness.StatefulSet("db", replicas)}
}

func (s *statefulScenario) start() harness.Pods {
	s.Create(s.set)
	return s.awaitComplete()
}

func (s *statefulScenario) updateToV2() {
	s.Edit(s.set, func() { harness.Image("v2")(&s.set.Spec.Template) })
}

func (s *statefulScenario) scale(replicas int32) {
	s.Edit(s.set, func() { s.set.Spec.Replicas = &replicas })
}

// awaitUpdated waits until all pods are available, and that many of them updated.
func (s *statefulScenario) awaitUpdated(updated int32) harness.Pods {
	n := *s.set.Spec.Replicas
	s.Await(s.set, "all pods available", func() bool {
		status := s.set.Status
		return status.ObservedGeneration == s.set.Generation && status.Replicas == n && status.AvailableReplicas == n && status.UpdatedReplicas == updated
	})
	return s.AwaitReadyPods(int(n))
}

func (s *statefulScenario) awaitComplete() harness.Pods {
	pods := s.awaitUpdated(*s.set.Spec.Replicas)
	s.Await(s.set, "the end of the rollout", func() bool { return s.set.Status.CurrentRevision == s.set.Status.UpdateRevision })
	return pods
}

func TestStatefulSetOrderedReady(t *testing.T) {
	s := newStatefulScenario(t, 3)
	s.SetFate(simnode.NeverReady())
	s.Create(s.set)
	s.AwaitPods("the first", func(pods harness.Pods) bool { return len(pods) > 0 })
	s.Settle(s.set)
	harness.Equal(t, "pods while the first is unready", s.Pods().Names(), []string{"db-0"})

	s.Always("one pod at a time starts or stops", func(pods harness.Pods) bool { return len(pods)-len(pods.Ready()) <= 1 })
	s.SetFate(simnode.Ready())
	s.awaitComplete()
	s.scale(1)
	s.awaitComplete()
	harness.Equal(t, "order of creation", s.History().Created.Names(), []string{"db-0", "db-1", "db-2"})
	harness.Equal(t, "order of deletion", s.History().Deleted.Names(), []string{"db-2", "db-1"})
	s.AwaitEvent(s.set, "SuccessfulCreate", "create Pod db-0 in StatefulSet db successful")
	s.AwaitEvent(s.set, "SuccessfulDelete", "delete Pod db-2 in StatefulSet db successful")
}

func TestStatefulSetParallel(t *testing.T) {
	s := newStatefulScenario(t, 3)
	s.set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	s.SetFate(simnode.NeverReady().HoldTermination())
	s.Create(s.set)
	s.AwaitPods("3 running", func(pods harness.Pods) bool { return len(pods.InPhase(corev1.PodRunning)) == 3 })

	s.scale(1)
	pods := s.AwaitPods("2 terminating", func(pods harness.Pods) bool { return len(pods.Terminating()) == 2 })
	harness.Equal(t, "active pods", pods.Active().Names(), []string{"db-0"})
}

func TestStatefulSetParallelShrinksWhileQuotaRefusesPod(t *testing.T) {
	if harness.NotForStock(t, "stock removes no surplus pod while it cannot create a wanted one") {
		return
	}
	s := newStatefulScenario(t, 5)
	s.set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	pods := s.start()
	s.SetPodQuota(0)
	s.Delete(pods[1])
	s.AwaitEvent(s.set, "FailedCreate", "exceeded quota")

	s.scale(2)
	harness.Equal(t, "pods", s.AwaitReadyPods(1).Names(), []string{"db-0"})
	s.SetPodQuota(2)
	s.awaitComplete()
}

func TestStatefulSetIdentity(t *testing.T) {
	s := newStatefulScenario(t, 1)
	s.set.Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: 7}
	pod := s.start()[0]
	identity := map[string]string{
		"app": "db", "controller-revision-hash": s.set.Status.UpdateRevision,
		"statefulset.kubernetes.io/pod-name": "db-7", "apps.kubernetes.io/pod-index": "7",
	}
	harness.Equal(t, "labels", pod.Labels, identity)
	harness.Equal(t, "names", []string{pod.Name, pod.GenerateName, pod.Spec.Hostname, pod.Spec.Subdomain}, []string{"db-7", "db-", "db-7", "db"})
	harness.Equal(t, "collisionCount", s.set.Status.CollisionCount, new(int32(0)))
	hash := fnv.New32()
	_, _ = fmt.Fprintf(hash, "%s0", s.Revisions()[0].Data.Raw)
	harness.Equal(t, "revision name", s.set.Status.UpdateRevision, "db-"+rand.SafeEncodeString(fmt.Sprint(hash.Sum32())))

	s.Edit(pod, func() {
		delete(pod.Labels, appsv1.StatefulSetPodNameLabel)
		delete(pod.Labels, appsv1.PodIndexLabel)
	})
	s.AwaitEvent(s.set, "SuccessfulUpdate", "update Pod db-7 in StatefulSet db successful")
	harness.Equal(t, "repaired labels", s.Pods()[0].Labels, identity)

	s.Edit(s.set, func() { s.set.Spec.Ordinals.Start = 6 })
	s.AwaitGone(pod)
	harness.Equal(t, "pods", s.awaitComplete().Names(), []string{"db-6"})
}

func TestStatefulSetWaitsForItsName(t *testing.T) {
	s := newStatefulScenario(t, 1)
	stranger, misnamed := harness.Pod("db-0", "other"), harness.Pod("db-extra", "db")
	s.Create(stranger, misnamed, s.set)
	s.Settle(s.set)
	harness.Equal(t, "owned pods", s.Pods().OwnedBy(s.set).Names(), nil)
	harness.Equal(t, "pods deleted", s.History().Deleted.Names(), nil)

	s.Delete(stranger)
	s.Await(s.set, "its pod", func() bool { return s.set.Status.ReadyReplicas == 1 })
	harness.Equal(t, "owned pods", s.Pods().OwnedBy(s.set).Names(), []string{"db-0"})
}

func TestStatefulSetReplacesFailedPod(t *testing.T) {
	s := newStatefulScenario(t, 2)
	pods := s.start()
	s.SetPodFate(simnode.Evicted(), pods[0])
	s.AwaitGone(pods[0])
	s.awaitComplete()
	harness.Equal(t, "pods created", s.History().Created.Names(), []string{"db-0", "db-1", "db-0"})
}

func TestStatefulSetBacksOffRejectedPods(t *testing.T) {
	if harness.NotForStock(t, "stock replaces a StatefulSet's rejected pods without any delay") {
		return
	}
	s := newStatefulScenario(t, 1)
	s.SetFate(simnode.Rejected("OutOfcpu"))
	s.Create(s.set)
	s.AwaitEvent(s.set, "ReplacementBackOff", "OutOfcpu")
	expectBackOffThenRecover(t, s.Scenario)
	s.awaitComplete()
}

func TestStatefulSetRollsDownToPartition(t *testing.T) {
	s := newStatefulScenario(t, 3)
	s.set.Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: 5}
	s.set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(1))}
	pods := s.start()
	s.Always("2 of 3 ready", func(pods harness.Pods) bool { return len(pods.Ready()) >= 2 })

	s.updateToV2()
	harness.Equal(t, "updated pods", s.awaitUpdated(2).WithImage("v2").Names(), []string{"db-6", "db-7"})
	harness.Equal(t, "currentReplicas", s.set.Status.CurrentReplicas, 1)
	s.Delete(pods[0])
	s.AwaitGone(pods[0])
	harness.Equal(t, "image below the partition", harness.ImageOf(s.awaitUpdated(2)[0]), "v1")

	s.Edit(s.set, func() { s.set.Spec.UpdateStrategy.RollingUpdate.Partition = new(int32(0)) })
	s.awaitComplete()
	harness.Equal(t, "order of deletion", s.History().Deleted.Names(), []string{"db-7", "db-6", "db-5", "db-5"})
}

func TestStatefulSetRollsWithoutRollingUpdateBlock(t *testing.T) {
	s := newStatefulScenario(t, 2)
	s.set.Spec.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
	s.start()
	s.updateToV2()
	s.awaitComplete()
	harness.Equal(t, "order of deletion", s.History().Deleted.Names(), []string{"db-1", "db-0"})
}

func TestStatefulSetRollsWithinMaxUnavailable(t *testing.T) {
	private := harness.NewPrivateWith(t, map[string]string{"feature-gates": "MaxUnavailableStatefulSet=true"})
	private.StartManager(harness.Differs(t, "stock needs a feature gate for maxUnavailable", nil, []string{"--feature-gates=MaxUnavailableStatefulSet=true"})...)
	s := &statefulScenario{Scenario: private.Scenario, set: harness.StatefulSet("db", 5)}
	s.set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	s.set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{MaxUnavailable: new(intstr.FromString("50%"))}
	s.start()
	s.Always("3 of 5 ready", func(pods harness.Pods) bool { return len(pods.Ready()) >= 3 })

	s.SetFateFunc(neverReadyWith("v2"))
	s.updateToV2()
	pods := s.AwaitPods("2 updated", func(pods harness.Pods) bool { return len(pods.WithImage("v2")) == 2 })
	harness.Equal(t, "updated pods", pods.WithImage("v2").Names(), []string{"db-3", "db-4"})
	s.SetFate(simnode.Ready())
	s.awaitComplete()
}

func TestStatefulSetOnDelete(t *testing.T) {
	s := newStatefulScenario(t, 2)
	s.set.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	pods := s.start()
	s.updateToV2()
	s.awaitUpdated(0)

	s.Delete(pods[0])
	harness.Equal(t, "updated pods", s.awaitUpdated(1).WithImage("v2").Names(), []string{"db-0"})
	s.Settle(s.set)
	harness.Equal(t, "pods deleted", s.History().Deleted.Names(), []string{"db-0"})

	s.Delete(pods[1])
	s.awaitUpdated(2)
	harness.Equal(t, "rollout ended", s.set.Status.CurrentRevision == s.set.Status.UpdateRevision,
		harness.Differs(t, "stock never ends an OnDelete rollout", true, false))
}

func TestStatefulSetMinReadySeconds(t *testing.T) {
	s := newStatefulScenario(t, 2)
	s.set.Spec.MinReadySeconds = 3600
	s.Create(s.set)
	s.Await(s.set, "1 ready", func() bool { return s.set.Status.ReadyReplicas == 1 })
	s.Settle(s.set)
	harness.Equal(t, "pods while the first is unavailable", s.Pods().Names(), []string{"db-0"})

	backdateReadiness(s.Scenario, s.Pods()[0], time.Now().Add(2*time.Second-time.Hour))
	if harness.NotForStock(t, "stock's timer counts from the pod's update, not from when it turned ready") {
		return
	}
	s.Await(s.set, "1 of 2 available", func() bool { return s.set.Status.AvailableReplicas == 1 && s.set.Status.ReadyReplicas == 2 })
}

func TestStatefulSetWithLongName(t *testing.T) {
	if harness.NotForStock(t, "stock's revision name for a 57-character set is too long for a pod label") {
		return
	}
	s := &statefulScenario{Scenario: harness.New(t), set: harness.StatefulSet(strings.Repeat("a", 57), 1)}
	s.start()
	s.updateToV2()
	harness.Equal(t, "image", harness.ImageOf(s.awaitComplete()[0]), "v2")
}
