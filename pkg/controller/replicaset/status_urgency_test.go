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
	type counts = appsv1.ReplicaSetStatus
	at := func(generation int64, replicas, available int32) counts {
		return counts{ObservedGeneration: generation, Replicas: replicas, AvailableReplicas: available}
	}
	failing := at(2, 3, 3)
	failing.Conditions = make([]appsv1.ReplicaSetCondition, 1)
	// Each set has five replicas.
	for name, c := range map[string]struct {
		old, next        counts
		inRollout, alone plan.Urgency
	}{
		"has grown":               {at(1, 3, 3), at(2, 5, 3), plan.Awaited, plan.Urgent},
		"has its last pod":        {at(2, 4, 0), at(2, 5, 0), plan.Awaited, plan.Urgent},
		"has all available":       {at(2, 5, 4), at(2, 5, 5), plan.Urgent, plan.Urgent},
		"cannot grow":             {at(2, 3, 3), failing, plan.Urgent, plan.Urgent},
		"has shrunk":              {at(1, 8, 2), at(2, 5, 2), plan.Urgent, plan.Urgent},
		"has fewer available":     {at(2, 5, 5), at(2, 5, 4), plan.Urgent, plan.Urgent},
		"is shrinking":            {at(2, 9, 2), at(2, 7, 2), plan.Awaited, plan.Routine},
		"has some more available": {at(2, 5, 1), at(2, 5, 2), plan.Awaited, plan.Routine},
		"is still creating":       {at(2, 1, 0), at(2, 4, 0), plan.Routine, plan.Routine},
	} {
		t.Run(name, func(t *testing.T) {
			o, other := seeing(web(5)), web(1)
			alone := urgency(o, c.old, c.next)
			o.set.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(&appsv1.Deployment{ObjectMeta: pt.Meta("d")})}
			other.UID = "other"
			o.siblings = []*slim.ReplicaSet{slim.NewReplicaSet(o.set), slim.NewReplicaSet(other)}
			if inRollout := urgency(o, c.old, c.next); inRollout != c.inRollout || alone != c.alone {
				t.Errorf("got %d in a rollout and %d alone, want %d and %d", inRollout, alone, c.inRollout, c.alone)
			}
		})
	}
}
