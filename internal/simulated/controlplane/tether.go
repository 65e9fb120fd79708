package controlplane

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A tether kills child processes and removes their directory when this process
// ends, even by SIGKILL. envtest offers no way to set a parent-death signal, and
// macOS has none, so each child is started through a script that leaves a
// watchdog reading from a pipe whose only writer is this process.
type tether struct {
	dir  string
	pipe *os.File
}

// The watchdog stays in the child's process group, which keeps the child's id
// from being reused. envtest's --help probes get no group, and so no watchdog.
const launcherScript = `#!/bin/sh
if [ "$1" != --help ]; then
	(read -r _ <%[1]s; kill -KILL $$; rm -rf %[2]s) >/dev/null 2>&1 &
fi
exec env %[3]s "$@"
`

func newTether(dir string) (*tether, error) {
	path := filepath.Join(dir, "tether")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, fmt.Errorf("making %s: %w", path, err)
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	return &tether{dir: dir, pipe: pipe}, nil
}

// launcher returns the path of a script that becomes the program, with the same
// process id. It must be started as the leader of a new process group.
func (t *tether) launcher(program string, env ...string) (string, error) {
	// A fork while the script is open for writing would make its start fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	script, err := os.CreateTemp(t.dir, filepath.Base(program)+"-")
	if err != nil {
		return "", err
	}
	command := strings.Join(append(env, shellQuote(program)), " ")
	_, err = fmt.Fprintf(script, launcherScript, shellQuote(t.pipe.Name()), shellQuote(t.dir), command)
	return script.Name(), errors.Join(err, script.Chmod(0o700), script.Close())
}

func shellQuote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
