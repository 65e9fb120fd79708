package simnode

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	firstRestartDelay = 250 * time.Millisecond
	exitBySIGKILL     = 137
	exitBySIGTERM     = 143
)

// A report is the status that a kubelet would write for a pod now.
type report struct {
	pod    *corev1.Pod
	fate   Fate
	now    metav1.Time
	status *corev1.PodStatus
	// changesIn is how soon time alone changes the status; 0 is never.
	changesIn time.Duration
}

func newReport(pod *corev1.Pod, fate Fate, now time.Time) *report {
	return &report{pod: pod, fate: fate, now: metav1.NewTime(now).Rfc3339Copy(), status: pod.Status.DeepCopy()}
}

// live reports on a pod that got its node age ago and has not been deleted.
func (r *report) live(age time.Duration) {
	if age < r.fate.delay {
		r.changesIn = r.fate.delay - age
		if r.fate.outcome == exit || r.fate.outcome == evicted {
			r.running(true)
		} else {
			r.waiting("ContainerCreating", "")
		}
		return
	}
	switch r.fate.outcome {
	case ready, neverReady:
		r.running(r.fate.outcome == ready)
	case exit:
		if restartsAfter(r.pod, r.fate.exitCode) {
			r.crashLooping(age - r.fate.delay)
		} else {
			r.ended(r.fate.exitCode)
		}
	case imagePullFailure:
		r.waiting("ImagePullBackOff", "Back-off pulling image")
	case evicted:
		r.ended(exitBySIGKILL)
		r.status.Reason, r.status.Message = "Evicted", "The node was low on resource: memory."
		r.setCondition(corev1.DisruptionTarget, true, corev1.PodReasonTerminationByKubelet, r.status.Message)
	case rejected:
		r.status.Phase, r.status.StartTime = corev1.PodFailed, &r.now
		r.status.Reason, r.status.Message = r.fate.reason, "Pod was rejected: the node cannot admit it ("+r.fate.reason+")"
	}
}

// deleted reports on a pod whose containers were told to stop.
func (r *report) deleted(age time.Duration) {
	switch {
	case r.pod.Spec.NodeName == "":
		r.status.Phase = corev1.PodFailed
	case r.fate.outcome == exit && r.pod.Status.Phase == corev1.PodRunning && age >= r.fate.delay:
		r.ended(r.fate.exitCode)
	default:
		r.ended(exitBySIGTERM)
	}
}

func restartsAfter(pod *corev1.Pod, code int32) bool {
	policy := pod.Spec.RestartPolicy
	return policy == corev1.RestartPolicyAlways || policy == corev1.RestartPolicyOnFailure && code != 0
}

func (r *report) waiting(reason, message string) {
	r.set(corev1.PodPending, false, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}})
}

func (r *report) running(ready bool) { r.set(corev1.PodRunning, ready, r.runningState()) }

func (r *report) ended(code int32) {
	phase := corev1.PodFailed
	if code == 0 {
		phase = corev1.PodSucceeded
	}
	r.set(phase, false, r.exitedState(code, r.now))
}

func (r *report) crashLooping(elapsed time.Duration) {
	if r.fate.restarts == 0 {
		restarts := bits.Len64(uint64(elapsed/firstRestartDelay) + 1)
		r.fate.restarts = int32(restarts)
		r.changesIn = firstRestartDelay*(1<<restarts-1) - elapsed
	}
	waiting := &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: "back-off restarting failed container"}
	r.set(corev1.PodRunning, false, corev1.ContainerState{Waiting: waiting})
	for i := range r.status.ContainerStatuses {
		r.status.ContainerStatuses[i].LastTerminationState = r.exitedState(r.fate.exitCode, r.startTime())
	}
}

func (r *report) startTime() metav1.Time {
	if r.status.StartTime == nil {
		r.status.StartTime = &r.now
	}
	return *r.status.StartTime
}

func (r *report) runningState() corev1.ContainerState {
	return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: r.startTime()}}
}

