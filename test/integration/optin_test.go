package integration

import (
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const (
	ourAnnotations = "stock ignores our annotations"
	ourPrefix      = "workload-controller-manager/"
)

// failToPull makes the image "typo" one that no node can pull.
func failToPull(s *harness.Scenario) {
	s.SetFateFunc(func(pod *corev1.Pod) simnode.Fate {
		if harness.ImageOf(pod) == "typo" {
			return simnode.ImagePullFailure()
		}
		return simnode.Fate{}
	})
}

func TestStuckPodIsReplacedAfterARevert(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	s := harness.New(t)
	failToPull(s)
	db := harness.StatefulSet("db", 3)
	db.Annotations = map[string]string{ourPrefix + "replace-stuck-pods": "true"}
	s.Create(db)
	s.AwaitReadyPods(3)
	s.Kubectl("set", "image", "sts/db", "main=typo")
	s.AwaitPods("one stuck", func(pods harness.Pods) bool { return len(pods.WithImage("typo")) == 1 })

	s.Kubectl("rollout", "undo", "sts/db")
	s.AwaitReadyPods(3)
	s.Settle(db)
	harness.Equal(t, "pods deleted", s.History().Deleted.Names(), []string{"db-2", "db-2"})
}

func TestFailedRolloutIsAbortedUntilTheTemplateChanges(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	s := harness.NewPrivate(t)
	manager := s.StartManager()
	failToPull(s.Scenario)
	web := harness.Deployment("web", 4)
	web.Annotations = map[string]string{ourPrefix + "abort-on-failure": "true"}
	s.Create(web)
	s.Kubectl("rollout", "status", "deploy/web")
	s.Always("within 25% of 4", func(pods harness.Pods) bool { return len(pods.Active()) <= 5 && len(pods.Active().Ready()) >= 3 })

	releaseWithDeadline(s.Scenario, web, "typo", 3*time.Second)
	generation := web.Generation
	s.AwaitEvent(web, "RolloutAborted", "go back")
	s.AwaitReadyPods(4)
	s.Settle(web)

	manager.Kill()
	earlier := len(s.Writes())
	s.StartManager()
	s.Settle(web)
	s.Get(web)
	harness.Equal(t, "writes after a restart", s.Writes()[earlier:], nil)
	harness.Equal(t, "generation", web.Generation, generation)
	harness.Equal(t, "still timed out", slices.ContainsFunc(web.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Reason == "ProgressDeadlineExceeded"
	}), true)

	releaseWithDeadline(s.Scenario, web, "v2", 600*time.Second)
	s.Kubectl("rollout", "status", "deploy/web")
	s.AwaitPods("4 on v2", func(pods harness.Pods) bool { return len(pods.WithImage("v2").Ready()) == 4 })
}

func TestScaleDownKeepsZonesEven(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	s := harness.New(t)
	// Each node gets one pod, so nothing but the annotation tells them apart.
	zoneOf := map[string]string{}
	for _, zone := range []string{"a", "b", "b", "c", "c", "c", "c", "c", "c"} {
		zoneOf[s.AddNode(map[string]string{corev1.LabelTopologyZone: zone}).Name] = zone
	}
	web := harness.Deployment("web", 9, s.OnOwnNodes())
	web.Annotations = map[string]string{ourPrefix + "balance-scale-down": corev1.LabelTopologyZone}
	s.Create(web)
	s.AwaitReadyPods(9)
	s.Kubectl("rollout", "status", "deploy/web")

	s.Kubectl("scale", "deploy/web", "--replicas=3")
	var zones []string
	for _, pod := range s.AwaitReadyPods(3) {
		zones = append(zones, zoneOf[pod.Spec.NodeName])
	}
	harness.Equal(t, "zones", slices.Sorted(slices.Values(zones)), []string{"a", "b", "c"})

	s.Kubectl("annotate", "deploy/web", ourPrefix+"balance-scale-down-")
	s.Eventually("the ReplicaSet to lose the annotation", func() bool { return s.ReplicaSets()[0].Annotations[ourPrefix+"balance-scale-down"] == "" })
}

func TestBadOptInValuesWarnAndChangeNothing(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	s := harness.New(t)
	for key, workload := range map[string]client.Object{
		"replace-stuck-pods": harness.StatefulSet("db", 1),
		"abort-on-failure":   harness.Deployment("web", 1),
		"balance-scale-down": harness.ReplicaSet("cache", 1),
	} {
		workload.SetAnnotations(map[string]string{ourPrefix + key: "yes please"})
		s.Create(workload)
		s.AwaitEvent(workload, "InvalidAnnotation", key)
	}
	s.AwaitReadyPods(3)
}
