package kubeletapi

import (
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const followInterval = 200 * time.Millisecond

// An output is what one run of a container prints.
type output interface {
	// Next returns the lines that are new, and whether they are the last.
	Next() (lines []simnode.LogLine, ended bool)
	// Feed copies to the container's input.
	Feed(io.Reader)
	Close()
}

func (s server) openOutput(r *http.Request, previous bool) (output, error) {
	pod, err := s.podOf(r)
	if err != nil {
		return nil, err
	}
	run, err := chooseRun(pod, r.PathValue("container"), previous)
	if err != nil {
		return nil, err
	}
	if attachment := s.processes.AttachTo(pod.UID, run.Container, run.Number); attachment != nil {
		return attachment, nil
	}
	return &simulatedOutput{server: s, request: r, pod: pod, run: run}, nil
}

// follow yields the lines that are there, and then the new ones, until the run or ctx ends.
func follow(ctx context.Context, from output) iter.Seq[[]simnode.LogLine] {
	return func(yield func([]simnode.LogLine) bool) {
		_ = wait.PollUntilContextCancel(ctx, followInterval, true, func(context.Context) (bool, error) { // It fails only if the client has left.
			lines, ended := from.Next()
			return !yield(lines) || ended, nil
		})
	}
}

// A simulatedOutput follows its run in the pod's status.
type simulatedOutput struct {
	server  server
	request *http.Request
	pod     *corev1.Pod
	run     simnode.Run
	sent    int
}

func (*simulatedOutput) Feed(io.Reader) {}
func (*simulatedOutput) Close()         {}

func (o *simulatedOutput) Next() (lines []simnode.LogLine, ended bool) {
	if o.run.State.Running != nil {
		o.run.State = o.latestState()
	}
	all := o.server.nodes.Log(o.pod, o.run)
	lines, o.sent = all[min(o.sent, len(all)):], len(all)
	return lines, o.run.State.Terminated != nil
}

func (o *simulatedOutput) latestState() corev1.ContainerState {
	if latest, err := o.server.podOf(o.request); err == nil && latest.UID == o.pod.UID {
		for _, previous := range []bool{false, true} {
			if same, err := chooseRun(latest, o.run.Container, previous); err == nil && same.Number == o.run.Number {
				return same.State
			}
		}
	}
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{StartedAt: o.run.State.Running.StartedAt, FinishedAt: metav1.Now(), ExitCode: simnode.ExitBySIGKILL}}
}

// chooseRun returns the run of a container whose log is asked for. While the container waits for a restart, that is the last one.
func chooseRun(pod *corev1.Pod, container string, previous bool) (simnode.Run, error) {
	var status corev1.ContainerStatus
	for _, each := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if each.Name == container {
			status = each
		}
	}
	switch last := status.LastTerminationState; {
	case !previous && (status.State.Running != nil || status.State.Terminated != nil):
		return simnode.Run{Container: container, Number: status.RestartCount, State: status.State}, nil
	case last.Terminated != nil:
		return simnode.Run{Container: container, Number: status.RestartCount - 1, State: last}, nil
	case previous:
		return simnode.Run{}, fmt.Errorf("previous terminated container %q in pod %q not found", container, pod.Name)
	}
	reason := ptr.Deref(status.State.Waiting, corev1.ContainerStateWaiting{Reason: "ContainerCreating"}).Reason
	return simnode.Run{}, fmt.Errorf("container %q in pod %q is waiting to start: %s", container, pod.Name, reason)
}
