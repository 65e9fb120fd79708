package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

const kubeletPort = 10250

// Processes are the pods that really run.
type Processes interface {
	Runs(pod types.UID) bool
	Dial(pod types.UID, port int) (net.Conn, error)
}

// Routes decides where a connection leads: to a server in this process, to a pod's process, or to loopback. It never looks up a name.
// It reads from the API server, so that a pod takes connections as soon as a client sees it ready.
type Routes struct {
	Core corev1client.CoreV1Interface
	// Sockets has the Unix socket for each made-up host name.
	Sockets map[string]string
	// KubeletSocket stands in for the kubelet of every node.
	KubeletSocket string
	Processes     Processes

	// turn spreads a Service's connections over its pods.
	turn atomic.Uint32
}

// FromAPIServer is the Dial for the API server.
func (r *Routes) FromAPIServer(ctx context.Context, address string) (net.Conn, error) {
	host, port, err := split(address)
	if err != nil {
		return nil, err
	}
	var dialer net.Dialer
	if socket, found := r.Sockets[host]; found {
		return dialer.DialContext(ctx, "unix", socket)
	}
	ip, _ := netip.ParseAddr(host) // A name gives the zero address.
	switch {
	case host == "localhost" || ip.IsLoopback():
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	case port == kubeletPort && r.isNode(ctx, host):
		return dialer.DialContext(ctx, "unix", r.KubeletSocket)
	}
	connection, err := r.intoCluster(ctx, "", host, port)
	if errors.Is(err, errUnknownHost) {
		err = fmt.Errorf("not dialing %s: the API server may reach only Services, pods, localhost and loopback addresses", host)
	}
	return connection, err
}

// FromPod returns the Dial for the pods of a namespace.
func (r *Routes) FromPod(namespace string) Dial {
	return func(ctx context.Context, address string) (net.Conn, error) {
		host, port, err := split(address)
		if err != nil {
			return nil, err
		}
		connection, err := r.intoCluster(ctx, namespace, host, port)
		if errors.Is(err, errUnknownHost) {
			err = fmt.Errorf("not dialing %s: there is no such Service or pod, and a pod may reach nothing else", host)
		}
		return connection, err
	}
}

func split(address string) (host string, port int, err error) {
	host, number, err := net.SplitHostPort(address)
	if err == nil {
		port, err = strconv.Atoi(number)
	}
	return strings.ToLower(strings.TrimSuffix(host, ".")), port, err
}

func (r *Routes) isNode(ctx context.Context, host string) bool {
	nodes, err := r.Core.Nodes().List(ctx, metav1.ListOptions{})
	return err == nil && slices.ContainsFunc(nodes.Items, func(node corev1.Node) bool {
		return slices.ContainsFunc(node.Status.Addresses, func(address corev1.NodeAddress) bool { return address.Address == host })
	})
}
