package main

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/procfs"
)

func TestOnlyTheAPIServerListensOnTCP(t *testing.T) {
	t.Parallel()
	const printServer = `kubectl config view --output=jsonpath='{.clusters[0].cluster.server}'; echo`
	p, s := up(t, "--nodes=1")
	running := launch(t, "run", "--nodes=1", "--", "sh", "-c", printServer+"; exec sleep 600")
	for pid, server := range map[int]string{p.Process.Pid: s.must(printServer), running.Process.Pid: running.readLine()} {
		if got := listenersOf(t, pid); !slices.Equal(got, []string{strings.Trim(strings.TrimPrefix(server, "https:"), "/")}) {
			t.Errorf("it listens on %v, and its API server is %s", got, server)
		}
	}
}

// listenersOf returns the TCP addresses on which a process and its children listen.
func listenersOf(t testing.TB, pid int) (addresses []string) {
	system, err := procfs.NewDefaultFS()
	must(t, err)
	self, err := system.Proc(pid)
	must(t, err)
	var open []string
	for _, process := range append(descendantsOf(t, pid), self) {
		files, _ := process.FileDescriptorTargets() // A child may have ended.
		open = append(open, files...)
	}
	sockets, err := system.NetTCP() //nolint:staticcheck // What replaces it is one more module, and only quicker.
	must(t, err)
	sockets6, _ := system.NetTCP6() //nolint:staticcheck // As above. A machine may have no IPv6.
	const listening = 10
	for _, socket := range append(sockets, sockets6...) {
		if socket.St == listening && slices.Contains(open, fmt.Sprintf("socket:[%d]", socket.Inode)) {
			addresses = append(addresses, net.JoinHostPort(socket.LocalAddr.String(), fmt.Sprint(socket.LocalPort)))
		}
	}
	// The kernel's table can repeat a row while other sockets come and go.
	return slices.Compact(addresses)
}
