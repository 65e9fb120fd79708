package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// supervise runs the suite in a process group of its own, passes signals on to that, and returns the exit code that a shell would.
// If we have the terminal the suite gets it, so that it can read from it and Ctrl-C reaches it once.
func supervise(suite *exec.Cmd, j *janitor, signals <-chan os.Signal) (int, error) {
	suite.Stdin, suite.Stdout, suite.Stderr = os.Stdin, os.Stdout, os.Stderr
	suite.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Foreground: foregroundGroup() == syscall.Getpgrp(), Ctty: syscall.Stdin}
	err := suite.Start()
	signal.Ignore(syscall.SIGTTOU) // Or taking the terminal back would stop us.
	if err != nil {
		if suite.SysProcAttr.Foreground {
			passTerminal(foregroundGroup(), syscall.Getpgrp())
		}
		return 0, err
	}
	group := suite.Process.Pid
	j.alsoKill(group)
	defer passTerminal(group, syscall.Getpgrp())

	ended := make(chan struct{})
	defer close(ended)
	go func() {
		for {
			select {
			case caught := <-signals:
				_ = syscall.Kill(-group, caught.(syscall.Signal)) // It may have ended just now.
			case <-ended:
				return
			}
		}
	}()
	return awaitExit(group)
}

// awaitExit is what exec.Cmd.Wait would be if it told of stops too.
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
		case foregroundGroup() == pid:
			stopAlongWith(pid)
		}
	}
}

// stopAlongWith follows a Ctrl-Z, which only the suite got. The user's shell waits for us to stop, and wakes only us.
func stopAlongWith(group int) {
	passTerminal(group, syscall.Getpgrp())
	_ = syscall.Kill(0, syscall.SIGTSTP)
	time.Sleep(100 * time.Millisecond) // The stop may reach this thread last, and without a shell never does.
	passTerminal(syscall.Getpgrp(), group)
	_ = syscall.Kill(-group, syscall.SIGCONT)
}

// foregroundGroup is the process group that has the terminal on standard input, or 0 if that is none.
func foregroundGroup() int {
	group, _ := unix.IoctlGetInt(syscall.Stdin, unix.TIOCGPGRP)
	return group
}

func passTerminal(from, to int) {
	if foregroundGroup() == from {
		_ = unix.IoctlSetPointerInt(syscall.Stdin, unix.TIOCSPGRP, to) // It may have hung up.
	}
}
