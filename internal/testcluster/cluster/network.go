package cluster

import (
	"fmt"
	"net"
	"os"
	"path/filepath"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/apiservice"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/gateway"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/kubeletapi"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/processes"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/sandbox"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/process"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/server"
)

// metricsHost is made up. Only the gateway knows it.
const metricsHost = "metrics.testcluster.invalid"

// SocketsCommand is the hidden subcommand that calls sandbox.ServeSockets.
const SocketsCommand = "serve-pod-sockets"

// A network is all that our own API server can reach. Its servers listen on Unix sockets in dir, and end with the process.
type network struct {
	dir       string
	processes *processes.Runtime
}

func (n *network) socket(name string) string { return filepath.Join(n.dir, name+".sock") }

// writeServerConfig returns the path of the file that sends the API server to the gateway.
func (n *network) writeServerConfig() (string, error) {
	path := filepath.Join(n.dir, "egress.json")
	return path, os.WriteFile(path, gateway.ServerConfig(n.socket("gateway")), 0o600)
}

// serveGateway also makes the runtime, whose pods take the same routes. host is nil if no pod is to run.
func (n *network) serveGateway(api *server.Server, host *sandbox.Host, podsDir string) error {
	routes := &gateway.Routes{Core: api.Client.CoreV1(), Sockets: map[string]string{metricsHost: n.socket("metrics")}, KubeletSocket: n.socket("kubelet")}
	n.processes = processes.New(processes.Options{Host: host, Dir: podsDir, Core: routes.Core, APIServer: api.APIServer.HostPort(), DialFrom: routes.FromPod})
	routes.Processes = n.processes
	listener, err := net.Listen("unix", n.socket("gateway"))
	if err == nil {
		go gateway.ServeProxy(listener, routes.FromAPIServer)
	}
	return err
}

// startSandboxes returns nil if no rule says "run".
func (b blueprint) startSandboxes(reaper *process.Reaper) (*sandbox.Host, error) {
	if !b.runsPods {
		return nil, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	host, err := sandbox.Start(sandbox.Options{Helper: []string{self, SocketsCommand}, Env: reaper.MarkedEnvironment()})
	if err != nil {
		return nil, fmt.Errorf(`--fates has a rule with "run", and %w`, err)
	}
	return host, nil
}

func (n *network) listenForMetrics() (apiservice.Place, error) {
	listener, err := net.Listen("unix", n.socket("metrics"))
	return apiservice.Place{Listener: listener, Host: metricsHost, Port: 443}, err
}

func (n *network) serveKubelets(core corev1client.CoreV1Interface, nodes *simnode.Simulator) error {
	listener, err := net.Listen("unix", n.socket("kubelet"))
	if err == nil {
		apiservice.ServeTLS(listener, kubeletapi.Handler(core, nodes, n.processes), false)
	}
	return err
}
