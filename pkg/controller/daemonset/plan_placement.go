package daemonset

import (
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// fit says what a node may do with a set's pods.
type fit int

const (
	// unfit nodes lose their pods.
	unfit fit = iota
	// keepOnly nodes keep the pod that they have, and get no other.
	keepOnly
	// eligible nodes should have a pod.
	eligible
)

// placement is the part of a template that picks nodes.
type placement struct {
	nodeName    string
	affinity    nodeaffinity.RequiredNodeAffinity
	tolerations []corev1.Toleration
	// probe is reused for each node, because the affinity matcher takes a whole Node and we keep only records.
	probe corev1.Node
}

func newPlacement(spec *corev1.PodSpec) *placement {
	return &placement{
		nodeName:    spec.NodeName,
		affinity:    nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity),
		tolerations: rules.DaemonTolerations(spec),
	}
}

func (p *placement) fit(node *slim.Node) fit {
	p.probe.Name, p.probe.Labels = node.Name, node.Labels
	// A node selector term that cannot be parsed matches no node, as in the scheduler.
	if matches, _ := p.affinity.Match(&p.probe); !matches || p.nodeName != "" && p.nodeName != node.Name {
		return unfit
	}
	// The server stores a Gt or Lt toleration only where its feature is on, so any that we see is to be applied.
	const comparisons = true
	result := eligible
	for i := range node.Taints {
		switch taint := &node.Taints[i]; {
		case corev1helpers.TolerationsTolerateTaint(logr.Discard(), p.tolerations, taint, comparisons):
			// A tolerated taint changes nothing.
		case taint.Effect == corev1.TaintEffectNoExecute:
			return unfit
		case taint.Effect == corev1.TaintEffectNoSchedule:
			result = keepOnly
		}
	}
	return result
}

// pinned returns a copy of affinity that leaves the scheduler one node to choose from.
func pinned(affinity *corev1.Affinity, node string) *corev1.Affinity {
	var result corev1.Affinity
	var nodeAffinity corev1.NodeAffinity
	if affinity != nil {
		result = *affinity
	}
	if result.NodeAffinity != nil {
		nodeAffinity = *result.NodeAffinity
	}
	nodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchFields: []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}},
	}}}
	result.NodeAffinity = &nodeAffinity
	return &result
}
