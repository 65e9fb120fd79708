// Package sandbox runs programs under bubblewrap, without privileges. It knows nothing of Kubernetes, and is no security boundary.
//
// All sandboxes lie below one user namespace, in which the user is root. That lets nsenter put several containers into one Network,
// which bubblewrap alone cannot, and lets a single helper process open sockets in any Network.
package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
)

const cureForNamespaces = `A user must be allowed to make user namespaces.
On Ubuntu from 23.10 on, run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
Elsewhere, see that the sysctl user.max_user_namespaces is not 0. Inside a container, give it more rights, as docker run --privileged does`

// Options configure a Host.
type Options struct {
	// Helper is a command that calls ServeSockets.
	Helper []string
	// Env is the environment of the helper and of bubblewrap. No container sees it.
	Env []string
}

// A Host starts sandboxes. It, and all of them, end with this process.
type Host struct {
	bwrap, nsenter string
	env            []string
	users          *os.File

	mu     sync.Mutex
	helper *net.UnixConn
}

// Start returns a Host once a trial container has run. Its error says what the machine lacks, and the cure.
func Start(options Options) (h *Host, err error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("that needs Linux. Use a Linux virtual machine, or run the program beside the suite")
	}
	h = &Host{env: options.Env}
	if h.bwrap, err = exec.LookPath("bwrap"); err != nil {
		return nil, errors.New("that needs bwrap on the PATH. Install the package bubblewrap")
	}
	if h.nsenter, err = exec.LookPath("nsenter"); err != nil {
		return nil, errors.New("that needs nsenter on the PATH. Install the package util-linux")
	}
	if err = h.startHelper(options.Helper); err == nil {
		err = h.try()
	}
	if err != nil {
		return nil, fmt.Errorf("bubblewrap does not work here: %w\n%s", err, cureForNamespaces)
	}
	return h, nil
}

func (h *Host) try() error {
	network, err := h.NewNetwork()
	if err != nil {
		return err
	}
	defer network.Close()
	var output bytes.Buffer
	container, err := network.Start(Spec{Argv: []string{"/bin/sh", "-c", ":"}, Hostname: "trial", Dir: "/", Output: &output})
	if err != nil || container.Wait() != 0 {
		return fmt.Errorf("a trial failed: %s", strings.TrimSpace(output.String()))
	}
	return nil
}

// command returns a command that signals from the terminal do not reach.
func (h *Host) command(ctx context.Context, argv ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Env, command.Dir, command.SysProcAttr = h.env, "/", &syscall.SysProcAttr{Setsid: true}
	return command
}

// asRoot returns the beginning of a command that runs in the shared user namespace, and in any that the flags of nsenter name.
func (h *Host) asRoot(flags ...string) []string {
	return slices.Concat([]string{h.nsenter, "--preserve-credentials", "--user=" + pathOf(h.users)}, flags, []string{"--"})
}

// pathOf lets another process open a file of ours. Had it inherited the file, it would pass it on to the container.
func pathOf(file *os.File) string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd()) }
