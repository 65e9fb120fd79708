package rules

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// NewPod returns a pod of owner, made from template. Its labels, annotations and finalizers are copies, and the maps
// are not nil. Its spec shares memory with the template: replace what must differ, and change nothing in place.
func NewPod(owner metav1.Object, template *corev1.PodTemplateSpec) *corev1.Pod {
	prefix := owner.GetName() + "-"
	if len(validation.NameIsDNSSubdomain(prefix, true)) > 0 {
		prefix = owner.GetName()
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       owner.GetNamespace(),
			GenerateName:    prefix,
			Labels:          Merged(template.Labels),
			Annotations:     Merged(template.Annotations),
			Finalizers:      slices.Clone(template.Finalizers),
			OwnerReferences: []metav1.OwnerReference{object.ControllerRef(owner)},
		},
		Spec: template.Spec,
	}
}

// CreatePod plans to create pod under a generated name, with the usual events.
// slot is what the pod is for: a node, an index, or "" for any replica.
func CreatePod(pod *corev1.Pod, slot string) plan.Write {
	write := plan.CreateObject(pod).Announce(plan.Normal("SuccessfulCreate", "Created pod: ")).OrWarn("FailedCreate", "Error creating: ")
	write.Slot = slot
	return write
}

// DeletePod plans to delete pod, with the usual events. The caller adds the reason, with Because.
func DeletePod(pod *slim.Pod) plan.Write {
	return plan.DeleteObject(pod).Announce(plan.Normal("SuccessfulDelete", "Deleted pod: %s", pod.Name)).OrWarn("FailedDelete", "Error deleting: ")
}

// Merged returns a new map with the entries of all layers. Later ones win.
func Merged(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}
