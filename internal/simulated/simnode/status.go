package simnode

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A podClock says how far a pod has come.
type podClock struct {
	// onNode is the time since the pod got its node. inFate is the time since its outcomes last changed, which may be shorter.
	onNode, inFate time.Duration
	// wasRunning is set if the pod was running when its outcomes changed, so that its init containers do not run again.
	wasRunning bool
}

// A report is the status that a kubelet would write for a pod now.
type report struct {
	pod    *corev1.Pod
	fate   Fate
	clock  podClock
	now    metav1.Time
	status *corev1.PodStatus
	// changesIn is how soon time alone changes the status; 0 is never.
	changesIn time.Duration
	// processes are the containers that really run, and orders what is to become of them.
	processes map[string]Process
	orders    Orders
	// isEnding is set once no container is to start any more.
	isEnding bool
}

func newReport(pod *corev1.Pod, fate Fate, clock podClock) *report {
	return &report{pod: pod, fate: fate, clock: clock, now: metav1.Now().Rfc3339Copy(), status: pod.Status.DeepCopy()}
}

// hasPassed tells whether elapsed has reached d. If not, it notes that the status will change when it does.
func (r *report) hasPassed(d, elapsed time.Duration) bool {
	if left := d - elapsed; left > 0 && (r.changesIn == 0 || left < r.changesIn) {
		r.changesIn = left
	}
	return elapsed >= d
}

// live reports on a pod that has a node and has not been deleted.
func (r *report) live() {
	if r.fate.outcome == leaveAlone {
		return
	}
	if seconds := r.pod.Spec.ActiveDeadlineSeconds; seconds != nil && r.hasPassed(time.Duration(*seconds)*time.Second, r.clock.onNode) {
		r.fail("DeadlineExceeded", "Pod was active on the node longer than the specified deadline")
		return
	}
	if !r.hasPassed(r.fate.startDelay(), r.clock.inFate) {
		if r.status.Phase != corev1.PodRunning {
			r.setStates(corev1.PodPending, r.allIn(waiting(reasonCreating, "")))
		}
		return
	}
	switch {
	case r.fate.outcome == unschedulable:
		// The pod has a node already, so it is left alone.
	case r.fate.outcome == imagePullFailure:
		r.setStates(corev1.PodPending, r.allIn(failingToPull(r.fate)))
	case r.fate.outcome == rejected:
		r.status.Phase, r.status.StartTime = corev1.PodFailed, &r.now
		r.status.Reason, r.status.Message = r.fate.reason, "Pod was rejected: the node cannot admit it ("+r.fate.reason+")"
	case r.fate.outcome == evicted && r.hasPassed(r.fate.delay, r.clock.inFate):
		message := cmp.Or(r.fate.message, "The node was low on resource: memory.")
		r.fail("Evicted", message)
		r.setCondition(corev1.DisruptionTarget, true, corev1.PodReasonTerminationByKubelet, message)
	default:
		r.run()
	}
}

func (r *report) run() {
	states := r.playContainers(r.clock.inFate - r.fate.startDelay())
	phase := states.phase()
	if isTerminal(phase) && !r.haveProcessesEnded() {
		phase = r.status.Phase
	}
	for i, container := range r.pod.Spec.InitContainers {
		if isTerminal(phase) && isSidecar(container) && states.init[i].hasStarted() {
			states.init[i] = exited(Exit(0))
		}
	}
	r.setStates(phase, states)
}

// fail reports on a pod that its kubelet kills.
func (r *report) fail(reason, message string) {
	if !r.haveProcessesEnded() {
		return
	}
	r.setStates(corev1.PodFailed, r.stopContainers(r.allIn(running(false)), ExitBySIGKILL))
	r.status.Reason, r.status.Message = reason, message
}

// deleted reports on a pod whose containers have stopped as they were told to, with exitCode unless they had exited already.
func (r *report) deleted(exitCode int32) {
	if r.pod.Spec.NodeName == "" {
		r.status.Phase = corev1.PodFailed
		return
	}
	states := r.allIn(running(false))
	if r.pod.Status.Phase == corev1.PodRunning {
		states = r.playContainers(r.clock.inFate - r.fate.startDelay())
	}
	states = r.stopContainers(states, exitCode)
	r.setStates(states.phase(), states)
	r.changesIn, r.orders = 0, Orders{}
}

// setStates writes the containers' states, and derives the pod's conditions from them.
func (r *report) setStates(phase corev1.PodPhase, states containerStates) {
	r.status.Phase, r.status.StartTime = phase, cmp.Or(r.status.StartTime, &r.now)
	r.status.ContainerStatuses, r.status.InitContainerStatuses = nil, nil
	var incomplete, unready []string
	for i, container := range r.pod.Spec.InitContainers {
		state := states.init[i]
		if !state.letsNextStart(container) {
			incomplete = append(incomplete, container.Name)
		}
		if !isSidecar(container) {
			state.ready = state.succeeded()
		} else if !state.ready {
			unready = append(unready, container.Name)
		}
		// A sidecar's real exit code comes in only here, since it has no say in the pod's phase.
		if end := r.processes[container.Name].Exit; end != nil && isSidecar(container) && r.isEnding {
			state = terminated(end.terminated())
		}
		r.status.InitContainerStatuses = append(r.status.InitContainerStatuses, r.containerStatus(container, state))
	}
	for i, container := range r.pod.Spec.Containers {
		if !states.main[i].ready {
			unready = append(unready, container.Name)
		}
		r.status.ContainerStatuses = append(r.status.ContainerStatuses, r.containerStatus(container, states.main[i]))
	}
	r.setCondition(corev1.PodScheduled, true, "", "")
	r.setCondition(corev1.PodReadyToStartContainers, !isTerminal(phase), "", "")
	if len(incomplete) == 0 || phase == corev1.PodRunning {
		r.setCondition(corev1.PodInitialized, true, "", "")
	} else {
		r.setCondition(corev1.PodInitialized, false, "ContainersNotInitialized", fmt.Sprintf("containers with incomplete status: %v", incomplete))
	}
	r.setReadiness(unready)
}

