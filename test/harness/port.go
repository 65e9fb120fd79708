package harness

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

// Served is our manager, with its HTTPS port open on loopback.
type Served struct {
	*controlplane.Manager

	scenario *Private
	address  string
}

// StartServed is StartOurs with a port.
func (p *Private) StartServed(flags ...string) *Served {
	p.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	p.Must(err)
	address := listener.Addr().String()
	p.Must(listener.Close())
	host, port, _ := net.SplitHostPort(address)
	return &Served{Manager: p.StartOurs(append(flags, "--bind-address="+host, "--secure-port="+port)...), scenario: p, address: address}
}

// Get requests a path as the user of config, or with nil anonymously. The code is 0 if the port does not answer.
func (m *Served) Get(config *rest.Config, path string) (code int, body string) {
	m.scenario.t.Helper()
	// The manager made its certificate up, so there is nothing to verify it with.
	settings := &tls.Config{InsecureSkipVerify: true}
	if config != nil {
		certificate, err := tls.X509KeyPair(config.CertData, config.KeyData)
		m.scenario.Must(err)
		settings.Certificates = []tls.Certificate{certificate}
	}
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: settings, DisableKeepAlives: true}, Timeout: patience}
	response, err := client.Get("https://" + m.address + path)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	m.scenario.Must(err)
	return response.StatusCode, string(text)
}

// AwaitAnswer waits until a path gives an administrator that code, and a body that contains text.
func (m *Served) AwaitAnswer(path string, code int, text string) {
	m.scenario.t.Helper()
	m.scenario.Eventually(path+" to say "+text, func() bool {
		m.scenario.Must(m.Err())
		got, body := m.Get(m.scenario.ControlPlane.Config, path)
		return got == code && strings.Contains(body, text)
	})
}

// AwaitLog waits until the manager has printed text.
func (s *Scenario) AwaitLog(manager *controlplane.Manager, text string) {
	s.t.Helper()
	s.Eventually("the log to say "+text, func() bool { return strings.Contains(manager.Log(), text) })
}
