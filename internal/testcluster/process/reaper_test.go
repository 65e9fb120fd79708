package process

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// launch returns once the shell that env has started is reading its input, which stays open.
func launch(t *testing.T, r *Reaper, envFlag, argument string) *exec.Cmd {
	t.Helper()
	launcher, err := r.Launcher("env")
	must(t, err)
	command := exec.CommandContext(t.Context(), launcher, envFlag, "/bin/sh", "-c", "echo; read -r line", argument)
	_, err = command.StdinPipe()
	must(t, err)
	out, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	_, err = out.Read(make([]byte, 1))
	must(t, err)
	return command
}

// endsBy sends SIGTERM, and returns the signal that the process has died of. That is SIGKILL if the reaper came first.
func endsBy(command *exec.Cmd) syscall.Signal {
	_ = command.Process.Signal(syscall.SIGTERM) // It may have ended.
	_ = command.Wait()                          // ProcessState tells how.
	return command.ProcessState.Sys().(syscall.WaitStatus).Signal()
}

// env -i drops the mark, so the reaper cannot find these processes through /proc, as on a system that has none.
func TestWithoutTheMarkOnlyAProcessThatNamesTheFolderIsKilled(t *testing.T) {
	r, err := StartReaper()
	must(t, err)
	ours, reusedID := launch(t, r, "-i", r.Dir), launch(t, r, "-i", "another")
	r.Reap()
	if got := endsBy(ours); got != syscall.SIGKILL {
		t.Errorf("our process lived until it was %v", got)
	}
	if got := endsBy(reusedID); got != syscall.SIGTERM {
		t.Errorf("a process that only has the id of one of ours was %v", got)
	}
}

func TestReapMakesUpForAKilledScript(t *testing.T) {
	r, err := StartReaper()
	must(t, err)
	child := launch(t, r, "--", r.Dir)
	must(t, r.script.Process.Kill())
	r.Reap()
	if got := endsBy(child); got != syscall.SIGKILL {
		t.Errorf("the child lived until it was %v", got)
	}
	if _, err := os.Stat(r.Dir); !os.IsNotExist(err) {
		t.Errorf("the folder was left: %v", err)
	}
}

// pkill -f matches any part of a command line.
func TestKillingTheCommandByNameSparesTheReaper(t *testing.T) {
	r, err := StartReaper()
	must(t, err)
	defer r.Reap()
	if line := strings.ToLower(r.script.String()); strings.Contains(line, "testcluster") {
		t.Errorf("the reaper's command line names testcluster:\n%s", line)
	}
}
