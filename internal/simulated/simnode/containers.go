package simnode

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// ExitBySIGKILL is the exit code of a container that was killed.
const ExitBySIGKILL = 137

const (
	firstRestartDelay   = 250 * time.Millisecond
	longestRestartDelay = 5 * time.Minute
	exitBySIGTERM       = 143

	reasonCreating     = "ContainerCreating"
	reasonInitializing = "PodInitializing"
	reasonCrashLoop    = "CrashLoopBackOff"
)

// A containerState is what a container is doing. It has no times: report.containerStatus adds those.
type containerState struct {
	corev1.ContainerState
	ready    bool
	restarts int32
	// lastExit ended the run before the latest restart.
	lastExit *corev1.ContainerStateTerminated
}

func waiting(reason, message string) containerState {
	return containerState{ContainerState: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}}
}

func running(ready bool) containerState {
	return containerState{ContainerState: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}, ready: ready}
}

func exited(fate Fate) containerState {
	reason := "Error"
	if fate.exitCode == 0 {
		reason = "Completed"
	}
	return terminated(&corev1.ContainerStateTerminated{ExitCode: fate.exitCode, Reason: cmp.Or(fate.reason, reason), Message: fate.message})
}

func terminated(how *corev1.ContainerStateTerminated) containerState {
	return containerState{ContainerState: corev1.ContainerState{Terminated: how}}
}

func failingToPull(fate Fate) containerState {
	return waiting(cmp.Or(fate.reason, "ImagePullBackOff"), cmp.Or(fate.message, "Back-off pulling image"))
}

func (s containerState) hasStarted() bool { return s.Waiting == nil || s.lastExit != nil }
func (s containerState) succeeded() bool  { return s.Terminated != nil && s.Terminated.ExitCode == 0 }
func (s containerState) failed() bool     { return s.Terminated != nil && s.Terminated.ExitCode != 0 }

// letsNextStart tells whether an init container in this state lets the next container start.
func (s containerState) letsNextStart(container corev1.Container) bool {
	return s.succeeded() || (isSidecar(container) && s.hasStarted())
}

