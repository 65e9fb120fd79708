package harness

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// Pods is a list of pods with filters that chain: len(pods.Active().WithImage("v2")).
type Pods []*corev1.Pod

// Where keeps the pods for which keep is true.
func (p Pods) Where(keep func(*corev1.Pod) bool) Pods { return filter(p, keep) }

// Unfinished keeps the pods that are not Succeeded or Failed: the active and the terminating.
func (p Pods) Unfinished() Pods {
	return p.Where(func(pod *corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
	})
}

// Active keeps the unfinished pods that have not been deleted.
func (p Pods) Active() Pods {
	return p.Unfinished().Where(func(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil })
}

// Terminating keeps the unfinished pods that have been deleted.
func (p Pods) Terminating() Pods {
	return p.Unfinished().Where(func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// Ready keeps the active pods that are ready.
func (p Pods) Ready() Pods {
	return p.Active().Where(func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
	})
}

// InPhase keeps the pods in a phase.
func (p Pods) InPhase(phase corev1.PodPhase) Pods {
	return p.Where(func(pod *corev1.Pod) bool { return pod.Status.Phase == phase })
}

// WithImage keeps the pods whose first container has the image.
func (p Pods) WithImage(image string) Pods {
	return p.Where(func(pod *corev1.Pod) bool { return ImageOf(pod) == image })
}

// WithLabel keeps the pods that have the label.
func (p Pods) WithLabel(key, value string) Pods {
	return p.Where(func(pod *corev1.Pod) bool { return pod.Labels[key] == value })
}

// OwnedBy keeps the pods that owner controls.
func (p Pods) OwnedBy(owner metav1.Object) Pods {
	return p.Where(func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, owner) })
}

// OnNode keeps the pods that are bound or, like a new daemon pod, pinned to the node.
func (p Pods) OnNode(name string) Pods {
	return p.Where(func(pod *corev1.Pod) bool { return apimodel.NodeOf(pod) == name })
}

// Named returns the last pod with the name, or nil.
func (p Pods) Named(name string) *corev1.Pod {
	for _, pod := range slices.Backward(p) {
		if pod.Name == name {
			return pod
		}
	}
	return nil
}

// Names returns the pods' names, in the list's order.
func (p Pods) Names() []string { return lines(p, (*corev1.Pod).GetName) }

// ImageOf is the image of the pod's first container.
func ImageOf(pod *corev1.Pod) string { return pod.Spec.Containers[0].Image }