func (r *report) setReadiness(unready []string) {
	var reason, message string
	switch {
	case r.status.Phase == corev1.PodSucceeded:
		reason = "PodCompleted"
	case r.status.Phase == corev1.PodFailed:
		reason = "PodFailed"
	case len(unready) > 0:
		reason, message = "ContainersNotReady", fmt.Sprintf("containers with unready status: %v", unready)
	}
	r.setCondition(corev1.ContainersReady, reason == "", reason, message)
	if reason == "" && !r.readinessGatesOpen() {
		reason = "ReadinessGatesNotReady"
	}
	r.setCondition(corev1.PodReady, reason == "", reason, message)
}

// statusBefore returns a container's status as the pod has it stored, or the zero status.
func (r *report) statusBefore(container string) corev1.ContainerStatus {
	for _, statuses := range [][]corev1.ContainerStatus{r.pod.Status.ContainerStatuses, r.pod.Status.InitContainerStatuses} {
		if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container }); i >= 0 {
			return statuses[i]
		}
	}
	return corev1.ContainerStatus{}
}

// containerStatus adds times to a state. What has not changed keeps its stored times, or each report would differ from the last.
func (r *report) containerStatus(container corev1.Container, state containerState) corev1.ContainerStatus {
	before := r.statusBefore(container.Name)
	status := corev1.ContainerStatus{
		Name: container.Name, Image: container.Image, State: *state.DeepCopy(), Ready: state.ready, Started: new(state.Running != nil && !state.isStarting),
		RestartCount: max(before.RestartCount, state.restarts), LastTerminationState: *before.LastTerminationState.DeepCopy(),
	}
	startedAt, restarted := r.now, status.RestartCount != before.RestartCount
	if before.State.Running != nil {
		startedAt = before.State.Running.StartedAt
	}
	if run := status.State.Running; run != nil && run.StartedAt.IsZero() {
		run.StartedAt = startedAt
		if restarted {
			run.StartedAt = r.now
		}
	}
	if end := status.State.Terminated; end != nil && end.FinishedAt.IsZero() {
		end.StartedAt, end.FinishedAt = startedAt, r.now
		if earlier := before.State.Terminated; earlier != nil {
			end.StartedAt, end.FinishedAt = earlier.StartedAt, earlier.FinishedAt
		}
	}
	if state.lastExit != nil && (restarted || !sameExit(state.lastExit, before.LastTerminationState.Terminated)) {
		end := *state.lastExit
		if end.FinishedAt.IsZero() {
			end.StartedAt, end.FinishedAt = startedAt, r.now
		}
		status.LastTerminationState = corev1.ContainerState{Terminated: &end}
	}
	return status
}

func sameExit(a, b *corev1.ContainerStateTerminated) bool {
	return b != nil && a.ExitCode == b.ExitCode && a.Reason == b.Reason && a.Message == b.Message
}

// addRuntimeDetails adds what a kubelet knows of its host and its container runtime.
func (r *report) addRuntimeDetails(node *corev1.Node) {
	if r.fate.outcome == leaveAlone || r.status.StartTime == nil {
		return
	}
	if ip := internalIP(node); ip != "" && r.status.HostIP == "" {
		r.status.HostIP, r.status.HostIPs = ip, []corev1.HostIP{{IP: ip}}
	}
	for _, statuses := range [][]corev1.ContainerStatus{r.status.InitContainerStatuses, r.status.ContainerStatuses} {
		for i := range statuses {
			r.setContainerIDs(&statuses[i])
		}
	}
}

// setContainerIDs gives each run of a container an ID of its own.
func (r *report) setContainerIDs(status *corev1.ContainerStatus) {
	idOfRun := func(run int32) string {
		return fmt.Sprintf("containerd://%x", sha256.Sum256(fmt.Appendf(nil, "%s/%s/%d", r.pod.UID, status.Name, run)))
	}
	last := status.LastTerminationState.Terminated
	if last != nil {
		last.ContainerID = idOfRun(status.RestartCount - 1)
	}
	switch {
	case status.State.Waiting == nil:
		status.ContainerID = idOfRun(status.RestartCount)
	case last != nil:
		status.ContainerID = last.ContainerID
	default:
		return
	}
	status.ImageID = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(status.Image)))
	if status.State.Terminated != nil {
		status.State.Terminated.ContainerID = status.ContainerID
	}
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
