package simnode

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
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

// A containerState is what a container is doing. Only that of a process has times: report.containerStatus adds the others.
type containerState struct {
	corev1.ContainerState
	ready bool
	// isStarting is set while a startup probe has not passed, and neverStarted until it has in any run.
	isStarting, neverStarted bool
	restarts                 int32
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
	return s.succeeded() || (isSidecar(container) && s.hasStarted() && !s.neverStarted)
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
			fate, policy = fate.Over(Ready()), corev1.RestartPolicyAlways
		case r.clock.wasRunning:
			fate = Exit(0)
		case r.pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
			fate, policy = fate.Over(Exit(0)), corev1.RestartPolicyNever
		default:
			fate = fate.Over(Exit(0))
		}
		states.init[i] = r.play(container, fate, policy, age)
		if !states.init[i].letsNextStart(container) && !r.clock.wasRunning {
			return states
		}
		if end := r.processes[container.Name].Exit; isSidecar(container) {
			age = max(0, age-fate.startDelay())
		} else if end != nil {
			age = min(age, time.Since(end.At))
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
		states.main[i] = r.play(container, r.fate.containers.get(container.Name).Over(shared), r.pod.Spec.RestartPolicy, age)
		states.main[i].restarts = max(states.main[i].restarts, r.fate.restarts)
	}
	return states
}

// play returns the state of a container whose turn came age ago.
func (r *report) play(container corev1.Container, fate Fate, policy corev1.RestartPolicy, age time.Duration) containerState {
	before := r.statusBefore(container.Name)
	if ended := before.State.Terminated; ended != nil && policy != corev1.RestartPolicyAlways {
		if ended.ExitCode == 0 || policy == corev1.RestartPolicyNever {
			return terminated(ended) // The restart policy forbids a restart, even if the fate has changed.
		}
	}
	if fate.outcome == runs {
		return r.playProcess(container, fate.program, policy)
	}
	due := r.hasPassed(fate.delay, age)
	switch {
	case fate.outcome == exit && !due:
		return running(true)
	case fate.outcome == exit:
		return r.playExits(fate, policy, age-fate.delay)
	case !due && before.State.Running != nil:
		return running(before.Ready)
	case !due:
		return waiting(reasonCreating, "")
	case fate.outcome == imagePullFailure:
		return failingToPull(fate)
	}
	return running(fate.outcome == ready)
}

// afterExit returns the state of a container, simulated or real, that exited for the nth time elapsed ago, and whether its restart is due.
func (r *report) afterExit(end *corev1.ContainerStateTerminated, nth int32, policy corev1.RestartPolicy, elapsed time.Duration) (_ containerState, restartIsDue bool) {
	if policy == corev1.RestartPolicyNever || (policy == corev1.RestartPolicyOnFailure && end.ExitCode == 0) {
		return terminated(end), false
	}
	state := waiting(reasonCrashLoop, "back-off restarting failed container")
	state.restarts, state.lastExit = nth, end
	return state, r.hasPassed(restartDelay(nth), elapsed)
}

func restartDelay(nth int32) time.Duration {
	return plan.Doubling(firstRestartDelay, longestRestartDelay, int(nth))
}

// playExits returns the state of a simulated container that first exited elapsed ago. It backs off, runs as long again, and so on.
func (r *report) playExits(fate Fate, policy corev1.RestartPolicy, elapsed time.Duration) containerState {
	for nth := int32(1); ; nth++ {
		state, restartIsDue := r.afterExit(exited(fate).Terminated, nth, policy, elapsed)
		if !restartIsDue || r.fate.restarts != 0 {
			return state
		}
		if elapsed -= restartDelay(nth); !r.hasPassed(fate.delay, elapsed) {
			state.ContainerState, state.ready = running(true).ContainerState, true
			return state
		}
		elapsed -= fate.delay
	}
}

// stopContainers ends the containers that have not ended. One that waits for a restart keeps its last exit.
func (r *report) stopContainers(states containerStates, exitCode int32) containerStates {
	stop := func(state *containerState, container corev1.Container, exitCode int32) {
		switch before := r.statusBefore(container.Name).State.Terminated; {
		case before != nil:
			*state = terminated(before)
		case r.processes[container.Name].Exit != nil && r.fate.runsContainer(container.Name):
			*state = terminated(r.processes[container.Name].Exit.terminated())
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
		case before.State.Running != nil || before.RestartCount > 0 || r.fate.runsContainer(container.Name):
			stop(&states.init[i], container, exitCode)
			initializing = initializing || !states.init[i].succeeded()
		default:
			stop(&states.init[i], container, 0)
		}
	}
	for i, container := range r.pod.Spec.Containers {
		if _, hasRun := r.processes[container.Name]; initializing || (r.fate.runsContainer(container.Name) && !hasRun) {
			states.main[i] = exited(Exit(ExitBySIGKILL).WithReason("ContainerStatusUnknown"))
		}
		stop(&states.main[i], container, exitCode)
	}
	return states
}
