package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// The script gathers orders until its input ends, which is when we close it or die. Where there is a /proc, it also
// finds by their environment the processes that have left their group. The names are not among its arguments,
// so that "pkill -f testcluster" spares it.
const janitorScript = `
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
for try in 1 2 3 4 5 6 7 8 9 10; do
	left=$(grep -lsF "$mark=1" /proc/[0-9]*/environ | cut -d/ -f3)
	[ -n "$left" ] || break
	kill -s KILL $left
done
if cmp -s "$dir/kubeconfig" "$copy"; then rm -f "$copy"; fi
rm -rf "$@" || { sleep 1; chmod -R u+rwx "$dir"; rm -rf "$@"; }
`

// A janitor is a process that ends every process that we start and removes our files, however we end.
type janitor struct {
	// dir is for temporary files.
	dir    string
	script *exec.Cmd
	orders io.WriteCloser
}

func startJanitor() (*janitor, error) {
	id := rand.Text()[:12]
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), "testcluster-"+id))
	if err != nil {
		return nil, err
	}
	mark := "TESTCLUSTER_CHILD_" + id
	j := &janitor{dir: dir, script: exec.Command("/bin/sh", "-c", janitorScript)}
	// It has no mark of an outer testcluster, whose janitor would kill it before it is done.
	j.script.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "dir=" + dir, "mark=" + mark}
	j.script.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if j.orders, err = j.script.StdinPipe(); err != nil {
		return nil, err
	}
	if err := j.script.Start(); err != nil {
		return nil, fmt.Errorf("starting the process that cleans up: %w", err)
	}
	if err := errors.Join(os.Setenv(mark, "1"), os.Mkdir(dir, 0o700)); err != nil {
		j.cleanUp()
		return nil, err
	}
	return j, nil
}

// alsoRemove takes an absolute path.
func (j *janitor) alsoRemove(path string) { j.orderAbout("", path) }

// alsoRemoveIfLikeOwnKubeconfig spares the file if anybody has added to it.
func (j *janitor) alsoRemoveIfLikeOwnKubeconfig(path string) { j.orderAbout("=", path) }

func (j *janitor) orderAbout(prefix, path string) {
	// The script would take each line of such a name for a path.
	if filepath.IsAbs(path) && !strings.Contains(path, "\n") {
		fmt.Fprintln(j.orders, prefix+path)
	}
}

// alsoKill takes the ID of the one process group that must be killed too.
func (j *janitor) alsoKill(group int) { fmt.Fprintln(j.orders, group) }

// cleanUp has the janitor do its work now, and waits for that.
func (j *janitor) cleanUp() {
	j.orders.Close()
	if j.script.Wait() != nil {
		os.RemoveAll(j.dir) // Somebody has killed it. The servers still end with us.
	}
}
