package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
)

const connectSeconds = 5

// A Network is a network namespace that has only loopback. The containers in it share their ports.
type Network struct {
	host *Host

	// mu keeps Close from freeing the file's number while a command is to open the file by that number.
	mu        sync.RWMutex
	namespace *os.File
}

// NewNetwork returns a network in which any user may listen on any port, as in a pod. The caller must Close it.
func (h *Host) NewNetwork() (*Network, error) {
	// The shell waits until we hold the namespace.
	const script = `echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start && echo $$ && read -r _`
	command := h.command(context.Background(), append(h.asRoot(), h.bwrap, "--unshare-net", "--dev-bind", "/", "/", "--cap-add", "ALL", "/bin/sh", "-c", script)...)
	var problem bytes.Buffer
	command.Stderr = &problem
	release, inErr := command.StdinPipe()
	printed, outErr := command.StdoutPipe()
	if err := cmp.Or(inErr, outErr, command.Start()); err != nil {
		return nil, err
	}
	var pid int
	var namespace *os.File
	_, err := fmt.Fscanln(printed, &pid)
	if err == nil {
		namespace, err = os.Open(fmt.Sprintf("/proc/%d/ns/net", pid))
	}
	release.Close()
	_ = command.Wait() // It always fails, since read finds no line.
	if err != nil {
		return nil, fmt.Errorf("making a network: %s", cmp.Or(strings.TrimSpace(problem.String()), err.Error()))
	}
	return &Network{host: h, namespace: namespace}, nil
}

// Close frees the network once its containers and connections have ended too.
func (n *Network) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.namespace.Close()
}

// Dial connects to a port on the network's loopback.
func (n *Network) Dial(port int) (net.Conn, error) {
	socket, err := n.socket(func(fd int) error {
		// Without a limit, a server that accepts nothing would keep us waiting for minutes.
		err := syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &syscall.Timeval{Sec: connectSeconds})
		for again := err == nil; again; again = errors.Is(err, syscall.EINTR) {
			err = syscall.Connect(fd, onLoopback(port))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("port %d: %w", port, err)
	}
	defer socket.Close()
	return net.FileConn(socket)
}

// Listen listens on a free port of the network's loopback.
func (n *Network) Listen() (net.Listener, error) {
	socket, err := n.socket(func(fd int) error {
		return cmp.Or(syscall.Bind(fd, onLoopback(0)), syscall.Listen(fd, syscall.SOMAXCONN))
	})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return net.FileListener(socket)
}

func (n *Network) socket(prepare func(fd int) error) (*os.File, error) {
	n.mu.RLock()
	socket, err := n.host.socketIn(n.namespace)
	n.mu.RUnlock()
	if err != nil {
		return nil, err
	}
	if err := prepare(int(socket.Fd())); err != nil {
		socket.Close()
		return nil, err
	}
	return socket, nil
}

func onLoopback(port int) *syscall.SockaddrInet4 {
	return &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}
}
