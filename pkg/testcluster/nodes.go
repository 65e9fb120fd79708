package testcluster

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const (
	defaultNodes = 3
	clusterLabel = object.AnnotationPrefix + "testcluster"
)

// Node describes a simulated node. It is Ready, and has room for any number of pods.
type Node struct {
	// Name is required.
	Name string
	// Labels are laid over those that a kubelet sets: the host name, linux and amd64.
	Labels map[string]string
	// Taints keep away new pods that do not tolerate them.
	Taints []corev1.Taint
}

func (c *Cluster) describe(nodes []Node) (described []simnode.Node) {
	if nodes == nil {
		described = simnode.Nodes(defaultNodes)
	}
	for _, node := range nodes {
		described = append(described, simnode.Node(node))
	}
	for i := range described {
		labels := map[string]string{clusterLabel: c.id}
		maps.Copy(labels, described[i].Labels)
		described[i].Labels = labels
	}
	return described
}
