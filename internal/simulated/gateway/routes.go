package gateway

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
)

const usualKubeletPort = 10250

// Routes decides where a connection leads: to a server in this process, or to loopback. It never looks up a name.
type Routes struct {
	Core corev1client.CoreV1Interface
	// Sockets has the Unix socket for each made-up host name.
	Sockets map[string]string
	// KubeletSocket stands in for the kubelet of every node.
	KubeletSocket string
}

// Dial implements Dial.
func (r Routes) Dial(ctx context.Context, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	var dialer net.Dialer
	if socket, found := r.Sockets[host]; found {
		return dialer.DialContext(ctx, "unix", socket)
	}
	if ip, err := netip.ParseAddr(host); err == nil && ip.IsLoopback() {
		return dialer.DialContext(ctx, "tcp", address)
	}
	if strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") {
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort("localhost", port))
	}
	if isKubelet, err := r.isKubelet(ctx, host, port); err != nil {
		return nil, err
	} else if isKubelet {
		return dialer.DialContext(ctx, "unix", r.KubeletSocket)
	}
	return nil, r.whyNot(ctx, host)
}

func (r Routes) isKubelet(ctx context.Context, host, port string) (bool, error) {
	serves := func(node corev1.Node) bool {
		hasAddress := slices.ContainsFunc(node.Status.Addresses, func(address corev1.NodeAddress) bool { return address.Address == host })
		return hasAddress && port == fmt.Sprint(cmp.Or(node.Status.DaemonEndpoints.KubeletEndpoint.Port, usualKubeletPort))
	}
	// Our own nodes have their name as an address, which spares a list of all.
	if node, err := r.Core.Nodes().Get(ctx, host, metav1.GetOptions{}); err == nil && serves(*node) {
		return true, nil
	}
	nodes, err := r.Core.Nodes().List(ctx, metav1.ListOptions{})
	return err == nil && slices.ContainsFunc(nodes.Items, serves), err
}

func (r Routes) whyNot(ctx context.Context, host string) error {
	services, err := r.Core.Services(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.clusterIP", host).String()})
	if err == nil && len(services.Items) > 0 {
		return fmt.Errorf("no process runs behind the Service %s, as its pods are simulated. Serve a webhook beside the suite, with --webhooks", klog.KObj(&services.Items[0]))
	}
	pods, err := r.Core.Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("status.podIP", host).String()})
	if err == nil && len(pods.Items) > 0 {
		return fmt.Errorf("no process runs in the pod %s, which is simulated", klog.KObj(&pods.Items[0]))
	}
	return fmt.Errorf("not dialing %s: the API server may reach only localhost and loopback addresses", host)
}
