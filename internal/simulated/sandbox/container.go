package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"k8s.io/utils/ptr"
)

// ErrNotStarted is the error of a Start in which bubblewrap failed. Spec.Output has its message.
var ErrNotStarted = errors.New("the program was not started")

// Spec describes a container.
type Spec struct {
	Argv, Env     []string
	Dir, Hostname string
	UID, GID      int64
	Mounts        []Mount
	ReadOnlyRoot  bool
	// Input may be nil. Output takes standard output and standard error.
	Input  *os.File
	Output io.Writer
}

// A Container is a program with user, mount and PID namespaces of its own. It is process 1 there, so all else in it ends with it.
type Container struct {
	network *Network
	env     []string
	process *os.Process

	ended    chan struct{}
	exitCode int
}

// status is what bubblewrap reports, one field at a time. ExitCode comes only if the program was started.
type status struct {
	PID      int  `json:"child-pid"`
	ExitCode *int `json:"exit-code"`
}

// Start returns once the program runs, or has run.
func (n *Network) Start(spec Spec) (*Container, error) {
	flags := flagsOf(spec)
	if slices.ContainsFunc(flags, func(flag string) bool { return strings.ContainsRune(flag, 0) }) {
		return nil, errors.New("a variable or a path has a NUL byte")
	}
	n.mu.RLock()
	defer n.mu.RUnlock()
	bwrap, reports, err := n.launch(spec, flags)
	if err != nil {
		return nil, err
	}
	var first, last status
	decoder := json.NewDecoder(reports)
	_ = decoder.Decode(&first) // If bubblewrap fails so early, the wait below ends at once.
	c := &Container{network: n, env: spec.Env, ended: make(chan struct{})}
	c.process, _ = os.FindProcess(cmp.Or(first.PID, bwrap.Process.Pid)) // On Unix it never fails.
	go func() {
		defer close(c.ended)
		defer reports.Close()
		_, _ = decoder.Decode(&last), bwrap.Wait()
		c.exitCode = ptr.Deref(last.ExitCode, 128+int(syscall.SIGKILL))
	}()
	// Nothing announces that bubblewrap's child has become the program, and a signal before that would be lost.
	for first.PID == 0 || isStillBubblewrap(first.PID, n.host.bwrap) {
		select {
		case <-c.ended:
			if last.ExitCode == nil {
				return nil, ErrNotStarted
			}
			return c, nil
		case <-time.After(time.Millisecond):
		}
	}
	return c, nil
}

// launch starts bubblewrap, and returns the pipe of its reports. The flags go through a pipe too, as they may have secrets.
func (n *Network) launch(spec Spec, flags []string) (_ *exec.Cmd, reports *os.File, _ error) {
	flagsOut, flagsIn, flagsErr := os.Pipe()
	reports, reportsIn, reportsErr := os.Pipe()
	defer flagsOut.Close()
	defer flagsIn.Close()
	defer reportsIn.Close()
	argv := slices.Concat(n.enter(), []string{n.host.bwrap, "--args", "3", "--json-status-fd", "4", "--"}, spec.Argv)
	bwrap := n.host.command(context.Background(), argv...)
	bwrap.ExtraFiles, bwrap.Stdout, bwrap.Stderr = []*os.File{flagsOut, reportsIn}, spec.Output, spec.Output
	if spec.Input != nil {
		bwrap.Stdin = spec.Input
	}
	err := cmp.Or(flagsErr, reportsErr)
	if err == nil {
		err = bwrap.Start()
	}
	if err != nil {
		reports.Close()
		return nil, nil, err
	}
	flagsOut.Close()
	_, _ = flagsIn.WriteString(strings.Join(flags, "\x00") + "\x00") // If bubblewrap has ended, it reports nothing.
	return bwrap, reports, nil
}

func (n *Network) enter() []string { return n.host.asRoot("--net=" + pathOf(n.namespace)) }

// isStillBubblewrap is true too for a process that has ended, whose command line is empty.
func isStillBubblewrap(pid int, bwrap string) bool {
	commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return len(commandLine) == 0 || bytes.HasPrefix(commandLine, []byte(bwrap+"\x00--args\x00"))
}

func flagsOf(spec Spec) []string {
	flags := []string{
		"--unshare-user", "--unshare-pid", "--unshare-uts", "--unshare-ipc", "--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--uid", fmt.Sprint(spec.UID), "--gid", fmt.Sprint(spec.GID), "--hostname", spec.Hostname, "--chdir", spec.Dir, "--clearenv",
	}
	for _, variable := range spec.Env {
		name, value, _ := strings.Cut(variable, "=")
		flags = append(flags, "--setenv", name, value)
	}
	return append(flags, filesystemOf(spec)...)
}

// Wait returns the exit code, or 128 plus the signal that killed the program.
func (c *Container) Wait() int {
	<-c.ended
	return c.exitCode
}

// Signal sends a signal to the program, unless that has ended. As process 1 it ignores any but SIGKILL for which it has no handler.
func (c *Container) Signal(signal syscall.Signal) { _ = c.process.Signal(signal) }

// Command returns a command that runs inside the container, with its environment, until ctx ends.
func (c *Container) Command(ctx context.Context, argv []string) *exec.Cmd {
	host := c.network.host
	c.network.mu.RLock()
	defer c.network.mu.RUnlock()
	command := host.command(ctx, slices.Concat(c.network.enter(), []string{
		host.nsenter, "--preserve-credentials", "--target", fmt.Sprint(c.process.Pid), "--user", "--mount", "--pid", "--uts", "--ipc", "--root", "--wd", "--",
	}, argv)...)
	// A child that the command leaves running may hold its output open.
	command.Env, command.WaitDelay = c.env, time.Second
	command.Cancel = func() error { return killInside(command.Process) }
	return command
}

// killInside kills what an nsenter has started, and leaves nsenter to reap it. As an orphan it would go to this machine's process 1.
// That may reap nothing, as in many a CI container, and our container could then never end.
func killInside(nsenter *os.Process) error {
	if err := nsenter.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	all, err := procfs.AllProcs()
	hasChild := false
	for _, process := range all {
		if stat, err := process.Stat(); err == nil && stat.PID != nsenter.Pid && (stat.PPID == nsenter.Pid || stat.PGRP == nsenter.Pid) {
			_, hasChild = syscall.Kill(stat.PID, syscall.SIGKILL), true
		}
	}
	if !hasChild {
		return errors.Join(err, nsenter.Kill())
	}
	return nsenter.Signal(syscall.SIGCONT)
}
