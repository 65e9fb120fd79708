package kubeletapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cri-streaming/pkg/streaming/portforward"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	utilexec "k8s.io/utils/exec"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/gateway"
)

// idleTimeout is a kubelet's default.
const idleTimeout = 4 * time.Hour

func simulatedError(what string) error {
	return fmt.Errorf(`%s is simulated, and has no process. To give it one, use the fate "run" in the file of --fates`, what)
}

func (s server) serveExec(w http.ResponseWriter, r *http.Request) error {
	pod, err := s.podOf(r)
	if err != nil {
		return err
	}
	container := r.PathValue("container")
	command, err := s.processes.Command(r.Context(), pod.UID, container, r.URL.Query()[corev1.ExecCommandParam])
	if command == nil {
		return cmp.Or(err, simulatedError(fmt.Sprintf("the container %s of the pod %s", container, pod.Name)))
	}
	options, err := remotecommand.NewOptions(r)
	if err == nil {
		remotecommand.ServeExec(w, r, execution{command}, pod.Name, string(pod.UID), container, nil, options,
			idleTimeout, remotecommand.DefaultStreamCreationTimeout, remotecommand.SupportedStreamingProtocols)
	}
	return err
}

// serveAttach sends the run's output from its beginning, so that "kubectl run --attach" misses nothing.
func (s server) serveAttach(w http.ResponseWriter, r *http.Request) error {
	from, err := s.openOutput(r, false)
	if err != nil {
		return err
	}
	defer from.Close()
	options, err := remotecommand.NewOptions(r)
	if err == nil {
		remotecommand.ServeAttach(w, r, attachment{from}, r.PathValue("pod"), "", r.PathValue("container"), options,
			idleTimeout, remotecommand.DefaultStreamCreationTimeout, remotecommand.SupportedStreamingProtocols)
	}
	return err
}

// An attachment implements remotecommand.Attacher for one run.
type attachment struct{ output }

func (a attachment) AttachContainer(ctx context.Context, _, _, _ string, in io.Reader, out, errOut io.WriteCloser, _ bool, _ <-chan remotecommand.TerminalSize) error {
	if in != nil {
		go a.Feed(in)
	}
	for lines := range follow(ctx, a) {
		for _, line := range lines {
			if _, err := io.WriteString(cmp.Or[io.Writer](out, errOut, io.Discard), line.Text); err != nil {
				return err
			}
		}
	}
	return nil
}

// An execution implements remotecommand.Executor for one command.
type execution struct{ *exec.Cmd }

func (e execution) ExecInContainer(
	_ context.Context, _, _, _ string, _ []string, in io.Reader, out, errOut io.WriteCloser, tty bool, sizes <-chan remotecommand.TerminalSize, _ time.Duration,
) (err error) {
	if tty {
		err = e.runInTerminal(in, out, sizes)
	} else {
		err = e.runWithPipes(in, out, errOut)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code := exit.ExitCode()
		if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
			code = 128 + int(status.Signal())
		}
		return utilexec.CodeExitError{Err: err, Code: code}
	} else if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

func (e execution) runWithPipes(in io.Reader, out, errOut io.Writer) error {
	if in != nil {
		// With Stdin set, Run would wait for the end of the input.
		pipe, err := e.StdinPipe()
		if err != nil {
			return err
		}
		go func() {
			_, _ = io.Copy(pipe, in) // The command may end before its input.
			pipe.Close()
		}()
	}
	e.Stdout, e.Stderr = out, errOut
	return e.Run()
}

func (e execution) runInTerminal(in io.Reader, out io.Writer, sizes <-chan remotecommand.TerminalSize) error {
	terminal, err := pty.Start(e.Cmd)
	if err != nil {
		return err
	}
	defer terminal.Close()
	if sizes != nil {
		go func() {
			for size := range sizes {
				_ = pty.Setsize(terminal, &pty.Winsize{Rows: size.Height, Cols: size.Width}) // It may have closed.
			}
		}()
	}
	if in != nil {
		go func() {
			_, _ = io.Copy(terminal, in)
			_ = e.Cancel() // The client has hung up, unless the command has ended already.
		}()
	}
	_, _ = io.Copy(cmp.Or(out, io.Discard), terminal) // A terminal ends with an error.
	return e.Wait()
}

func (s server) servePortForward(w http.ResponseWriter, r *http.Request) error {
	pod, err := s.podOf(r)
	if err != nil {
		return err
	} else if !s.processes.Runs(pod.UID) {
		return simulatedError("the pod " + pod.Name)
	}
	options, err := portforward.NewV4Options(r)
	if err == nil {
		portforward.ServePortForward(w, r, s, pod.Name, string(pod.UID), options, idleTimeout, remotecommand.DefaultStreamCreationTimeout, portforward.SupportedProtocols)
	}
	return err
}

// PortForward implements portforward.PortForwarder.
func (s server) PortForward(_ context.Context, _, uid string, port int32, stream io.ReadWriteCloser) error {
	defer stream.Close()
	connection, err := s.processes.Dial(types.UID(uid), int(port))
	if err != nil {
		return err
	}
	defer connection.Close()
	gateway.Join(stream, connection)
	return nil
}
