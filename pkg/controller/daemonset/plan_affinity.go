package daemonset

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
