package slim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// NodeHealth says that a node exists, and whether its kubelet can still be expected to stop pods.
type NodeHealth struct {
	Identity
	// OutOfService is true of a node that is not ready, and that an operator has tainted as shut down.
	OutOfService bool
}

// NewNodeHealth returns the record of node.
func NewNodeHealth(node *corev1.Node) *NodeHealth {
	tainted := slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeOutOfService })
	return &NodeHealth{Identity: identityOf(node), OutOfService: tainted && !nodeIsReady(node)}
}

func nodeIsReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// Kind implements object.Record.
func (*NodeHealth) Kind() object.Kind { return object.Node }

// Meta implements object.Record.
func (*NodeHealth) Meta() object.Meta { return object.Meta{Labels: Labels{}} }

// Same reports whether the two states differ in their version only.
func (n *NodeHealth) Same(other *NodeHealth) bool { return n.OutOfService == other.OutOfService }
