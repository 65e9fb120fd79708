// Package kubeletapi serves what the API server asks of a kubelet, for all simulated nodes.
package kubeletapi

import (
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

type server struct {
	core  corev1client.CoreV1Interface
	nodes *simnode.Simulator
}

// Handler serves logs. It reads pods from the API server, since a client may know of a change before any cache does.
func Handler(core corev1client.CoreV1Interface, nodes *simnode.Simulator) http.Handler {
	s, routes := server{core, nodes}, http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ok") })
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", s.serveLog)
	for _, path := range []string{"/exec/{namespace}/{pod}/{container}", "/attach/{namespace}/{pod}/{container}", "/portForward/{namespace}/{pod}"} {
		routes.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, fmt.Sprintf(`the pod %s is simulated, and has no process. To give it one, use the fate "run" in the file of --fates`, r.PathValue("pod")), http.StatusBadRequest)
		})
	}
	return routes
}

func (s server) podOf(r *http.Request) (*corev1.Pod, error) {
	return s.core.Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
}
