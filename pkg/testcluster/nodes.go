package testcluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const defaultNodes = 3

// Node describes a simulated node. It is Ready, and has room for any number of pods.
type Node struct {
	// Name is required.
	Name string
	// Labels are laid over those that a kubelet sets: the host name, linux and amd64.
	Labels map[string]string
	// Taints keep away new pods that do not tolerate them.
	Taints []corev1.Taint
}

func simulatedNodes(nodes []Node) (simulated []simnode.Node) {
	if nodes == nil {
		return simnode.Nodes(defaultNodes)
	}
	for _, node := range nodes {
		simulated = append(simulated, simnode.Node(node))
	}
	return simulated
}

// FailNode cuts a node off, and returns once it is NotReady and tainted unreachable. Its pods turn unready and are
// evicted: at once if they have the default toleration of 300 s, and otherwise when their toleration ends. As in a real cluster
// they then stay Terminating until the node is restored or deleted, so a Deployment replaces them and a StatefulSet waits.
func (c *Cluster) FailNode(ctx context.Context, name string) error {
	if err := c.cluster.Nodes.SetNodeFailed(ctx, name, true); err != nil {
		return fmt.Errorf("testcluster: failing node %s: %w", name, err)
	}
	return nil
}

// RestoreNode undoes FailNode, and returns once the node takes pods. Its evicted pods then go, and the others recover.
func (c *Cluster) RestoreNode(ctx context.Context, name string) error {
	if err := c.cluster.Nodes.SetNodeFailed(ctx, name, false); err != nil {
		return fmt.Errorf("testcluster: restoring node %s: %w", name, err)
	}
	return nil
}
