package harness

import (
	"path/filepath"
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/faultproxy"
)

// Proxied is a private scenario whose manager reaches the API server through a proxy that injects faults.
// The scenario's own requests, and the simulated nodes', go straight to the server.
type Proxied struct {
	*Private

	Proxy      *faultproxy.Proxy
	kubeconfig string
}

// NewProxied is NewPrivate with a proxy.
func NewProxied(t *testing.T) *Proxied {
	t.Helper()
	p := &Proxied{Private: NewPrivate(t), kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	var err error
	p.Proxy, err = faultproxy.Start(p.ControlPlane.ManagerKubeconfig, p.kubeconfig)
	p.Must(err)
	t.Cleanup(func() {
		p.killManagers()
		p.Proxy.Close()
	})
	return p
}

// StartManager starts the manager under test behind the proxy.
func (p *Proxied) StartManager(flags ...string) *controlplane.Manager {
	p.t.Helper()
	return p.Private.StartManager(append(flags, "--kubeconfig="+p.kubeconfig)...)
}

// StartServed starts our binary behind the proxy, with a port.
func (p *Proxied) StartServed(flags ...string) *Served {
	p.t.Helper()
	return p.Private.StartServed(append(flags, "--kubeconfig="+p.kubeconfig)...)
}

// Crash kills the manager and waits until the server has answered its last requests. A create that is in flight
// at a kill could otherwise land after the next manager's first list, which no client can rule out.
func (p *Proxied) Crash(manager *controlplane.Manager) {
	p.t.Helper()
	manager.Kill()
	p.Eventually("the proxy to drain", p.Proxy.Drained)
}
