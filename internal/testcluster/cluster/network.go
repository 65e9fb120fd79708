package cluster

import (
	"net"
	"net/http"
	"os"
	"path/filepath"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/apiservice"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/gateway"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/kubeletapi"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// metricsHost is made up. Only the gateway knows it.
const metricsHost = "metrics.testcluster.invalid"

// A network is all that our own API server can reach. Its servers listen on Unix sockets in dir, and end with the process.
type network struct{ dir string }

func (n network) socket(name string) string { return filepath.Join(n.dir, name+".sock") }

// writeServerConfig returns the path of the file that sends the API server to the gateway.
func (n network) writeServerConfig() (string, error) {
	path := filepath.Join(n.dir, "egress.json")
	return path, os.WriteFile(path, gateway.ServerConfig(n.socket("gateway")), 0o600)
}

func (n network) serveGateway(core corev1client.CoreV1Interface) error {
	routes := gateway.Routes{Core: core, Sockets: map[string]string{metricsHost: n.socket("metrics")}, KubeletSocket: n.socket("kubelet")}
	listener, err := net.Listen("unix", n.socket("gateway"))
	if err == nil {
		go http.Serve(listener, gateway.Tunnels(routes.Dial)) //nolint:errcheck // It ends only with the process.
	}
	return err
}

func (n network) listenForMetrics() (apiservice.Place, error) {
	listener, err := net.Listen("unix", n.socket("metrics"))
	return apiservice.Place{Listener: listener, Host: metricsHost, Port: 443}, err
}

func (n network) serveKubelets(core corev1client.CoreV1Interface, nodes *simnode.Simulator) error {
	listener, err := net.Listen("unix", n.socket("kubelet"))
	if err == nil {
		apiservice.ServeTLS(listener, kubeletapi.Handler(core, nodes), false)
	}
	return err
}
