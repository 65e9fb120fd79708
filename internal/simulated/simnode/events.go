package simnode

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/tools/reference"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// events sends what the scheduler and the kubelets would. Without a broadcaster it does nothing.
type events struct{ broadcaster record.EventBroadcaster }

func (e events) send(source corev1.EventSource, about object.API, fieldPath, eventType, reason, message string) {
	if e.broadcaster == nil {
		return
	}
	if subject, err := reference.GetPartialReference(scheme.Scheme, about, fieldPath); err == nil {
		e.broadcaster.NewRecorder(scheme.Scheme, source).Event(subject, eventType, reason, message)
	}
}

func (e events) invalidFate(about object.API, problem error) {
	e.send(corev1.EventSource{Component: "testcluster"}, about, "", corev1.EventTypeWarning, "InvalidFate", problem.Error())
}

func (e events) fromScheduler(pod *corev1.Pod, eventType, reason, message string) {
	e.send(corev1.EventSource{Component: corev1.DefaultSchedulerName}, pod, "", eventType, reason, message)
}

func (e events) fromNodeController(about object.API, eventType, reason, message string) {
	e.send(corev1.EventSource{Component: "node-controller"}, about, "", eventType, reason, message)
}

// fromKubelet is about one container, or about the pod if container is "".
func (e events) fromKubelet(pod *corev1.Pod, container, eventType, reason, message string) {
	var fieldPath string
	if isInitContainer(pod, container) {
		fieldPath = "spec.initContainers{" + container + "}"
	} else if container != "" {
		fieldPath = "spec.containers{" + container + "}"
	}
	e.send(corev1.EventSource{Component: "kubelet", Host: pod.Spec.NodeName}, pod, fieldPath, eventType, reason, message)
}

// stopping announces the end of the containers that run.
func (e events) stopping(pod *corev1.Pod) {
	for _, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		if status.State.Running != nil {
			e.fromKubelet(pod, status.Name, corev1.EventTypeNormal, "Killing", "Stopping container "+status.Name)
		}
	}
}

// reported announces what is new in a report on a pod that has not been deleted.
func (e events) reported(r *report) {
	if e.broadcaster == nil {
		return
	}
	if r.status.Phase == corev1.PodFailed && r.status.Reason != "" {
		e.fromKubelet(r.pod, "", corev1.EventTypeWarning, r.status.Reason, r.status.Message)
		e.stopping(r.pod)
		return
	}
	for _, status := range r.status.InitContainerStatuses {
		e.containerChanged(r.pod, r.statusBefore(status.Name), status)
	}
	for _, status := range r.status.ContainerStatuses {
		before := r.statusBefore(status.Name)
		e.containerChanged(r.pod, before, status)
		// The probes of a process send their own events.
		if failsReadiness(status) && !failsReadiness(before) && !r.fate.runsContainer(status.Name) {
			e.fromKubelet(r.pod, status.Name, corev1.EventTypeWarning, "Unhealthy", "Readiness probe failed")
		}
	}
}

func failsReadiness(c corev1.ContainerStatus) bool { return c.State.Running != nil && !c.Ready }

func (e events) containerChanged(pod *corev1.Pod, before, now corev1.ContainerStatus) {
	hasNewID := now.ContainerID != "" && now.ContainerID != before.ContainerID
	justStopped := before.State.Running != nil && now.State.Running == nil
	if hasNewID && !justStopped {
		e.fromKubelet(pod, now.Name, corev1.EventTypeNormal, "Pulled", fmt.Sprintf("Container image %q already present on machine", now.Image))
		e.fromKubelet(pod, now.Name, corev1.EventTypeNormal, "Created", "Created container: "+now.Name)
		e.fromKubelet(pod, now.Name, corev1.EventTypeNormal, "Started", "Started container "+now.Name)
	}
	wait := now.State.Waiting
	if wait == nil || wait.Reason == reasonCreating || wait.Reason == reasonInitializing {
		return
	}
	if wait.Reason == reasonCrashLoop && now.RestartCount != before.RestartCount {
		e.fromKubelet(pod, now.Name, corev1.EventTypeWarning, "BackOff",
			fmt.Sprintf("Back-off restarting failed container %s in pod %s_%s(%s)", now.Name, pod.Name, pod.Namespace, pod.UID))
	} else if wait.Reason != reasonCrashLoop && (before.State.Waiting == nil || before.State.Waiting.Reason != wait.Reason) {
		e.fromKubelet(pod, now.Name, corev1.EventTypeWarning, "Failed", fmt.Sprintf("Error: %s (image %q): %s", wait.Reason, now.Image, wait.Message))
	}
}
