package controlplane

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// A tether kills child processes and removes their directory when this process
// ends, even by SIGKILL. envtest offers no way to set a parent-death signal, and
// macOS has none, so each child is started through a script that leaves a
// watchdog reading from a pipe whose only writer is this process.
type tether struct {
	dir, pipe string
	// cut closes our end of the pipe.
	cut func() error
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
	// An os.File would be closed once nothing refers to it, and the servers killed in the middle of their work.
	fd, err := syscall.Open(path, syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return &tether{dir: dir, pipe: path, cut: sync.OnceValue(func() error { return syscall.Close(fd) })}, nil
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
	_, err = fmt.Fprintf(script, launcherScript, shellQuote(t.pipe), shellQuote(t.dir), command)
	return script.Name(), errors.Join(err, script.Chmod(0o700), script.Close())
}

func shellQuote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
