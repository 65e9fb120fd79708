package slim

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Node is what decides whether a pod belongs on a node.
type Node struct {
	Identity
	Labels map[string]string
	Taints []corev1.Taint
}

// NewNode returns the record of node.
func NewNode(node *corev1.Node) *Node {
	taints := slices.Clone(node.Spec.Taints)
	for i := range taints {
		taints[i].TimeAdded = nil
	}
	labels := make(map[string]string, len(node.Labels))
	for key, value := range node.Labels {
		labels[intern(key)] = intern(value)
	}
	return &Node{Identity: identityOf(node), Labels: labels, Taints: taints}
}

// Kind implements object.Record.
func (*Node) Kind() object.Kind { return object.Node }

// Meta implements object.Record. Nothing adopts a node, so its labels need no index.
func (*Node) Meta() object.Meta { return object.Meta{Labels: Labels{}} }

// Same reports whether the two states differ in their version only.
func (n *Node) Same(other *Node) bool {
	return maps.Equal(n.Labels, other.Labels) && slices.Equal(n.Taints, other.Taints)
}
