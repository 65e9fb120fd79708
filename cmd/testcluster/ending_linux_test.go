package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/prometheus/procfs"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/process"
)

func TestAFailedSuiteGetsTheLastLinesOfWhatCrashed(t *testing.T) {
	t.Parallel()
	p := launch(t, "run", "--nodes=1", writeFates(t, "any -> run"), "--", "sh", "-ec", `exec >&2
		kubectl run crash --image=a --restart=Never --command -- sh -c 'seq 100; printf "\033[2Jno config\n"; exit 3'
		kubectl run fine --image=a --restart=Never --command -- echo all is well
		kubectl run unready --image=a --overrides='{"spec": {"containers": [{"name": "main", "image": "a",
			"command": ["sh", "-c", "echo still loading; sleep 600"], "readinessProbe": {"tcpSocket": {"port": 1}}}]}}'
		kubectl wait pod/crash --for=jsonpath='{.status.phase}'=Failed; kubectl wait pod/fine --for=jsonpath='{.status.phase}'=Succeeded
		until kubectl logs unready 2>&1 | grep -q loading; do sleep 0.1; done
		kubectl delete pod crash; exit 1`)
	p.endsWith(1, "default/crash exited with 3\n  | 82\n", "[2Jno config\n", "default/unready is not ready\n  | still loading\n")
	if strings.Contains(p.stderr(), "all is well") || strings.Contains(p.stderr(), "\x1b") {
		t.Errorf("it shows a process that did well, or passes on a control character: %q", p.stderr())
	}
}

func TestNoProcessOfAPodOutlivesAKill(t *testing.T) {
	t.Parallel()
	p, s := up(t, "--nodes=1", writeFates(t, "any -> run"))
	// The second sleep has left its group and its environment.
	seconds := fmt.Sprint(600_000_000 + p.Process.Pid)
	s.apply(pod("deaf", "setsid env -i sleep "+seconds+" & exec sleep "+seconds, "volumeMounts: [{name: e, mountPath: /e}]", "volumes: [{name: e, emptyDir: {}}]"))
	var started []procfs.Proc
	eventually(t, "both sleep", func() bool {
		started = descendantsOf(t, p.Process.Pid)
		return len(slices.DeleteFunc(slices.Clone(started), func(process procfs.Proc) bool {
			argv, _ := process.CmdLine() // It may have ended.
			return !slices.Equal(argv, []string{"sleep", seconds})
		})) == 2
	})
	if mounts, err := os.ReadFile("/proc/self/mountinfo"); err != nil || strings.Contains(string(mounts), p.home) {
		t.Errorf("it has mounted something on this machine (%v): %s", err, mounts)
	}
	must(t, p.Process.Kill())
	eventually(t, "all that it started has ended", func() bool {
		return !slices.ContainsFunc(started, func(process procfs.Proc) bool {
			stat, err := process.Stat()
			return err == nil && stat.State != "Z"
		})
	})
}

func descendantsOf(t testing.TB, pid int) (descendants []procfs.Proc) {
	all, err := procfs.AllProcs()
	must(t, err)
	children := map[int][]procfs.Proc{}
	for _, process := range all {
		if stat, err := process.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], process)
		}
	}
	descendants = children[pid]
	for i := 0; i < len(descendants); i++ {
		descendants = append(descendants, children[descendants[i].PID]...)
	}
	return descendants
}

func TestARunRuleThatCannotWorkStopsTheStart(t *testing.T) {
	t.Parallel()
	fates, broken := writeFates(t, "any -> run"), t.TempDir()
	launchWith(t, []string{"PATH=" + broken}, "up", fates).endsWith(process.ExitOwnFailure, "Install the package bubblewrap")
	syscall.ForkLock.RLock() // A fork while the script is open for writing would make its start fail.
	err := os.WriteFile(filepath.Join(broken, "bwrap"), []byte("#!/bin/sh\necho 'No permissions to create new namespace' >&2; exit 1"), 0o700)
	syscall.ForkLock.RUnlock()
	must(t, err)
	launchWith(t, []string{"PATH=" + broken + ":" + os.Getenv("PATH")}, "up", fates).endsWith(process.ExitOwnFailure, "No permissions", "sysctl")
	launch(t, "attach", "--kubeconfig="+os.DevNull, fates).endsWith(process.ExitOwnFailure, "needs the API server of testcluster run or up")
}
