package slim

import (
	"cmp"
	"fmt"
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
)

// Trouble says in the cluster's words what is wrong with an active pod or, failing that, why a container last restarted.
// It is "" for a pod that is well, or only starting.
func (p *Pod) Trouble() string {
	if p.trouble == (unique.Handle[string]{}) {
		return ""
	}
	return p.trouble.Value()
}

func troubleOf(pod *corev1.Pod) (trouble unique.Handle[string]) {
	var present, past string
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			present = condition.Reason
		}
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i := range statuses {
			present = cmp.Or(present, containerTrouble(&statuses[i]))
			if last := statuses[i].LastTerminationState.Terminated; last != nil {
				past = withExit(last.Reason, last)
			}
		}
	}
	if words := cmp.Or(present, past); words != "" {
		return unique.Make(words)
	}
	return trouble
}

func containerTrouble(status *corev1.ContainerStatus) string {
	waiting, ended, last := status.State.Waiting, status.State.Terminated, status.LastTerminationState.Terminated
	switch {
	case ended != nil && ended.ExitCode != 0:
		return withExit(ended.Reason, ended)
	case waiting == nil, slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, waiting.Reason):
		return ""
	case last != nil && last.Reason == "OOMKilled":
		return withExit(waiting.Reason+", "+last.Reason, last)
	case last != nil:
		return withExit(waiting.Reason, last)
	case waiting.Message != "":
		return fmt.Sprintf("%s, %.200s", waiting.Reason, waiting.Message)
	default:
		return waiting.Reason
	}
}

func withExit(reason string, exit *corev1.ContainerStateTerminated) string {
	return fmt.Sprintf("%s, exit %d", cmp.Or(reason, "Terminated"), exit.ExitCode)
}
