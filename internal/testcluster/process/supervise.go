package process

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Supervise runs a suite in a process group of its own, passes signals on to the group, and returns the exit code that a shell would.
// The suite gets the terminal only when it first needs it. Until then Ctrl-C reaches our caller too, and a pager in our pipeline can read keys.
func (r *Reaper) Supervise(suite *exec.Cmd, signals <-chan os.Signal) (int, error) {
	suite.Stdin, suite.Stdout, suite.Stderr = os.Stdin, os.Stdout, os.Stderr
	suite.Env = append(suite.Environ(), r.mark)
	suite.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err := suite.Start()
	signal.Ignore(syscall.SIGTTOU) // Otherwise taking the terminal back would stop us.
	if err != nil {
		return 0, err
	}
	group := suite.Process.Pid
	r.alsoKill(group)
	defer passTerminal(group, syscall.Getpgrp())

	suspended := make(chan os.Signal, 1)
	signal.Notify(suspended, syscall.SIGTSTP)
	defer signal.Stop(suspended)
	ended := make(chan struct{})
	defer close(ended)
	go func() {
		for {
			select {
			case caught := <-signals:
				_ = syscall.Kill(-group, caught.(syscall.Signal)) // It may have ended just now.
				_ = syscall.Kill(-group, syscall.SIGCONT)         // A stopped process acts on no other signal.
			case <-suspended:
				_ = syscall.Kill(-group, syscall.SIGTSTP) // Our own stop follows the suite's.
			case <-ended:
				return
			}
		}
	}()
	return awaitExit(group)
}

// awaitExit waits for the suite's exit code, and handles its stops meanwhile, which exec.Cmd.Wait would not report.
func awaitExit(pid int) (int, error) {
	for {
		var status syscall.WaitStatus
		switch _, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil); {
		case errors.Is(err, syscall.EINTR):
			continue
		case err != nil:
			return 0, err
		case status.Exited():
			return status.ExitStatus(), nil
		case status.Signaled():
			return exitBySignal + int(status.Signal()), nil
		case foregroundGroup() == pid, status.StopSignal() == syscall.SIGTSTP && foregroundGroup() != 0:
			stopAlongWith(pid)
		case foregroundGroup() != 0 && (status.StopSignal() == syscall.SIGTTIN || status.StopSignal() == syscall.SIGTTOU):
			supplyTerminal(pid)
		}
	}
}

// stopAlongWith stops us while the suite is stopped, as after Ctrl-Z. The user's shell waits for that, and wakes only us.
func stopAlongWith(group int) {
	passTerminal(group, syscall.Getpgrp())
	// SIGTTIN stops us only if a shell is there to wake us. SIGSTOP would stop us without one too, and SIGTSTP never, as we catch it.
	_ = syscall.Kill(0, syscall.SIGTTIN)
	time.Sleep(100 * time.Millisecond) // The stop may reach this thread last, and without a shell never does.
	_ = syscall.Kill(-group, syscall.SIGCONT)
}

// supplyTerminal hands the terminal to a suite that has stopped for lack of it. In the background, we stop too and wait for fg.
func supplyTerminal(group int) {
	if foregroundGroup() != syscall.Getpgrp() {
		stopAlongWith(group)
		return
	}
	passTerminal(syscall.Getpgrp(), group)
	_ = syscall.Kill(-group, syscall.SIGCONT)
}

// foregroundGroup is the process group that has the terminal on standard input, or 0 if standard input is no terminal.
func foregroundGroup() int {
	group, _ := unix.IoctlGetInt(syscall.Stdin, unix.TIOCGPGRP)
	return group
}

func passTerminal(from, to int) {
	if foregroundGroup() == from {
		_ = unix.IoctlSetPointerInt(syscall.Stdin, unix.TIOCSPGRP, to) // It may have hung up.
	}
}
