package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestDeploymentCreatesItsReplicaSet(t *testing.T) {
	s := newDeploymentScenario(t, 4)
	s.d.Labels = map[string]string{"only-on": "the-deployment"}
	s.d.Annotations = map[string]string{"team": "shop", corev1.LastAppliedConfigAnnotation: "{}"}
	s.start()

	rs := s.replicaSet("v1")
	hash := rs.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	labels := map[string]string{"app": "web", appsv1.DefaultDeploymentUniqueLabelKey: hash}
	harness.Equal(t, "name", rs.Name, "web-"+hash)
	harness.Equal(t, "labels", rs.Labels, labels)
	harness.Equal(t, "selector", rs.Spec.Selector.MatchLabels, labels)
	harness.Equal(t, "template labels", rs.Spec.Template.Labels, labels)
	harness.Equal(t, "owners", rs.OwnerReferences,
		[]metav1.OwnerReference{*metav1.NewControllerRef(s.d, appsv1.SchemeGroupVersion.WithKind("Deployment"))})
	harness.Equal(t, "annotations", rs.Annotations, map[string]string{
		"team": "shop", deploymentPrefix + "revision": "1", deploymentPrefix + "desired-replicas": "4", deploymentPrefix + "max-replicas": "5",
	})

	harness.Equal(t, "Available", s.awaitCondition(appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable"),
		"Deployment has minimum availability.")
	harness.Equal(t, "Progressing", s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionTrue, "NewReplicaSetAvailable"),
		fmt.Sprintf("ReplicaSet %q has successfully progressed.", rs.Name))
	harness.Equal(t, "revision", s.d.Annotations[deploymentPrefix+"revision"], "1")
	harness.Equal(t, "generation", s.d.Generation, 1)
	harness.Equal(t, "collisionCount", s.d.Status.CollisionCount, nil)
	event := s.AwaitEvent(s.d, "ScalingReplicaSet", "Scaled up replica set "+rs.Name+" from 0 to 4")
	harness.Equal(t, "source of the event", event.Source.Component, "deployment-controller")
}

func TestDeploymentCopiesAnnotationsToTheNewReplicaSetOnly(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.start()
	s.rollOut("v2")

	s.Edit(s.d, func() { metav1.SetMetaDataAnnotation(&s.d.ObjectMeta, "team", "shop") })

	current := s.replicaSet("v2")
	s.Await(current, "the annotation", func() bool { return current.Annotations["team"] == "shop" })
	s.Settle(s.d)
	harness.Equal(t, "the old ReplicaSet's annotation", s.replicaSet("v1").Annotations["team"], "")
}

func TestDeploymentReusesTheReplicaSetOfAnEarlierTemplate(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.start()
	first := s.replicaSet("v1")

	s.rollOut("v2", "v1", "v2", "v1")

	s.awaitSizes(sizeByImage{"v1": 1, "v2": 0})
	again := s.replicaSet("v1")
	harness.Equal(t, "UID", again.UID, first.UID)
	harness.Equal(t, "revision", again.Annotations[deploymentPrefix+"revision"], "5")
	harness.Equal(t, "revision-history", again.Annotations[deploymentPrefix+"revision-history"], "1,3")
	s.Await(s.d, "revision 5", func() bool { return s.d.Annotations[deploymentPrefix+"revision"] == "5" })
}

func TestDeploymentTrimsItsHistory(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.d.Spec.RevisionHistoryLimit = new(int32(2))
	s.start()
	s.rollOut("v2", "v3", "v4", "v5")
	s.awaitRestAt(sizeByImage{"v3": 0, "v4": 0, "v5": 1})

	s.Edit(s.d, func() { s.d.Spec.RevisionHistoryLimit = new(int32(0)) })
	s.awaitSizes(sizeByImage{"v5": 1})
}

func TestDeploymentHonoursTheRollbackAnnotation(t *testing.T) {
	const rollbackTo = "deprecated.deployment.rollback.to"
	s := newDeploymentScenario(t, 1)
	s.start()
	s.rollOut("v2")

	for _, step := range []struct{ revision, event string }{{"9", "DeploymentRollbackRevisionNotFound"}, {"0", "DeploymentRollback"}} {
		s.Edit(s.d, func() { metav1.SetMetaDataAnnotation(&s.d.ObjectMeta, rollbackTo, step.revision) })
		s.AwaitEvent(s.d, step.event, "")
		s.Await(s.d, "the annotation to go", func() bool { return !metav1.HasAnnotation(s.d.ObjectMeta, rollbackTo) })
	}
	s.awaitSizes(sizeByImage{"v1": 1, "v2": 0})
	harness.Equal(t, "template labels", s.d.Spec.Template.Labels, map[string]string{"app": "web"})
}

func TestDeploymentStepsAroundANameCollision(t *testing.T) {
	s := newDeploymentScenario(t, 0)
	s.start()
	taken := s.replicaSet("v1")
	s.Edit(s.d, func() { s.d.Spec.Paused = true })
	s.Settle(s.d)
	s.Delete(taken)
	stranger := harness.ReplicaSet(taken.Name, 0, harness.Image("stranger"))
	s.Create(stranger)

	s.Edit(s.d, func() { s.d.Spec.Paused, s.d.Spec.Replicas = false, new(int32(1)) })

	s.awaitComplete()
	s.awaitRestAt(sizeByImage{"stranger": 0, "v1": 1})
	harness.Equal(t, "collisionCount", s.d.Status.CollisionCount, new(int32(1)))
	harness.Equal(t, "the stranger's owners", s.replicaSet("stranger").OwnerReferences, nil)
}

