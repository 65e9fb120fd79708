package slim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// DrainingNode says that a node is being emptied, or is marked for that.
type DrainingNode struct {
	Identity
}

// NewDrainingNode returns nil for a node that is not draining.
func NewDrainingNode(node *corev1.Node) *DrainingNode {
	// Karpenter and cluster-autoscaler taint a node that they are about to drain, and need not cordon it.
	tainted := slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Key == "karpenter.sh/disrupted" || taint.Key == "ToBeDeletedByClusterAutoscaler"
	})
	inProgress := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == "DrainInProgress" && c.Status == corev1.ConditionTrue
	})
	if !node.Spec.Unschedulable && !tainted && !inProgress {
		return nil
	}
	return &DrainingNode{Identity: identityOf(node)}
}

// Kind implements object.Record.
func (*DrainingNode) Kind() object.Kind { return object.Node }

// Meta implements object.Record.
func (*DrainingNode) Meta() object.Meta { return object.Meta{Labels: Labels{}} }
