package simnode

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// A Runtime runs the containers whose fate is to run. It only starts, watches and stops processes: when that happens,
// and what the pod's status says, is decided here as for any container. No method may wait for a process.
type Runtime interface {
	// Observe returns the latest run of each container that has had one.
	Observe(pod types.UID) map[string]Process
	// Carry carries out orders. The pod has its addresses.
	Carry(pod *corev1.Pod, orders Orders)
	// Finish frees all that a terminal pod holds but its logs, and Remove all that a deleted one holds. Both may be called for any pod.
	Finish(pod types.UID)
	Remove(pod types.UID)
}

// Orders are what a Runtime is to do about one pod.
type Orders struct {
	Start []Launch
	// Stop names the containers that must have ended within Grace. An earlier order may have given them less.
	Stop  []string
	Grace time.Duration
}

// A Launch is the order for one run of a container.
type Launch struct {
	Container corev1.Container
	Number    int32
	Program
}

// A Program is what the fate "run" names.
type Program struct {
	// Path stands in for the image's entry point. Without it, the container's own command runs.
	Path string
	// Rule says where the fate was given.
	Rule string
}

// A Process is one run of a container.
type Process struct {
	// Number counts the runs before it.
	Number int32
	// StartedAt is zero while it waits. Waiting then says for what, if it is more than a moment.
	StartedAt time.Time
	Waiting   corev1.ContainerStateWaiting
	// Started and Ready are what its probes say. EverStarted is true too if an earlier run was Started.
	Started, EverStarted, Ready bool
	// Exit is nil until it has ended. LastExit is that of the run before.
	Exit, LastExit *ProcessExit
}

// A ProcessExit is how a run ended. Reason may be empty.
type ProcessExit struct {
	Code            int32
	Reason, Message string
	StartedAt, At   time.Time
	// WasUnhealthy is set if a probe or a hook has ended it. That is a failure, whatever the code.
	WasUnhealthy bool
}

func (e *ProcessExit) terminated() *corev1.ContainerStateTerminated {
	if e == nil {
		return nil
	}
	end := exited(Exit(e.Code).WithReason(e.Reason).WithMessage(e.Message)).Terminated
	end.StartedAt, end.FinishedAt = metav1.NewTime(e.StartedAt).Rfc3339Copy(), metav1.NewTime(e.At).Rfc3339Copy()
	return end
}

// noRuntime is the Runtime of a simulation in which no fate is to run.
type noRuntime struct{}

func (noRuntime) Observe(types.UID) map[string]Process { return nil }
func (noRuntime) Carry(*corev1.Pod, Orders)            {}
func (noRuntime) Finish(types.UID)                     {}
func (noRuntime) Remove(types.UID)                     {}

// ProcessChanged is how a Runtime says that Observe has news.
func (s *Simulator) ProcessChanged(pod *corev1.Pod) { s.podQueue.Add(object.NameOf(pod)) }

// Event sends an event as the pod's kubelet: about one container, or about the pod if container is "".
func (s *Simulator) Event(pod *corev1.Pod, container, eventType, reason, message string) {
	s.events.fromKubelet(pod, container, eventType, reason, excerpt.Of(message))
}

// playProcess returns the state of a container that really runs, and orders its next run if that is due.
func (r *report) playProcess(container corev1.Container, program Program, policy corev1.RestartPolicy) containerState {
	process, hasRun := r.processes[container.Name]
	state, next := waiting(cmp.Or(process.Waiting.Reason, reasonCreating), process.Waiting.Message), int32(0)
	isDue := !hasRun
	if process.Exit != nil {
		if next = process.Number + 1; process.Exit.WasUnhealthy && policy == corev1.RestartPolicyOnFailure {
			policy = corev1.RestartPolicyAlways
		}
		state, isDue = r.afterExit(process.Exit.terminated(), next, policy, time.Since(process.Exit.At))
	} else if !process.StartedAt.IsZero() {
		state = running(process.Ready)
		state.Running.StartedAt, state.isStarting = metav1.NewTime(process.StartedAt).Rfc3339Copy(), !process.Started
	}
	if isDue {
		number := max(next, r.statusBefore(container.Name).RestartCount) // Its earlier runs may have been simulated.
		r.orders.Start = append(r.orders.Start, Launch{Container: container, Number: number, Program: program})
	}
	state.neverStarted = !process.EverStarted
	state.restarts, state.lastExit = max(state.restarts, process.Number), cmp.Or(state.lastExit, process.LastExit.terminated())
	return state
}

// haveProcessesEnded orders those that still run to stop: sidecars last and in reverse, as each may need those before it.
func (r *report) haveProcessesEnded() bool {
	r.orders.Start, r.isEnding = nil, true
	var lastSidecar, others []string
	for _, container := range slices.Concat(r.pod.Spec.InitContainers, r.pod.Spec.Containers) {
		if process, hasRun := r.processes[container.Name]; !hasRun || process.Exit != nil {
			continue
		} else if isInitContainer(r.pod, container.Name) && isSidecar(container) {
			lastSidecar = []string{container.Name}
		} else {
			others = append(others, container.Name)
		}
	}
	if r.orders.Stop = others; len(others) == 0 {
		r.orders.Stop = lastSidecar
	}
	return len(r.orders.Stop) == 0
}

// noteExits reports on the processes that have ended in a pod that is still stopping.
func (r *report) noteExits() {
	var ended []string
	for _, statuses := range [][]corev1.ContainerStatus{r.status.InitContainerStatuses, r.status.ContainerStatuses} {
		for i, status := range statuses {
			if end := r.processes[status.Name].Exit; end != nil && status.State.Running != nil && r.fate.runsContainer(status.Name) {
				statuses[i].State, statuses[i].Ready, statuses[i].Started = terminated(end.terminated()).ContainerState, false, new(false)
				ended = append(ended, status.Name)
			}
		}
	}
	if len(ended) > 0 {
		r.setReadiness(ended)
	}
}

// carry hands a report's orders to the runtime. A process whose container has been given another fate is stopped too.
func (s *Simulator) carry(r *report, grace time.Duration) {
	for name, process := range r.processes {
		if process.Exit == nil && !r.fate.runsContainer(name) {
			r.orders.Stop = append(r.orders.Stop, name)
		}
	}
	if len(r.processes)+len(r.orders.Start) > 0 {
		pod := *r.pod
		pod.Status, r.orders.Grace = *r.status, grace
		s.runtime.Carry(&pod, r.orders)
	}
}
