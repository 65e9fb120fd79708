package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/server"
)

const stopTimeout = time.Minute

// Manager is a controller manager process, ours or stock's.
type Manager struct {
	// LogPath is the file that takes its output, until the control plane stops.
	LogPath string

	cmd    *exec.Cmd
	exited chan struct{}
}

// StartManager starts a manager as ManagerUser, with a ServiceAccount for each
// controller, no leader election and no port. A flag given here replaces the
// default of the same name; write it as --name=value. It does not wait for the
// manager to become ready.
func (c *ControlPlane) StartManager(binary Binary, flags ...string) (*Manager, error) {
	launcher, err := c.reaper.Launcher(binary.Path)
	if err != nil {
		return nil, err
	}
	log, err := os.Create(launcher + ".log")
	if err != nil {
		return nil, err
	}
	defer log.Close()

	defaults := append([]string{
		"--kubeconfig=" + c.ManagerKubeconfig,
		"--use-service-account-credentials=true",
		"--leader-elect=false",
		"--secure-port=0",
	}, binary.Flags...)
	m := &Manager{LogPath: log.Name(), cmd: exec.Command(launcher, override(defaults, flags)...), exited: make(chan struct{})}
	m.cmd.Stdout, m.cmd.Stderr = log, log
	m.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := m.cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", binary.Path, err)
	}
	go func() {
		defer close(m.exited)
		_ = m.cmd.Wait() // Wait reports through ProcessState.
	}()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.managers = append(c.managers, m)
	return m, nil
}

// override drops replaced defaults, because a repeated list flag would add to them.
func override(defaults, flags []string) []string {
	kept := slices.DeleteFunc(defaults, func(old string) bool {
		name, _, _ := strings.Cut(old, "=")
		return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, name+"=") })
	})
	return append(kept, flags...)
}

// PID is the manager's process id.
func (m *Manager) PID() int { return m.cmd.Process.Pid }

// Signal sends a signal, such as SIGSTOP or SIGCONT. After SIGSTOP it waits for the stop, since on a busy machine the
// process can go on writing for a moment.
func (m *Manager) Signal(signal os.Signal) error {
	if err := m.cmd.Process.Signal(signal); err != nil || signal != syscall.SIGSTOP {
		return err
	}
	return wait.PollUntilContextTimeout(context.Background(), 10*time.Millisecond, stopTimeout, true, func(ctx context.Context) (bool, error) {
		state, err := exec.CommandContext(ctx, "ps", "-o", "stat=", "-p", strconv.Itoa(m.PID())).Output()
		return strings.Contains(string(state), "T"), err
	})
}

// Stop sends SIGTERM and waits for the end. A manager that ignores it is killed, which is an error.
func (m *Manager) Stop() error {
	_ = m.Signal(syscall.SIGTERM) // It may have ended already.
	select {
	case <-m.exited:
		return nil
	case <-time.After(stopTimeout):
		m.Kill()
		return fmt.Errorf("the manager still ran %s after SIGTERM", stopTimeout)
	}
}

// Kill sends SIGKILL and waits for the end.
func (m *Manager) Kill() {
	_ = m.Signal(syscall.SIGKILL) // It may have ended already.
	<-m.exited
}

// Exited is closed when the process has ended.
func (m *Manager) Exited() <-chan struct{} { return m.exited }

// Wait waits for the end and returns the exit status and the resources used.
func (m *Manager) Wait() *os.ProcessState {
	<-m.exited
	return m.cmd.ProcessState
}

// Err is nil while the manager runs. Afterwards it tells how it ended, with its last output.
func (m *Manager) Err() error {
	select {
	case <-m.exited:
		return fmt.Errorf("the manager has ended (%s); its last output:\n%s", m.Wait(), server.Tail(m.LogPath, 40))
	default:
		return nil
	}
}

// Log is everything that the manager has printed.
func (m *Manager) Log() string {
	text, err := os.ReadFile(m.LogPath)
	if err != nil {
		return fmt.Sprintf("(no log: %v)", err)
	}
	return string(text)
}
