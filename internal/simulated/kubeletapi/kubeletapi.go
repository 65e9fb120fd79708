// Package kubeletapi serves what the API server asks of a kubelet, for all simulated nodes.
package kubeletapi

import (
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/processes"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

type server struct {
	core      corev1client.CoreV1Interface
	nodes     *simnode.Simulator
	processes *processes.Runtime
}

// Handler serves logs, attach, exec and port forwarding. It reads pods from the API server, since a client may know of a change before any cache does.
func Handler(core corev1client.CoreV1Interface, nodes *simnode.Simulator, running *processes.Runtime) http.Handler {
	s, routes := server{core, nodes, running}, http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ok") })
	// Each of these fails only before it has written anything.
	for path, serve := range map[string]func(http.ResponseWriter, *http.Request) error{
		"/containerLogs/{namespace}/{pod}/{container}": s.serveLog,
		"/exec/{namespace}/{pod}/{container}":          s.serveExec,
		"/attach/{namespace}/{pod}/{container}":        s.serveAttach,
		"/portForward/{namespace}/{pod}":               s.servePortForward,
	} {
		routes.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			if err := serve(w, r); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
			}
		})
	}
	return routes
}

func (s server) podOf(r *http.Request) (*corev1.Pod, error) {
	pod, err := s.core.Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
	if err == nil && s.nodes.HasFailed(pod.Spec.NodeName) {
		return nil, fmt.Errorf("the node %s has failed", pod.Spec.NodeName)
	}
	return pod, err
}
