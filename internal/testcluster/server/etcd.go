package server

import (
	"errors"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// etcd 3.4 takes a socket's name only in the form of a host and a port, and makes the socket in its working folder.
const (
	clientSocket = "etcd:0"
	peerSocket   = "etcd-peer:0"
)

// Etcd is an etcd that listens only on Unix sockets. It asks for no credentials, so on a port every local user and web page could read the Secrets.
// envtest cannot start such an etcd.
type Etcd struct {
	// DataDir has its data.
	DataDir string

	program, socketDir string
	log                io.Writer
	process            *exec.Cmd
	ended              chan struct{}
}

// Socket is the path at which it serves its clients.
func (e *Etcd) Socket() string { return filepath.Join(e.socketDir, clientSocket) }

// URL is Socket as a client of etcd takes it.
func (e *Etcd) URL() string { return "unix://" + e.Socket() }

// Start returns once etcd accepts connections.
func (e *Etcd) Start() error {
	process := exec.Command(e.program, "--data-dir="+e.DataDir,
		"--listen-client-urls=unix://"+clientSocket, "--advertise-client-urls=unix://"+clientSocket, "--listen-peer-urls=unix://"+peerSocket,
		"--enable-grpc-gateway=false", "--unsafe-no-fsync=true", "--log-level=error", "--quota-backend-bytes=8589934592")
	process.Dir, process.Stdout, process.Stderr = e.socketDir, e.log, e.log
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the suite.
	if err := process.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	e.process, e.ended = process, ended
	go func() {
		_ = process.Wait() // Its log says why it has ended.
		close(ended)
	}()
	for timeout := time.After(startTimeout); ; {
		if connection, err := net.Dial("unix", e.Socket()); err == nil {
			return connection.Close()
		}
		select {
		case <-ended:
			return errors.New("etcd has ended")
		case <-timeout:
			return errors.New("etcd does not listen")
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Stop returns once etcd has ended. Start may follow.
func (e *Etcd) Stop() error {
	if e.process == nil {
		return nil
	}
	_ = e.process.Process.Signal(syscall.SIGTERM) // It may have ended already.
	select {
	case <-e.ended:
		return nil
	case <-time.After(stopTimeout):
		return errors.New("etcd does not stop")
	}
}
