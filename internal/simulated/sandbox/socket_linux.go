package sandbox

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// socketIn leaves the calling thread in the network namespace.
func socketIn(network *os.File) (*os.File, error) {
	if err := unix.Setns(int(network.Fd()), unix.CLONE_NEWNET); err != nil {
		return nil, fmt.Errorf("entering a network namespace: %w", err)
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	return os.NewFile(uintptr(socket), "socket"), err
}
