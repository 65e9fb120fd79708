package integration

import (
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// A replicator is a ReplicaSet or a ReplicationController, which follow the same rules.
type replicator struct {
	object                      client.Object
	apiVersion, kind, component string
	// These point into object.
	replicas        **int32
	minReadySeconds *int32
	template        func() *corev1.PodTemplateSpec
	status          func() appsv1.ReplicaSetStatus
}

func asReplicaSet(replicas int32, opts ...harness.TemplateOption) replicator {
	rs := harness.ReplicaSet("web", replicas, opts...)
	return replicator{
		object: rs, apiVersion: "apps/v1", kind: "ReplicaSet", component: "replicaset-controller",
		replicas: &rs.Spec.Replicas, minReadySeconds: &rs.Spec.MinReadySeconds,
		template: func() *corev1.PodTemplateSpec { return &rs.Spec.Template },
		status:   func() appsv1.ReplicaSetStatus { return rs.Status },
	}
}

func asReplicationController(replicas int32, opts ...harness.TemplateOption) replicator {
	rc := harness.ReplicationController("web", replicas, opts...)
	return replicator{
		object: rc, apiVersion: "v1", kind: "ReplicationController", component: "replication-controller",
		replicas: &rc.Spec.Replicas, minReadySeconds: &rc.Spec.MinReadySeconds,
		template: func() *corev1.PodTemplateSpec { return rc.Spec.Template },
		status: func() appsv1.ReplicaSetStatus {
			status := appsv1.ReplicaSetStatus{
				Replicas: rc.Status.Replicas, FullyLabeledReplicas: rc.Status.FullyLabeledReplicas, ReadyReplicas: rc.Status.ReadyReplicas,
				AvailableReplicas: rc.Status.AvailableReplicas, ObservedGeneration: rc.Status.ObservedGeneration,
			}
			for _, c := range rc.Status.Conditions {
				status.Conditions = append(status.Conditions, appsv1.ReplicaSetCondition{
					Type: appsv1.ReplicaSetConditionType(c.Type), Status: c.Status, Reason: c.Reason, Message: c.Message,
				})
			}
			return status
		},
	}
}

type newReplicator func(replicas int32, opts ...harness.TemplateOption) replicator

func forBothReplicators(t *testing.T, scenario func(*testing.T, *harness.Scenario, newReplicator)) {
	t.Parallel()
	t.Run("ReplicaSet", func(t *testing.T) { scenario(t, harness.New(t), asReplicaSet) })
	t.Run("ReplicationController", func(t *testing.T) { scenario(t, harness.New(t), asReplicationController) })
}

func (r replicator) scale(s *harness.Scenario, replicas int32) {
	s.Edit(r.object, func() { *r.replicas = &replicas })
}

type replicaCounts struct{ replicas, ready, available int32 }

func (r replicator) awaitCounts(s *harness.Scenario, want replicaCounts) {
	s.Await(r.object, fmt.Sprintf("%d replicas, %d ready, %d available", want.replicas, want.ready, want.available), func() bool {
		status := r.status()
		return status.ObservedGeneration == r.object.GetGeneration() && replicaCounts{status.Replicas, status.ReadyReplicas, status.AvailableReplicas} == want
	})
}

func (r replicator) awaitAllAvailable(s *harness.Scenario, n int32) {
	r.awaitCounts(s, replicaCounts{replicas: n, ready: n, available: n})
}

// backdateReadiness makes a ready pod look as if it had been ready since then.
func backdateReadiness(s *harness.Scenario, pod *corev1.Pod, since time.Time) {
	s.EditStatus(pod, func() {
		i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
		pod.Status.Conditions[i].LastTransitionTime = metav1.NewTime(since)
	})
}
