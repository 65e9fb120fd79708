package podstate

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// A status has a container's count of restarts, but only the times of its last run. These limits recognise a restart loop from so little.
const (
	manyRestarts = 3
	// A crash after a longRun is no part of a loop, however many crashes came before it.
	longRun = time.Hour
	// A container has recovered once it has run for twice as long as the last time, and at least for steadyRun.
	steadyRun = 5 * time.Minute
)

// endedWithNode is the reason that a container's last run has after its node has rebooted.
const endedWithNode = "Unknown"

// RestartLoop is a container that keeps restarting.
type RestartLoop struct {
	Container string
	Restarts  int32
	// ExitCode and Reason are those of the last run. Logs has the flags with which kubectl logs shows that run.
	ExitCode     int32
	Reason, Logs string
}

// restartLoopOf returns nil if no container keeps restarting. It looks only at running containers, since any other shows its crash in its state.
func restartLoopOf(pod *corev1.Pod, now time.Time) *RestartLoop {
	if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return nil
	}
	for _, status := range containerStatuses(pod) {
		if keepsRestarting(status, now) {
			last := status.LastTerminationState.Terminated
			return &RestartLoop{Container: status.Name, Restarts: status.RestartCount, ExitCode: last.ExitCode, Reason: last.Reason, Logs: containerFlag(status.Name) + " --previous"}
		}
	}
	return nil
}

func keepsRestarting(status corev1.ContainerStatus, now time.Time) bool {
	running, last := status.State.Running, status.LastTerminationState.Terminated
	if running == nil || last == nil || status.RestartCount < manyRestarts || last.Reason == endedWithNode {
		return false
	}
	var lastRun time.Duration
	// A container that could not be started has no start time, or the start of 1970.
	if last.StartedAt.Unix() > 0 {
		lastRun = last.FinishedAt.Sub(last.StartedAt.Time)
	}
	return lastRun < longRun && now.Sub(running.StartedAt.Time) < max(2*lastRun, steadyRun)
}
