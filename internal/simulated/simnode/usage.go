package simnode

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// PodUsage is what the containers of a running pod use.
type PodUsage struct {
	// Pod must not be modified.
	Pod        *corev1.Pod
	Containers []ContainerUsage
}

// ContainerUsage is the CPU and the memory that a container uses.
type ContainerUsage struct {
	Name  string
	Usage corev1.ResourceList
}

// Usage reports on the pods that run in a namespace, or in all, and whose nodes answer.
func (s *Simulator) Usage(namespace string) (usage []PodUsage) {
	for _, pod := range s.podsIn(namespace) {
		if node := s.scheduler.node(pod.Spec.NodeName); pod.Status.Phase == corev1.PodRunning && node != nil && !hasFailed(node) {
			fate, _ := s.fateOf(pod) // syncPod reports the problem.
			usage = append(usage, PodUsage{Pod: pod, Containers: containerUsage(pod, fate)})
		}
	}
	return usage
}

// containerUsage books the pod's own usage to its first container, unless the fate sets a usage for that container.
func containerUsage(pod *corev1.Pod, fate Fate) (usage []ContainerUsage) {
	sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool { return !isSidecar(c) })
	for i, container := range slices.Concat(pod.Spec.Containers, sidecars) {
		own := fate.containers.get(container.Name)
		if i == 0 {
			own = own.Over(fate)
		}
		usage = append(usage, ContainerUsage{Name: container.Name, Usage: corev1.ResourceList{
			corev1.ResourceCPU:    *resource.NewMilliQuantity(own.milliCPU.value, resource.DecimalSI),
			corev1.ResourceMemory: *resource.NewQuantity(own.memoryBytes.value, resource.BinarySI),
		}})
	}
	return usage
}

// AnsweringNodes returns the nodes that have not failed. They must not be modified.
func (s *Simulator) AnsweringNodes() []*corev1.Node {
	return slices.DeleteFunc(s.nodes.All(), hasFailed)
}
