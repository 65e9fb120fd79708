package slim

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestWhichNodesAreDraining(t *testing.T) {
	tainted := func(key string) corev1.Node {
		return corev1.Node{Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: key}}}}
	}
	inProgress := func(status corev1.ConditionStatus) corev1.Node {
		return corev1.Node{Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: "DrainInProgress", Status: status}}}}
	}
	for name, test := range map[string]struct {
		node corev1.Node
		want bool
	}{
		"cordoned":              {corev1.Node{Spec: corev1.NodeSpec{Unschedulable: true}}, true},
		"by Karpenter":          {tainted("karpenter.sh/disrupted"), true},
		"by cluster-autoscaler": {tainted("ToBeDeletedByClusterAutoscaler"), true},
		"with another taint":    {tainted(corev1.TaintNodeUnreachable), false},
		"with the condition":    {inProgress(corev1.ConditionTrue), true},
		"once that has ended":   {inProgress(corev1.ConditionFalse), false},
	} {
		if got := NewNodeDrain(&test.node).Draining; got != test.want {
			t.Errorf("%s: draining is %t", name, got)
		}
	}
}
