// Package process sees to it that no child and no temporary file outlives this process, and runs a command as a shell would.
package process

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
)

// reaperScript reads orders, one a line, until we close its input or die. Before it removes our files, it then kills:
//   - the process group that it was told of;
//   - what a launcher has started, if the id still belongs to a process that names our folder;
//   - where there is a /proc, every process that has our mark in its environment.
//
// The folder and the mark are not among its arguments, so that "pkill -f testcluster" spares it.
const reaperScript = `
trap '' HUP INT TERM
set -- "$dir"
while IFS= read -r order; do
	case $order in
	/*) set -- "$@" "$order" ;;
	=*) copy=${order#=} ;;
	*) group=$order ;;
	esac
done
[ -z "$group" ] || kill -s KILL -- "-$group"
for pid in $(cat "$dir/launched"); do
	case $(ps -ww -o args= -p "$pid") in *"${dir##*/}"*) kill -s KILL "$pid" ;; esac
done
for try in 1 2 3 4 5 6 7 8 9 10; do
	left=$(grep -lsF "$variable=1" /proc/[0-9]*/environ | cut -d/ -f3)
	[ -n "$left" ] || break
	kill -s KILL $left
done
if cmp -s "$dir/kubeconfig" "$copy"; then rm -f "$copy"; fi
rm -rf "$@" || { sleep 1; chmod -R u+rwx "$dir"; rm -rf "$@"; }
`

// A launcher notes its process id for the reaper, and becomes the program. Once the folder is gone, it starts nothing.
const launcherScript = `#!/bin/sh
echo $$ >>%s || exit
export %s
exec %s "$@"
`

// The path of a socket may have about 100 bytes, and becomes part of a URL in a list of URLs.
var fitForSockets = regexp.MustCompile(`^[\w/.-]{1,80}$`)

// A Reaper is a process that kills the processes that we start and removes our files, even if we end by SIGKILL.
// A parent-death signal would not do: envtest offers no way to set one, and macOS has none.
type Reaper struct {
	// Dir is for temporary files.
	Dir string
	// SocketDir is for Unix sockets, and as private as Dir. It is Dir unless that path cannot lead to a socket.
	SocketDir string

	// mark is a variable of the environment, which the children of a marked process inherit.
	mark   string
	script *exec.Cmd
	orders io.WriteCloser
}

// StartReaper returns a reaper with an empty Dir. The caller must Reap in the end.
func StartReaper() (*Reaper, error) {
	id := rand.Text()[:12]
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), "testcluster-"+id))
	if err != nil {
		return nil, err
	}
	variable := "TESTCLUSTER_CHILD_" + id
	r := &Reaper{Dir: dir, mark: variable + "=1", script: exec.Command("/bin/sh", "-c", reaperScript)}
	// Our environment may have the mark of an outer reaper, which would kill the script before it is done. So the script gets its own.
	r.script.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "dir=" + dir, "variable=" + variable}
	r.script.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if r.orders, err = r.script.StdinPipe(); err != nil {
		return nil, err
	}
	if err := r.script.Start(); err != nil {
		return nil, fmt.Errorf("starting the process that cleans up: %w", err)
	}
	err = os.Mkdir(dir, 0o700)
	if r.SocketDir = dir; err == nil && !fitForSockets.MatchString(dir) {
		r.SocketDir = filepath.Join("/tmp", filepath.Base(dir))
		r.AlsoRemove(r.SocketDir)
		err = os.Mkdir(r.SocketDir, 0o700)
	}
	if err != nil {
		r.Reap()
		return nil, err
	}
	return r, nil
}

// Launcher returns the path of a script that becomes the program, with env added to its environment.
// Where there is no /proc, the reaper finds the program only if one of its arguments is a path in Dir.
func (r *Reaper) Launcher(program string, env ...string) (string, error) {
	// A fork while the script is open for writing would make its start fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	script, err := os.CreateTemp(r.Dir, filepath.Base(program)+"-")
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(script, launcherScript, words.Quote(filepath.Join(r.Dir, "launched")), strings.Join(append(env, r.mark), " "), words.Quote(program))
	return script.Name(), errors.Join(err, script.Chmod(0o700), script.Close())
}

// MarkedEnvironment is our environment, with the mark for which the reaper kills a process.
func (r *Reaper) MarkedEnvironment() []string { return append(os.Environ(), r.mark) }

// Kubeconfig is where in Dir the cluster's kubeconfig belongs.
func (r *Reaper) Kubeconfig() string { return filepath.Join(r.Dir, "kubeconfig") }

// AlsoRemove has the reaper remove an absolute path outside Dir too.
func (r *Reaper) AlsoRemove(path string) { r.orderAbout("", path) }

// AlsoRemoveCopyOfKubeconfig is AlsoRemove, but spares the file if it differs from Kubeconfig by then.
func (r *Reaper) AlsoRemoveCopyOfKubeconfig(path string) { r.orderAbout("=", path) }

func (r *Reaper) orderAbout(prefix, path string) {
	// The script would take each line of a name with a line break for a path.
	if filepath.IsAbs(path) && !strings.Contains(path, "\n") {
		fmt.Fprintln(r.orders, prefix+path)
	}
}

// alsoKill has the reaper kill a process group too. Only the last call counts.
func (r *Reaper) alsoKill(group int) { fmt.Fprintln(r.orders, group) }

// Reap has the reaper do its work now, and waits for that.
func (r *Reaper) Reap() {
	r.orders.Close()
	if r.script.Wait() != nil {
		// Somebody has killed the script, so a new one does the part of its work that needs no orders.
		again := exec.Command("/bin/sh", "-c", reaperScript)
		again.Env = r.script.Env
		_ = again.Run() // Nothing else is left to try.
	}
}
