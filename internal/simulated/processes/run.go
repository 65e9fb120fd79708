package processes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/sandbox"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const (
	// prepareAgainAfter is how soon a run that is held back looks again for what it lacks.
	prepareAgainAfter = 500 * time.Millisecond
	// graceAfterHook is for a process whose preStop hook has used up the grace period.
	graceAfterHook = 2 * time.Second
	// A container runtime gives this code to a container that it could not start.
	exitByStartError = 128
)

// A run is one life of a container, from the order to start it until it has ended.
type run struct {
	simnode.Launch
	pod *pod
	dir string
	log *logFile
	// env is set before the process starts.
	env environment
	// previous is kept for its log. It has no previous of its own.
	previous atomic.Pointer[run]
	// stopping ends when the run is told to stop, and killing when its time for that is over.
	stopping, killing context.Context
	stop, kill        context.CancelFunc

	mu      sync.Mutex
	state   simnode.Process
	process *sandbox.Container
	// input is nil unless the container has stdin.
	input  *os.File
	killAt time.Time
	// failedProbe is set if the run was stopped for that.
	failedProbe bool
}

func newRun(p *pod, launch simnode.Launch, previous *run) *run {
	r := &run{Launch: launch, pod: p, state: simnode.Process{Number: launch.Number}}
	r.dir = filepath.Join(p.dir, "containers", launch.Container.Name, fmt.Sprint(launch.Number))
	r.log = &logFile{dir: r.dir, fileSize: logFileSize}
	r.killing, r.kill = context.WithCancel(p.ctx)
	r.stopping, r.stop = context.WithCancel(r.killing)
	if previous != nil {
		last := previous.observe()
		r.state.LastExit, r.state.EverStarted = last.Exit, last.EverStarted
		r.previous.Store(previous)
		if older := previous.previous.Swap(nil); older != nil {
			_ = os.RemoveAll(older.dir) // It goes with the pod at the latest.
		}
	}
	return r
}

func (r *run) observe() simnode.Process {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

// change tells the kubelet if the state is new.
func (r *run) change(edit func(*simnode.Process)) {
	r.mu.Lock()
	before := r.state
	edit(&r.state)
	isNew := r.state != before
	r.mu.Unlock()
	if isNew {
		r.pod.runtime.kubelet.ProcessChanged(r.pod.spec.Load())
	}
}

func (r *run) stopWithin(grace time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := time.Now().Add(grace); r.killAt.IsZero() || at.Before(r.killAt) {
		r.killAt = at
		time.AfterFunc(grace, r.kill)
	}
	r.stop()
}

func (r *run) live() {
	defer r.kill()
	began := time.Now()
	exit := &simnode.ProcessExit{Code: simnode.ExitBySIGKILL, Reason: "ContainerStatusUnknown", Message: "The container was stopped before it had started"}
	if spec, network, isPrepared := r.awaitPreparation(); isPrepared {
		began = time.Now()
		exit = r.execute(network, spec)
	}
	exit.StartedAt, exit.At = began, time.Now()
	r.change(func(state *simnode.Process) { state.Exit, exit.WasUnhealthy = exit, r.failedProbe })
}

// awaitPreparation tries until the container has all that it needs, or is told to stop.
func (r *run) awaitPreparation() (_ sandbox.Spec, _ *network, isPrepared bool) {
	for {
		spec, network, lack := r.prepare()
		if r.stopping.Err() != nil {
			return spec, nil, false
		} else if lack == nil {
			return spec, network, true
		}
		waiting := corev1.ContainerStateWaiting{Reason: lack.waitingReason, Message: excerpt.Of(lack.Error())}
		if lack.eventReason != "" && waiting != r.observe().Waiting {
			r.pod.warn("", lack.eventReason, lack)
		}
		r.change(func(state *simnode.Process) { state.Waiting = waiting })
		sleep(r.stopping, prepareAgainAfter)
	}
}

func (r *run) execute(network *network, spec sandbox.Spec) *simnode.ProcessExit {
	if r.Container.Stdin {
		if input, writer, err := os.Pipe(); err == nil {
			defer input.Close()
			defer writer.Close()
			r.change(func(*simnode.Process) { spec.Input, r.input = input, writer })
		}
	}
	spec.Output = r.log
	process, err := startProgram(network, spec, r.Path)
	if err != nil {
		r.log.close()
		if errors.Is(err, sandbox.ErrNotStarted) {
			err = errors.New(strings.Replace(r.log.tail(1), "No such file or directory", "No such file, or no such interpreter, in the pod or in the system folders", 1))
		}
		err = fmt.Errorf("cannot run what the rule at %s asks for: %w", r.Rule, err)
		r.pod.warn(r.Container.Name, "Failed", err)
		return &simnode.ProcessExit{Code: exitByStartError, Reason: "StartError", Message: excerpt.Of(err.Error())}
	}
	r.change(func(state *simnode.Process) { r.process, state.StartedAt = process, time.Now() })
	go r.watchHealth()
	defer context.AfterFunc(r.stopping, func() { r.terminate(process) })()
	code := int32(process.Wait())
	r.log.close()
	return &simnode.ProcessExit{Code: code, Message: r.terminationMessage(code)}
}

// terminate returns once it has sent SIGKILL, which may be after the process has ended.
func (r *run) terminate(process *sandbox.Container) {
	preStop := ptr.Deref(r.Container.Lifecycle, corev1.Lifecycle{}).PreStop
	r.runHook(r.killing, preStop, "FailedPreStopHook")
	if process.Signal(syscall.SIGTERM); preStop != nil && r.killing.Err() != nil {
		sleep(r.pod.ctx, graceAfterHook)
	}
	<-r.killing.Done()
	process.Signal(syscall.SIGKILL)
}

// startProgram checks a rule's program first, as bubblewrap's message would name its path inside the container.
func startProgram(network *network, spec sandbox.Spec, program string) (*sandbox.Container, error) {
	if program != "" {
		if _, err := exec.LookPath(program); err != nil {
			return nil, err
		}
	}
	if len(spec.Argv) == 0 {
		return nil, errors.New("the container has no command, and no image is read for its entry point. Name a program, as in run=bin/manager")
	}
	return network.Start(spec)
}

func (r *run) terminationFile() string { return filepath.Join(r.dir, "termination-log") }

// terminationMessage keeps to a kubelet's limits.
func (r *run) terminationMessage(code int32) string {
	const mostOfFile, mostOfLog, mostLines = 4096, 2048, 80
	var written []byte
	if file, err := os.Open(r.terminationFile()); err == nil {
		defer file.Close()
		written, _ = io.ReadAll(io.LimitReader(file, mostOfFile)) // Whatever was read will do.
	}
	message := string(written)
	if message == "" && code != 0 && r.Container.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError {
		message = r.log.tail(mostLines)
		message = message[max(0, len(message)-mostOfLog):]
	}
	return strings.ToValidUTF8(message, "")
}

func (r *run) command(ctx context.Context, argv []string) (*exec.Cmd, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.process == nil || r.state.Exit != nil {
		return nil, fmt.Errorf("the container %s is not running", r.Container.Name)
	}
	return r.process.Command(ctx, argv), nil
}

// sleep reports false if ctx has ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
