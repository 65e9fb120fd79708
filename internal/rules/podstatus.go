package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// PodStatus is what controllers change in the status of a pod. Zero fields are left alone, and so are other conditions.
type PodStatus struct {
	Phase              corev1.PodPhase `json:"phase,omitempty"`
	ObservedGeneration int64           `json:"observedGeneration,omitempty"`
	Conditions         []PodCondition  `json:"conditions,omitempty"`
}

// Key implements plan.Fields.
func (PodStatus) Key() string { return "status" }

// Summary implements plan.Fields.
func (s PodStatus) Summary() (words []string) {
	if s.Phase != "" {
		words = append(words, "phase="+string(s.Phase))
	}
	for _, condition := range s.Conditions {
		words = append(words, fmt.Sprint(condition.Type, "=", condition.Status))
	}
	return words
}

// PodCondition takes the place of the condition of its type. A nil Reason or Message removes the stored one.
type PodCondition struct {
	Type               corev1.PodConditionType `json:"type"`
	Status             corev1.ConditionStatus  `json:"status"`
	Reason             *string                 `json:"reason"`
	Message            *string                 `json:"message"`
	LastTransitionTime metav1.Time             `json:"lastTransitionTime"`
	ObservedGeneration int64                   `json:"observedGeneration,omitempty"`
}

// PatchPodStatus plans to change the status of a pod, unless the pod has changed: its kubelet may have reported something newer.
func PatchPodStatus(pod object.Object, status PodStatus) plan.Write {
	write := plan.PatchObject(pod, plan.Changes{Fields: status}).Unchanged()
	write.Subresource = "status"
	return write
}
