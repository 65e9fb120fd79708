package replicaset

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestUrgency(t *testing.T) {
	type counts struct {
		pods, available int32
		// behind is true if observedGeneration is not yet that of the spec.
		behind     bool
		conditions int
	}
	status := func(c counts) appsv1.ReplicaSetStatus {
		s := appsv1.ReplicaSetStatus{ObservedGeneration: 2, Replicas: c.pods, AvailableReplicas: c.available}
		s.Conditions = make([]appsv1.ReplicaSetCondition, c.conditions)
		if c.behind {
			s.ObservedGeneration = 1
		}
		return s
	}
	// Each set has five replicas.
	for name, c := range map[string]struct {
		old, next        counts
		inRollout, alone plan.Urgency
	}{
		"has grown":               {counts{pods: 3, available: 3, behind: true}, counts{pods: 5, available: 3}, plan.Awaited, plan.Urgent},
		"has its last pod":        {counts{pods: 4, available: 0}, counts{pods: 5, available: 0}, plan.Awaited, plan.Urgent},
		"has all available":       {counts{pods: 5, available: 4}, counts{pods: 5, available: 5}, plan.Urgent, plan.Urgent},
		"cannot grow":             {counts{pods: 3, available: 3}, counts{pods: 3, available: 3, conditions: 1}, plan.Urgent, plan.Urgent},
		"has shrunk":              {counts{pods: 8, available: 2, behind: true}, counts{pods: 5, available: 2}, plan.Urgent, plan.Urgent},
		"has fewer available":     {counts{pods: 5, available: 5}, counts{pods: 5, available: 4}, plan.Urgent, plan.Urgent},
		"is shrinking":            {counts{pods: 9, available: 2}, counts{pods: 7, available: 2}, plan.Awaited, plan.Routine},
		"has some more available": {counts{pods: 5, available: 1}, counts{pods: 5, available: 2}, plan.Awaited, plan.Routine},
		"is still creating":       {counts{pods: 1, available: 0}, counts{pods: 4, available: 0}, plan.Routine, plan.Routine},
	} {
		t.Run(name, func(t *testing.T) {
			o, other := seeing(web(5)), web(1)
			alone := urgency(o, status(c.old), status(c.next))
			o.set.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(&appsv1.Deployment{ObjectMeta: pt.Meta("d")})}
			other.UID = "other"
			o.siblings = []*slim.ReplicaSet{slim.NewReplicaSet(o.set), slim.NewReplicaSet(other)}
			if inRollout := urgency(o, status(c.old), status(c.next)); inRollout != c.inRollout || alone != c.alone {
				t.Errorf("got %d in a rollout and %d alone, want %d and %d", inRollout, alone, c.inRollout, c.alone)
			}
		})
	}
}

func TestTheOnlySetOfADeploymentReportsItsLastPodSoon(t *testing.T) {
	o := seeing(web(5))
	o.set.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(&appsv1.Deployment{ObjectMeta: pt.Meta("d")})}
	o.siblings = []*slim.ReplicaSet{slim.NewReplicaSet(o.set)}
	for pods, want := range map[int32]plan.Urgency{4: plan.Routine, 5: plan.Awaited} {
		if got := urgency(o, appsv1.ReplicaSetStatus{}, appsv1.ReplicaSetStatus{ObservedGeneration: 1, Replicas: pods}); got != want {
			t.Errorf("with %d pods of 5 the urgency is %d, want %d", pods, got, want)
		}
	}
}
