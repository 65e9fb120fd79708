package driver

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetReady reports a pod's readiness as a kubelet does: the time moves only if the answer has changed.
func SetReady(status *corev1.PodStatus, ready bool, now metav1.Time) {
	value := corev1.ConditionFalse
	if ready {
		value = corev1.ConditionTrue
	}
	if len(status.Conditions) == 0 || status.Conditions[0].Type != corev1.PodReady || status.Conditions[0].Status != value {
		status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: value, LastTransitionTime: now}}
	}
}

// Run reports that a pod is running.
func Run(pod *corev1.Pod, ready bool, now metav1.Time) {
	pod.Status.Phase, pod.Status.StartTime = corev1.PodRunning, cmp.Or(pod.Status.StartTime, &now)
	SetReady(&pod.Status, ready, now)
}

// End reports that all of a pod's containers have exited with that code.
func End(pod *corev1.Pod, exitCode int32, now metav1.Time) {
	Run(pod, false, now)
	pod.Status.Phase = corev1.PodFailed
	if exitCode == 0 {
		pod.Status.Phase = corev1.PodSucceeded
	}
	exit := &corev1.ContainerStateTerminated{ExitCode: exitCode, StartedAt: *pod.Status.StartTime, FinishedAt: now}
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{Name: container.Name, State: corev1.ContainerState{Terminated: exit}})
	}
}
