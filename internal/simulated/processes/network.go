package processes

import (
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/gateway"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/sandbox"
)

// A network is a pod's network namespace, and the two ways out of it.
type network struct {
	*sandbox.Network
	// env has the variables that name those ways.
	env map[string]string
}

// openNetwork returns the pod's network, which it makes on first use. It is closed when the pod ends.
func (p *pod) openNetwork() (*network, error) {
	p.networkMu.Lock()
	defer p.networkMu.Unlock()
	if p.network != nil || p.ctx.Err() != nil {
		return p.network, p.ctx.Err()
	}
	options := p.runtime.options
	inside, err := options.Host.NewNetwork()
	if err != nil {
		return nil, err
	}
	api, err := inside.Listen()
	if err != nil {
		inside.Close()
		return nil, err
	}
	proxy, err := inside.Listen()
	if err != nil {
		api.Close()
		inside.Close()
		return nil, err
	}
	go forward(api, options.APIServer)
	go gateway.ServeProxy(proxy, options.DialFrom(p.spec.Load().Namespace))
	context.AfterFunc(p.ctx, func() {
		api.Close()
		proxy.Close()
		inside.Close()
	})
	// The API server's certificate is good for loopback. Programs differ in which case of a proxy's variable they read.
	host, port, _ := net.SplitHostPort(api.Addr().String())
	p.network = &network{Network: inside, env: map[string]string{"KUBERNETES_SERVICE_HOST": host, "KUBERNETES_SERVICE_PORT": port, "KUBERNETES_SERVICE_PORT_HTTPS": port}}
	for name, value := range map[string]string{"HTTP_PROXY": "http://" + proxy.Addr().String(), "HTTPS_PROXY": "http://" + proxy.Addr().String(), "NO_PROXY": "localhost," + host} {
		p.network.env[name], p.network.env[strings.ToLower(name)] = value, value
	}
	return p.network, nil
}

func (p *pod) dial(port int) (net.Conn, error) {
	network, err := p.openNetwork()
	if err != nil {
		return nil, fmt.Errorf("the pod has no network: %w", err)
	}
	return network.Dial(port)
}

// forward connects each client of a listener to an address, until the listener is closed.
func forward(listener net.Listener, address string) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer near.Close()
			if far, err := net.Dial("tcp", address); err == nil {
				defer far.Close()
				gateway.Join(near, far)
			}
		}()
	}
}
