// Package gateway is the one socket through which a test cluster's API server reaches anything: webhooks, APIServices, pods and kubelets.
// It is also the proxy through which pods reach Services. TLS passes through, and nothing is dialed that Routes has not chosen.
package gateway

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
)

// ServerConfig is the content of the API server's --egress-selector-config-file. A webhook counts as "cluster" if it names a Service,
// and as "controlplane" if it has a URL.
func ServerConfig(socket string) []byte {
	return fmt.Appendf(nil, `{"apiVersion": "apiserver.k8s.io/v1beta1", "kind": "EgressSelectorConfiguration", "egressSelections": [
	{"name": "cluster", "connection": %[1]s}, {"name": "controlplane", "connection": %[1]s}]}`,
		fmt.Sprintf(`{"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": %q}}}`, socket))
}

// Dial connects to a host and a port. Its error is shown to whoever wanted the connection.
type Dial func(ctx context.Context, address string) (net.Conn, error)

// ServeProxy serves as an HTTP proxy until the listener is closed.
func ServeProxy(listener net.Listener, dial Dial) {
	silent := log.New(io.Discard, "", 0) // Clients leave as they please.
	plain := &httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, FlushInterval: -1, ErrorLog: silent,
		// Each request is routed anew, as each of a client's own connections would be.
		Transport: &http.Transport{
			DisableKeepAlives: true, DisableCompression: true,
			DialContext: func(ctx context.Context, _, address string) (net.Conn, error) { return dial(ctx, address) },
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, "testcluster: "+err.Error(), http.StatusBadGateway)
		},
	}
	server := &http.Server{ErrorLog: silent, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			tunnel(w, r, dial)
		} else {
			plain.ServeHTTP(w, r)
		}
	})}
	_ = server.Serve(listener)
}

func tunnel(w http.ResponseWriter, r *http.Request, dial Dial) {
	far, refusal := dial(r.Context(), r.Host)
	if refusal == nil {
		defer far.Close()
	}
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	if refusal != nil {
		// The API server shows only the status line, so the reason goes there.
		fmt.Fprintf(near, "HTTP/1.1 502 testcluster: %s\r\nContent-Length: 0\r\n\r\n", strings.Join(strings.Fields(refusal.Error()), " "))
		return
	}
	fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
	Join(readerFirst{buffered, near}, far)
}

// readerFirst is a connection of which a part has been read into a buffer.
type readerFirst struct {
	io.Reader
	io.Writer
}

// Join copies both ways until far ends. When near ends first, far may still send its reply.
func Join(near io.ReadWriter, far net.Conn) {
	go func() {
		_, _ = io.Copy(far, near) // Either side may leave at any time.
		if half, ok := far.(interface{ CloseWrite() error }); !ok || half.CloseWrite() != nil {
			far.Close()
		}
	}()
	_, _ = io.Copy(near, far)
}
