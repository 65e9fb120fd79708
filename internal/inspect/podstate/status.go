package podstate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
)

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func containerStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func stateOf(pod *corev1.Pod, container containerTrouble) (state, message string) {
	switch scheduled := conditionOf(pod, corev1.PodScheduled); {
	case pod.Status.Phase == corev1.PodSucceeded:
		return Succeeded, ""
	case pod.DeletionTimestamp != nil:
		return Terminating, ""
	case pod.Status.Phase == corev1.PodFailed:
		return cmp.Or(pod.Status.Reason, "failed"), cmp.Or(pod.Status.Message, container.message)
	case conditionOf(pod, corev1.PodReady).Status == corev1.ConditionTrue:
		return Ready, ""
	case len(pod.Spec.SchedulingGates) > 0:
		var gates []string
		for _, gate := range pod.Spec.SchedulingGates {
			gates = append(gates, gate.Name)
		}
		return corev1.PodReasonSchedulingGated, "it is not scheduled until these gates are removed: " + strings.Join(gates, ", ")
	case pod.Spec.NodeName == "":
		return cmp.Or(scheduled.Reason, NotScheduled), scheduled.Message
	case container.state != "":
		return container.state, container.message
	case pod.Status.Phase == corev1.PodPending:
		return Pending, ""
	default:
		return NotReady, conditionOf(pod, corev1.PodReady).Message
	}
}

func whyStillThere(pod *corev1.Pod) string {
	if len(pod.Finalizers) > 0 {
		return "its grace period is over, and it stays until these finalizers are removed: " + strings.Join(pod.Finalizers, ", ")
	}
	return "its grace period is over, and node " + pod.Spec.NodeName + " has not confirmed that it has stopped"
}

// containerTrouble describes the first container that waits or has failed. If there is none, only logs is set, for the first unready container.
type containerTrouble struct {
	state, message, logs string
}

func containerTroubleOf(pod *corev1.Pod) (unready containerTrouble) {
	for _, status := range containerStatuses(pod) {
		waiting, ended := status.State.Waiting, cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		var exit, logs string
		if ended != nil && ended.ExitCode != 0 {
			exit = fmt.Sprintf("container %s exited with code %d (%s)", status.Name, ended.ExitCode, cmp.Or(ended.Reason, "Error"))
			logs = containerFlag(status.Name)
		}
		switch {
		case waiting != nil && waiting.Reason != "PodInitializing":
			if logs != "" {
				logs += " --previous"
			}
			return containerTrouble{waiting.Reason, words.Joined("; ", waiting.Message, exit), logs}
		case status.State.Terminated != nil && exit != "":
			return containerTrouble{"exited", exit, logs}
		case status.State.Running != nil && !status.Ready && unready.logs == "":
			unready.logs = containerFlag(status.Name)
		}
	}
	return unready
}

// containerFlag quotes the name, as the server checks those in a pod's spec and not those in its status.
func containerFlag(name string) string { return "-c " + words.Quote(name) }

// closedReadinessGate describes the first gate that keeps a pod with ready containers from being ready, or returns "".
func closedReadinessGate(pod *corev1.Pod) string {
	if conditionOf(pod, corev1.ContainersReady).Status == corev1.ConditionFalse {
		return ""
	}
	for _, gate := range pod.Spec.ReadinessGates {
		switch c := conditionOf(pod, gate.ConditionType); {
		case c.Type == "":
			return fmt.Sprintf("its readiness gate %s is closed, as nothing has set that condition", gate.ConditionType)
		case c.Status != corev1.ConditionTrue:
			return fmt.Sprintf("its readiness gate %s is %s%s", gate.ConditionType, c.Status, words.Bracketed(c.Reason, c.Message))
		}
	}
	return ""
}
