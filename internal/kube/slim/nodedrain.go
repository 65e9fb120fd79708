package slim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// NodeDrain says whether a node is being emptied, or is marked for that.
type NodeDrain struct {
	Identity
	Draining bool
}

// NewNodeDrain returns the record of a node.
func NewNodeDrain(node *corev1.Node) *NodeDrain {
	// Karpenter and cluster-autoscaler taint a node that they are about to drain, and need not cordon it.
	tainted := slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Key == "karpenter.sh/disrupted" || taint.Key == "ToBeDeletedByClusterAutoscaler"
	})
	inProgress := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == "DrainInProgress" && c.Status == corev1.ConditionTrue
	})
	return &NodeDrain{Identity: identityOf(node), Draining: node.Spec.Unschedulable || tainted || inProgress}
}

// Same reports whether two records of one node are alike.
func (n *NodeDrain) Same(other *NodeDrain) bool { return n.Draining == other.Draining }

// Kind implements object.Record.
func (*NodeDrain) Kind() object.Kind { return object.Node }

// Meta implements object.Record.
func (*NodeDrain) Meta() object.Meta { return object.Meta{Labels: Labels{}} }
