// Package apiservice puts an HTTP handler behind an API server, as a metrics adapter is. It needs no pod
// network, only that the API server runs on this machine and without --enable-aggregator-routing.
package apiservice

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const (
	pollInterval = 20 * time.Millisecond
	startTimeout = time.Minute
)

// API is one group version, and the resources that its discovery document lists.
type API struct {
	GroupVersion schema.GroupVersion
	Resources    []metav1.APIResource
}

func (a API) path() string { return "/apis/" + a.GroupVersion.String() }

// Server serves some APIs.
type Server struct {
	listener *httptest.Server
	client   kubernetes.Interface
	// created has the paths of the objects that Stop must delete.
	created []string
}

// A Place is where a Server listens, and how the API server finds it.
type Place struct {
	Listener net.Listener
	Host     string
	Port     int
}

// OnLoopback returns a place on a new port.
func OnLoopback() (Place, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return Place{}, err
	}
	address := listener.Addr().(*net.TCPAddr)
	return Place{Listener: listener, Host: address.IP.String(), Port: address.Port}, nil
}

// Options configure a Server.
type Options struct {
	// Name is that of a Service in kube-system, by way of which the API server comes.
	Name string
	// Listen is OnLoopback if it is nil.
	Listen func() (Place, error)
	// Annotations are those of the APIServices.
	Annotations map[string]string
}

// Start registers apis with the API server, and returns once the API server forwards requests.
// handler gets all requests but those for discovery. The caller must Stop the server.
func Start(ctx context.Context, config *rest.Config, options Options, handler http.Handler, apis ...API) (*Server, error) {
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	for _, api := range apis {
		routes.Handle(api.path()+"/", handler)
		routes.HandleFunc(api.path(), func(w http.ResponseWriter, _ *http.Request) {
			Reply(w, &metav1.APIResourceList{
				TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: api.GroupVersion.String(), APIResources: api.Resources,
			})
		})
	}
	if options.Listen == nil {
		options.Listen = OnLoopback
	}
	place, err := options.Listen()
	if err != nil {
		return nil, err
	}
	s := &Server{listener: ServeTLS(place.Listener, routes, true), client: clientset}
	if err := s.register(ctx, options, place, apis); err != nil {
		return nil, errors.Join(err, s.Stop(context.WithoutCancel(ctx)))
	}
	return s, nil
}

// ServeTLS serves with a certificate that nobody trusts, which does for a client that checks none.
func ServeTLS(listener net.Listener, handler http.Handler, http2 bool) *httptest.Server {
	// The API server drops connections as it pleases, so errors are not logged.
	server := &httptest.Server{Listener: listener, EnableHTTP2: http2, Config: &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}}
	server.StartTLS()
	return server
}

func (s *Server) register(ctx context.Context, options Options, place Place, apis []API) error {
	name := options.Name
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: place.Host},
	}
	// A server that was killed leaves its Service behind, and that one will do.
	_, err := s.client.CoreV1().Services(metav1.NamespaceSystem).Create(ctx, service, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating Service %s: %w", name, err)
	}
	s.created = append(s.created, "/api/v1/namespaces/kube-system/services/"+name)
	for _, api := range apis {
		if err := s.applyAPIService(ctx, api.GroupVersion, options, place.Port); err != nil {
			return fmt.Errorf("registering %s: %w", api.GroupVersion, err)
		}
	}
	for _, api := range apis {
		var last error
		err := wait.PollUntilContextTimeout(ctx, pollInterval, startTimeout, true, func(ctx context.Context) (bool, error) {
			last = s.client.Discovery().RESTClient().Get().AbsPath(api.path()).MaxRetries(0).Do(ctx).Error()
			return last == nil, nil
		})
		if err != nil {
			return fmt.Errorf("waiting for the API server to reach %s on %s:%d: %w", api.GroupVersion, place.Host, place.Port, errors.Join(err, last))
		}
	}
	return nil
}

func (s *Server) applyAPIService(ctx context.Context, api schema.GroupVersion, options Options, port int) error {
	name, service := api.Version+"."+api.Group, options.Name
	annotations, _ := json.Marshal(options.Annotations) // A map of strings cannot fail.
	path := "/apis/apiregistration.k8s.io/v1/apiservices/" + name
	manifest := fmt.Sprintf(`{"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": %q, "annotations": %s}, "spec": {
		"group": %q, "version": %q, "groupPriorityMinimum": 100, "versionPriority": 100, "insecureSkipTLSVerify": true,
		"service": {"namespace": "kube-system", "name": %q, "port": %d}}}`, name, annotations, api.Group, api.Version, service, port)
	// Without force, this replaces what an earlier Start left behind, and fails on somebody else's adapter.
	err := s.client.Discovery().RESTClient().Patch(types.ApplyPatchType).AbsPath(path).Param("fieldManager", service).Body([]byte(manifest)).Do(ctx).Error()
	if err == nil {
		s.created = append(s.created, path)
	}
	return err
}

// Stop deletes the Service and the APIServices, and closes the port. An APIService that nobody serves would block namespace deletion.
func (s *Server) Stop(ctx context.Context) error {
	var errs []error
	for _, path := range s.created {
		if err := s.client.Discovery().RESTClient().Delete().AbsPath(path).Do(ctx).Error(); !apierrors.IsNotFound(err) {
			errs = append(errs, err)
		}
	}
	s.Close()
	return errors.Join(errs...)
}

// Close only closes the port. It is for when the API server is gone, or about to be.
func (s *Server) Close() {
	s.listener.CloseClientConnections()
	s.listener.Close()
}

// Reply sends obj as JSON, which every client accepts.
func Reply(w http.ResponseWriter, obj runtime.Object) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	_ = json.NewEncoder(w).Encode(obj) // It fails only if the client has left.
}

// ReplyError sends err as a Status with its code, as the API server would.
func ReplyError(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(int(status.Code))
	Reply(w, &status)
}