func isSidecar(initContainer corev1.Container) bool {
	return initContainer.RestartPolicy != nil && *initContainer.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// containerStates are in the order of the pod's spec.
type containerStates struct{ init, main []containerState }

func (s containerStates) phase() corev1.PodPhase {
	notOver := func(state containerState) bool { return state.Terminated == nil }
	switch {
	case slices.ContainsFunc(s.init, containerState.failed):
		return corev1.PodFailed
	case slices.ContainsFunc(s.main, func(state containerState) bool { return !state.hasStarted() }):
		return corev1.PodPending
	case slices.ContainsFunc(s.main, notOver):
		return corev1.PodRunning
	case slices.ContainsFunc(s.main, containerState.failed):
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}

// allIn puts every container in one state.
func (r *report) allIn(state containerState) containerStates {
	one := []containerState{state}
	return containerStates{slices.Repeat(one, len(r.pod.Spec.InitContainers)), slices.Repeat(one, len(r.pod.Spec.Containers))}
}

// playContainers returns the containers' states age after the first began. Init containers run in turn, then the others together.
func (r *report) playContainers(age time.Duration) containerStates {
	states := r.allIn(waiting(reasonInitializing, ""))
	for i, container := range r.pod.Spec.InitContainers {
		fate, policy := r.fate.containers.get(container.Name), corev1.RestartPolicyOnFailure
		switch {
		case isSidecar(container):
			fate, policy = fate.over(Ready()), corev1.RestartPolicyAlways
		case r.clock.wasRunning:
			fate = Exit(0)
		case r.pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
			fate, policy = fate.over(Exit(0)), corev1.RestartPolicyNever
		default:
			fate = fate.over(Exit(0))
		}
		states.init[i] = r.play(container, fate, policy, age)
		if !states.init[i].letsNextStart(container) && !r.clock.wasRunning {
			return states
		}
		if isSidecar(container) {
			age = max(0, age-fate.startDelay())
		} else {
			age = max(0, age-fate.delay)
		}
	}
	shared := Ready()
	switch r.fate.outcome {
	case exit:
		shared = Exit(r.fate.exitCode).After(r.fate.delay).WithReason(r.fate.reason).WithMessage(r.fate.message)
	case neverReady:
		shared = NeverReady()
	}
	for i, container := range r.pod.Spec.Containers {
		states.main[i] = r.play(container, r.fate.containers.get(container.Name).over(shared), r.pod.Spec.RestartPolicy, age)
		states.main[i].restarts = max(states.main[i].restarts, r.fate.restarts)
	}
	return states
}

// play returns the state of a container whose turn came age ago.
func (r *report) play(container corev1.Container, fate Fate, policy corev1.RestartPolicy, age time.Duration) containerState {
	restarts := policy == corev1.RestartPolicyAlways || (policy == corev1.RestartPolicyOnFailure && fate.exitCode != 0)
	before := r.statusBefore(container.Name)
	if ended := before.State.Terminated; ended != nil && policy != corev1.RestartPolicyAlways {
		if ended.ExitCode == 0 || policy == corev1.RestartPolicyNever {
			return terminated(ended) // The restart policy forbids a restart, even if the fate has changed.
		}
	}
	due := r.hasPassed(fate.delay, age)
	switch {
	case fate.outcome == exit && !due:
		return running(true)
	case fate.outcome == exit && restarts:
		return r.restarting(fate, age-fate.delay)
	case fate.outcome == exit:
		return exited(fate)
	case !due && before.State.Running != nil:
		return running(before.Ready)
	case !due:
		return waiting(reasonCreating, "")
	case fate.outcome == imagePullFailure:
		return failingToPull(fate)
	}
	return running(fate.outcome == ready)
}

// restarting is the state of a container that first exited elapsed ago. It backs off, runs as long again, and so on.
func (r *report) restarting(fate Fate, elapsed time.Duration) containerState {
	state, restarts := waiting(reasonCrashLoop, "back-off restarting failed container"), int32(1)
	for backoff := firstRestartDelay; r.fate.restarts == 0 && r.hasPassed(backoff, elapsed); backoff = min(2*backoff, longestRestartDelay) {
		if !r.hasPassed(backoff+fate.delay, elapsed) {
			state = running(true)
			break
		}
		elapsed -= backoff + fate.delay
		restarts++
	}
	state.restarts, state.lastExit = restarts, exited(fate).Terminated
	return state
}

// stopContainers ends the containers that have not ended. One that waits for a restart keeps its last exit.
func (r *report) stopContainers(states containerStates, exitCode int32) containerStates {
	stop := func(state *containerState, container corev1.Container, exitCode int32) {
		switch before := r.statusBefore(container.Name).State.Terminated; {
		case before != nil:
			*state = terminated(before)
		case state.Waiting != nil && state.lastExit != nil:
			*state = terminated(state.lastExit)
		case state.Terminated == nil:
			*state = exited(Exit(exitCode))
		}
	}
	// The containers behind an init container that has not finished never ran.
	initializing := false
	for i, container := range r.pod.Spec.InitContainers {
		switch before := r.statusBefore(container.Name); {
		case before.State.Waiting != nil && before.RestartCount == 0:
			states.init[i], initializing = waiting(before.State.Waiting.Reason, before.State.Waiting.Message), true
		case isSidecar(container):
			states.init[i] = exited(Exit(0))
		case before.State.Running != nil || before.RestartCount > 0:
			stop(&states.init[i], container, exitCode)
			initializing = initializing || !states.init[i].succeeded()
		default:
			stop(&states.init[i], container, 0)
		}
	}
	for i, container := range r.pod.Spec.Containers {
		if initializing {
			states.main[i] = exited(Exit(ExitBySIGKILL).WithReason("ContainerStatusUnknown"))
		}
		stop(&states.main[i], container, exitCode)
	}
	return states
}
