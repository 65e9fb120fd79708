package integration

import (
	"net/http"
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestServerThatBecomesNewerThanOurTypesIsReported(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewProxied(t)
	m := s.StartServed()
	s.Create(harness.ReplicaSet("web", 1))
	s.AwaitReadyPods(1)
	m.AwaitAnswer("/metrics", http.StatusOK, "workload_controller_manager_server_newer 0")

	s.Proxy.ClaimVersion("v1.99.0")
	s.Proxy.BreakWatches()

	s.AwaitLog(m.Manager, "the API server is 1.99")
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, "[+]server-version ok: the API server is 1.99")
	m.AwaitAnswer("/metrics", http.StatusOK, "workload_controller_manager_server_newer 1")
}