func (r *report) exitedState(code int32, at metav1.Time) corev1.ContainerState {
	reason := "Error"
	if code == 0 {
		reason = "Completed"
	}
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: reason, StartedAt: r.startTime(), FinishedAt: at,
	}}
}

// set puts every container in one state, and derives the pod's conditions from it.
func (r *report) set(phase corev1.PodPhase, ready bool, state corev1.ContainerState) {
	r.startTime()
	r.status.Phase = phase
	r.status.ContainerStatuses, r.status.InitContainerStatuses = nil, nil
	var names []string
	for _, container := range r.pod.Spec.Containers {
		status := containerStatus(container, state, ready, r.pod.Status.ContainerStatuses)
		status.RestartCount = max(status.RestartCount, r.fate.restarts)
		r.status.ContainerStatuses = append(r.status.ContainerStatuses, status)
		names = append(names, container.Name)
	}
	for _, container := range r.pod.Spec.InitContainers {
		status := containerStatus(container, r.initState(container, state), phase != corev1.PodPending, r.pod.Status.InitContainerStatuses)
		r.status.InitContainerStatuses = append(r.status.InitContainerStatuses, status)
	}

	var reason, message string
	switch {
	case phase == corev1.PodSucceeded:
		reason = "PodCompleted"
	case phase == corev1.PodFailed:
		reason = "PodFailed"
	case !ready:
		reason, message = "ContainersNotReady", fmt.Sprintf("containers with unready status: %v", names)
	}
	r.setCondition(corev1.PodScheduled, true, "", "")
	r.setCondition(corev1.PodReadyToStartContainers, !isTerminal(phase), "", "")
	r.setCondition(corev1.PodInitialized, phase != corev1.PodPending || len(r.pod.Spec.InitContainers) == 0, "", "")
	r.setCondition(corev1.ContainersReady, ready, reason, message)
	if ready && !r.readinessGatesOpen() {
		ready, reason = false, "ReadinessGatesNotReady"
	}
	r.setCondition(corev1.PodReady, ready, reason, message)
}

// initState is the state of an init container while the others are in the state main.
func (r *report) initState(container corev1.Container, main corev1.ContainerState) corev1.ContainerState {
	sidecar := container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways
	switch {
	case r.status.Phase == corev1.PodPending:
		return main
	case sidecar && r.status.Phase == corev1.PodRunning:
		return r.runningState()
	default:
		return r.exitedState(0, r.startTime())
	}
}

func containerStatus(c corev1.Container, state corev1.ContainerState, ready bool, before []corev1.ContainerStatus) corev1.ContainerStatus {
	status := corev1.ContainerStatus{Name: c.Name, Image: c.Image, State: state, Ready: ready, Started: new(state.Running != nil)}
	if i := slices.IndexFunc(before, func(s corev1.ContainerStatus) bool { return s.Name == c.Name }); i >= 0 {
		status.RestartCount, status.LastTerminationState = before[i].RestartCount, before[i].LastTerminationState
	}
	return status
}

func (r *report) readinessGatesOpen() bool {
	for _, gate := range r.pod.Spec.ReadinessGates {
		if i := r.conditionIndex(gate.ConditionType); i < 0 || r.status.Conditions[i].Status != corev1.ConditionTrue {
			return false
		}
	}
	return true
}

func (r *report) conditionIndex(kind corev1.PodConditionType) int {
	return slices.IndexFunc(r.status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
}

func (r *report) setCondition(kind corev1.PodConditionType, isTrue bool, reason, message string) {
	status := corev1.ConditionFalse
	if isTrue {
		status = corev1.ConditionTrue
	}
	i := r.conditionIndex(kind)
	if i < 0 {
		i = len(r.status.Conditions)
		r.status.Conditions = append(r.status.Conditions, corev1.PodCondition{Type: kind})
	}
	condition := &r.status.Conditions[i]
	if condition.Status != status {
		condition.Status, condition.LastTransitionTime = status, r.now
	}
	condition.Reason, condition.Message = reason, message
}

func isTerminal(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}
