// Package faultproxy stands between a manager and a test's API server, on loopback, and makes requests go wrong.
// The server still sees who is asking, so the manager's roles apply as they would without it.
package faultproxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Proxy passes everything on until it is given a Rule.
type Proxy struct {
	server *httptest.Server
	// A TLS handshake cannot be forwarded, so for a caller that presented this client certificate, the proxy presents it again.
	certificate                         []byte
	withCertificate, withoutCertificate http.Handler

	mu       sync.Mutex
	rule     Rule
	injected map[Fault]int
	released chan struct{}
	watches  watches
	// version, if set, replaces the server's.
	version atomic.Pointer[string]
	// rewriter, if set, changes the JSON of single objects.
	rewriter atomic.Pointer[strings.Replacer]
	// writeDelay is a time.Duration.
	writeDelay atomic.Int64
	// busy counts the open connections and the unfinished requests. held counts the unfinished requests that a fault has held.
	busy, held int
}

// Start starts a proxy for the kubeconfig at from. The copy that it writes at to leads through the proxy.
func Start(from, to string) (*Proxy, error) {
	config, err := clientcmd.BuildConfigFromFlags("", from)
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(config.CertData)
	if block == nil {
		return nil, errors.New(from + " holds no client certificate")
	}
	p := &Proxy{certificate: block.Bytes, injected: map[Fault]int{}, released: make(chan struct{})}
	if p.withCertificate, err = p.upstream(config); err != nil {
		return nil, err
	}
	if p.withoutCertificate, err = p.upstream(rest.AnonymousClientConfig(config)); err != nil {
		return nil, err
	}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.EnableHTTP2, p.server.TLS = true, &tls.Config{ClientAuth: tls.RequestClientCert}
	p.server.Config.ConnState, p.server.Config.ErrorLog = p.countConnection, discardingLogger()
	p.server.StartTLS()
	if err := p.writeKubeconfig(from, to); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// discardingLogger drops the errors of broken connections, which are the point here.
func discardingLogger() *log.Logger { return log.New(io.Discard, "", 0) }

func (p *Proxy) upstream(config *rest.Config) (http.Handler, error) {
	apiServer, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(config)
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(apiServer) }, Transport: transport, FlushInterval: -1,
		ModifyResponse: p.modify, ErrorLog: discardingLogger(),
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { hangUp() },
	}, err
}

func (p *Proxy) writeKubeconfig(from, to string) error {
	kubeconfig, err := clientcmd.LoadFromFile(from)
	if err != nil {
		return err
	}
	for _, cluster := range kubeconfig.Clusters {
		cluster.Server = p.server.URL
		cluster.CertificateAuthorityData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	}
	return clientcmd.WriteToFile(*kubeconfig, to)
}

// Close lets held requests go and stops the proxy. End its callers first: it would wait for a watch that one of them reopens.
func (p *Proxy) Close() {
	p.SetRule(nil)
	p.Release()
	p.server.CloseClientConnections()
	p.server.Close()
}

// Drained reports whether every caller has gone, and the server has answered all that they asked.
func (p *Proxy) Drained() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.busy == 0
}

func (p *Proxy) countConnection(_ net.Conn, state http.ConnState) {
	if state == http.StateNew {
		p.count(&p.busy, 1)
	}
	if state == http.StateClosed {
		p.count(&p.busy, -1)
	}
}

func (p *Proxy) count(counter *int, change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*counter += change
}

// ClaimVersion has the proxy answer for the server when it is asked for its version, as if that were gitVersion.
func (p *Proxy) ClaimVersion(gitVersion string) { p.version.Store(&gitVersion) }

// RewriteJSON replaces a text in each object that is read as JSON. So a server can seem to keep a field that it does not have.
func (p *Proxy) RewriteJSON(old, replacement string) {
	p.rewriter.Store(strings.NewReplacer(old, replacement))
}

func (p *Proxy) modify(response *http.Response) error {
	info, _ := request.RequestInfoFrom(response.Request.Context())
	rewriter := p.rewriter.Load()
	if rewriter == nil || info.Verb != "get" || response.Header.Get("Content-Type") != "application/json" {
		return p.watches.intercept(response)
	}
	original := response.Body
	defer original.Close()
	body, err := io.ReadAll(original)
	response.Body = io.NopCloser(strings.NewReader(rewriter.Replace(string(body))))
	response.Header.Del("Content-Length")
	return err
}

// DelayWrites makes each write from now on, events aside, take that much longer, as on a server with a slow disk.
func (p *Proxy) DelayWrites(delay time.Duration) { p.writeDelay.Store(int64(delay)) }

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	if version := p.version.Load(); version != nil && r.URL.Path == "/version" {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"gitVersion": %q}`, *version)
		return
	}
	p.count(&p.busy, 1)
	defer p.count(&p.busy, -1)
	body, err := io.ReadAll(r.Body)
	// A handler can start after its connection has closed, when Drained may have been true already.
	if err != nil || r.Context().Err() != nil {
		hangUp()
	}
	parser := request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}
	info, err := parser.NewRequestInfo(r)
	if err != nil {
		hangUp()
	}
	ctx := request.WithRequestInfo(r.Context(), info)
	if info.Verb != watchVerb {
		// Only the server's answer shows that a write is over, whether or not its caller lives to hear it.
		ctx = context.WithoutCancel(ctx)
	}
	r = r.Clone(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	asked := Request{Verb: info.Verb, Resource: info.Resource, Namespace: info.Namespace}
	if asked.WritesIn(info.Namespace) {
		time.Sleep(time.Duration(p.writeDelay.Load()))
	}
	p.inflict(p.choose(asked), w, r)
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request) {
	if shown := r.TLS.PeerCertificates; len(shown) > 0 && bytes.Equal(shown[0].Raw, p.certificate) {
		p.withCertificate.ServeHTTP(w, r)
	} else {
		p.withoutCertificate.ServeHTTP(w, r)
	}
}

// hangUp ends a request with no answer.
func hangUp() { panic(http.ErrAbortHandler) }
