package integration

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestIdleManagerAnswersEveryKind(t *testing.T) {
	s := harness.New(t)
	s.Settle(&appsv1.ReplicaSet{}, &corev1.ReplicationController{}, &appsv1.Deployment{},
		&appsv1.StatefulSet{}, &appsv1.DaemonSet{}, &batchv1.Job{}, &batchv1.CronJob{})
	harness.Equal(t, "writes in an empty namespace", s.Writes(), nil)
}

func TestKilledManagerCatchesUpWithoutTouchingPods(t *testing.T) {
	s := harness.NewPrivate(t)
	manager := s.StartManager()
	rs := harness.ReplicaSet("web", 3)
	s.Create(rs)
	pods := s.AwaitReadyPods(3)

	manager.Kill()
	s.Delete(pods[0])
	s.AwaitGone(pods[0])
	s.StartManager()

	s.AwaitReadyPods(3)
	s.Settle(rs)
	history := s.History()
	harness.Equal(t, "pods created", len(history.Created), 4)
	harness.Equal(t, "pods deleted", history.Deleted.Names(), []string{pods[0].Name})
}

func TestManagerOutlivesAPIServerRestart(t *testing.T) {
	s := harness.NewPrivate(t)
	s.StartManager()
	rs := harness.ReplicaSet("web", 1)
	s.Create(rs)
	s.AwaitReadyPods(1)

	s.Must(s.ControlPlane.RestartAPIServer(s.Context()))
	s.Edit(rs, func() { rs.Spec.Replicas = new(int32(2)) })

	s.AwaitReadyPods(2)
	s.Settle(rs)
	harness.Equal(t, "pods created", len(s.History().Created), 2)
}