func TestDeploymentAdoptsAReplicaSetWithItsTemplate(t *testing.T) {
	s := newDeploymentScenario(t, 2)
	orphan := harness.ReplicaSet("web", 2, harness.Label(appsv1.DefaultDeploymentUniqueLabelKey, "foreign"))
	orphan.Labels = orphan.Spec.Template.Labels
	s.Create(orphan)
	pods := s.AwaitReadyPods(2)
	s.Settle(s.d)

	s.start()

	s.awaitRestAt(sizeByImage{"v1": 2})
	s.Get(orphan)
	harness.Equal(t, "adopted", metav1.IsControlledBy(orphan, s.d), true)
	harness.Equal(t, "pods ever created", slices.Sorted(slices.Values(s.History().Created.Names())), pods.Names())
}

func TestDeploymentReleasesAReplicaSetThatStopsMatching(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.start()
	s.rollOut("v2")
	old := s.replicaSet("v1")

	s.Edit(old, func() { old.Labels["app"] = "other" })

	s.Await(old, "no owner", func() bool { return len(old.OwnerReferences) == 0 })
}

func TestDeploymentReplacesADeletedReplicaSet(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.start()
	rs := s.replicaSet("v1")
	deleted := rs.UID

	s.Delete(rs)

	s.Await(rs, "a successor of the same name", func() bool { return rs.UID != deleted && rs.Status.ReadyReplicas == 1 })
}

func TestDeploymentBeingDeletedOnlyReports(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.start()
	s.Delete(s.d, client.PropagationPolicy(metav1.DeletePropagationForeground))

	s.setImage("v2")
	s.scale(3)

	s.Await(s.d, "its generation observed", func() bool { return s.d.Status.ObservedGeneration == s.d.Generation })
	s.awaitRestAt(sizeByImage{"v1": 1})
}

func TestDeploymentWithKubectlHistoryAndUndo(t *testing.T) {
	s := newDeploymentScenario(t, 2)
	history := func() []string {
		var rows []string
		for _, line := range strings.Split(strings.TrimSpace(s.Kubectl("rollout", "history", "deployment/web")), "\n")[2:] {
			rows = append(rows, strings.Join(strings.Fields(line), " "))
		}
		return rows
	}
	s.start()
	for _, image := range []string{"v2", "v3"} {
		s.Edit(s.d, func() {
			metav1.SetMetaDataAnnotation(&s.d.ObjectMeta, "kubernetes.io/change-cause", "to "+image)
			s.d.Spec.Template.Spec.Containers[0].Image = image
		})
		s.awaitKubectlStatus(image, 2)
	}
	harness.Equal(t, "history", history(), []string{"1 <none>", "2 to v2", "3 to v3"})

	s.Kubectl("rollout", "undo", "deployment/web")
	s.awaitKubectlStatus("v2", 2)
	s.Kubectl("rollout", "undo", "deployment/web", "--to-revision=1")
	s.awaitKubectlStatus("v1", 2)
	harness.Equal(t, "history", history(), []string{"3 to v3", "4 to v2", "5 <none>"})
}

func TestDeploymentWithKubectlPauseScaleAndResume(t *testing.T) {
	s := newDeploymentScenario(t, 2)
	s.start()

	s.Kubectl("rollout", "pause", "deployment/web")
	s.Kubectl("set", "image", "deployment/web", "main=v2")
	s.Kubectl("scale", "deployment/web", "--replicas=3")
	s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionUnknown, "DeploymentPaused")
	s.awaitRestAt(sizeByImage{"v1": 3})

	s.Kubectl("rollout", "resume", "deployment/web")
	s.awaitKubectlStatus("v2", 3)
	s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionTrue, "NewReplicaSetAvailable")
}

func TestDeploymentWithKubectlRestart(t *testing.T) {
	s := newDeploymentScenario(t, 2)
	s.start()
	s.holdBounds(podBounds{maxActive: 3, minReady: 2})

	s.Kubectl("rollout", "restart", "deployment/web")
	s.awaitKubectlStatus("v1", 2)

	history := s.History()
	harness.Equal(t, "pods created and deleted", []int{len(history.Created), len(history.Deleted)}, []int{4, 2})
	harness.Equal(t, "ReplicaSets", len(s.ReplicaSets()), 2)
}

// awaitKubectlStatus checks that kubectl reports success no sooner than the pods bear it out.
func (s *deploymentScenario) awaitKubectlStatus(image string, replicas int) {
	s.t.Helper()
	out := s.Kubectl("rollout", "status", "deployment/web")
	harness.Equal(s.t, "success in "+out, strings.Contains(out, `deployment "web" successfully rolled out`), true)
	pods := s.Pods()
	harness.Equal(s.t, "active pods, and ready ones of "+image, []int{len(pods.Active()), len(pods.Ready().WithImage(image))}, []int{replicas, replicas})
}
