package sandbox

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"
)

// helperFD is the helper's end of a socket pair. Each message on it is one byte and one file.
const helperFD = 3

// ServeSockets is the helper. It first sends its user namespace, and then answers each network namespace with a TCP socket in it.
// A socket stays in its namespace whoever holds it, but only a process of the user namespace above may open one there.
func ServeSockets() error {
	runtime.LockOSThread() // A namespace is entered by one thread.
	host, err := unixConnOf(os.NewFile(helperFD, "host"))
	if err != nil {
		return err
	}
	reply, err := os.Open("/proc/self/ns/user")
	for err == nil {
		if err = errors.Join(sendFile(host, reply), reply.Close()); err != nil {
			break
		}
		var network *os.File
		if network, err = receiveFile(host); err == nil {
			reply, err = socketIn(network)
			network.Close()
		}
	}
	return err
}

func (h *Host) startHelper(argv []string) error {
	syscall.ForkLock.RLock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	theirs := os.NewFile(uintptr(ends[1]), "helper")
	defer theirs.Close()
	if h.helper, err = unixConnOf(os.NewFile(uintptr(ends[0]), "helper")); err != nil {
		return err
	}
	var output bytes.Buffer
	flags := []string{h.bwrap, "--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL", "--dev-bind", "/", "/", "--die-with-parent", "--"}
	helper := h.command(context.Background(), append(flags, argv...)...)
	helper.ExtraFiles, helper.Stderr = []*os.File{theirs}, &output
	if err := helper.Start(); err != nil {
		return err
	}
	theirs.Close()
	if h.users, err = receiveFile(h.helper); err != nil {
		_ = helper.Wait() // Its output says more.
		return errors.New(strings.TrimSpace(output.String()))
	}
	return nil
}

func (h *Host) socketIn(network *os.File) (*os.File, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := sendFile(h.helper, network); err != nil {
		return nil, err
	}
	return receiveFile(h.helper)
}

// unixConnOf closes the file.
func unixConnOf(file *os.File) (*net.UnixConn, error) {
	defer file.Close()
	connection, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return connection.(*net.UnixConn), nil
}

func sendFile(to *net.UnixConn, file *os.File) error {
	_, _, err := to.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(file.Fd())), nil)
	return err
}

func receiveFile(from *net.UnixConn) (*os.File, error) {
	const sizeOfFD = 4
	control := make([]byte, syscall.CmsgSpace(sizeOfFD))
	_, length, _, _, err := from.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	if messages, _ := syscall.ParseSocketControlMessage(control[:length]); len(messages) == 1 {
		if fds, _ := syscall.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return os.NewFile(uintptr(fds[0]), "received"), nil
		}
	}
	return nil, errors.New("no file came: the other process has ended, or too many files are open")
}
