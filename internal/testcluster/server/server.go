// Package server runs a real etcd on a Unix socket, and a real kube-apiserver on loopback.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/process"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = time.Minute
	startTries   = 3
	// The servers spend much of their time collecting garbage; this trades memory for that time.
	serverGC          = "GOGC=200"
	portCheckInterval = time.Second
)

// Options configure a Server.
type Options struct {
	// Programs is a folder with etcd and kube-apiserver.
	Programs string
	// APIServerFlags are set over the defaults. Keys have no leading dashes.
	APIServerFlags map[string][]string
	// ReservePort keeps the API server's port from other users of envtest while it restarts. It leaves a file in envtest's cache.
	ReservePort bool
}

// Server is a running etcd and API server. It enforces RBAC and ServiceAccounts, and has no controller, scheduler or kubelet.
type Server struct {
	// Config is an administrator's, with no rate limit. Copy it before changing it.
	Config *rest.Config
	// Client is made from Config.
	Client kubernetes.Interface
	// Etcd and APIServer can be stopped and started separately.
	Etcd      *Etcd
	APIServer *envtest.APIServer

	logPath string
}

// Start returns once the API server is ready. The reaper ends both processes, and removes their files.
func Start(ctx context.Context, reaper *process.Reaper, options Options) (*Server, error) {
	for try := 1; ; try++ {
		s := &Server{}
		err := s.start(ctx, reaper, options)
		if err == nil {
			return s, nil
		}
		err = errors.Join(fmt.Errorf("starting the control plane: %w\n%s", err, s.lastOutput()), s.Stop())
		// Another process can take a port between envtest's choice of it and the server's bind.
		if try == startTries || !strings.Contains(err.Error(), "address already in use") {
			return nil, err
		}
	}
}

func (s *Server) start(ctx context.Context, reaper *process.Reaper, options Options) error {
	if err := s.configure(reaper, options); err != nil {
		return err
	}
	if err := s.Etcd.Start(); err != nil {
		return err
	}
	if err := s.APIServer.Start(); err != nil {
		return err
	}
	admin, err := s.Authenticate("admin", "system:masters")
	if err != nil {
		return err
	}
	s.Config = admin.Config()
	s.Config.WarningHandler = rest.NoWarnings{}
	protobuf := rest.CopyConfig(s.Config)
	protobuf.ContentType = runtime.ContentTypeProtobuf
	if s.Client, err = kubernetes.NewForConfig(protobuf); err != nil {
		return err
	}
	if err := s.AwaitReady(ctx); err != nil {
		return err
	}
	return errors.Join(s.EnsureNamespace(ctx, metav1.NamespaceDefault), s.EnsureNamespace(ctx, metav1.NamespaceSystem))
}

func (s *Server) configure(reaper *process.Reaper, options Options) error {
	dir, err := os.MkdirTemp(reaper.Dir, "control-plane-")
	if err != nil {
		return err
	}
	s.logPath = filepath.Join(dir, "servers.log")
	log, logErr := os.Create(s.logPath)
	etcd, etcdErr := reaper.Launcher(filepath.Join(options.Programs, "etcd"), serverGC)
	apiServer, apiServerErr := reaper.Launcher(filepath.Join(options.Programs, "kube-apiserver"), serverGC,
		// The server would send its calls to webhooks through a proxy that the environment names, and so off this machine.
		"HTTP_PROXY=", "HTTPS_PROXY=", "http_proxy=", "https_proxy=")
	if err := errors.Join(logErr, etcdErr, apiServerErr); err != nil {
		return err
	}
	s.Etcd = &Etcd{DataDir: filepath.Join(dir, "etcd"), program: etcd, socketDir: reaper.SocketDir, log: log}
	s.APIServer = &envtest.APIServer{
		Path: apiServer, CertDir: dir, EtcdURL: &url.URL{Scheme: "unix", Path: s.Etcd.Socket()},
		Out: log, Err: log, StartTimeout: startTimeout, StopTimeout: stopTimeout,
	}
	flags := s.APIServer.Configure().
		Disable("disable-admission-plugins"). // envtest would turn ServiceAccount off.
		Set("service-cluster-ip-range", "10.96.0.0/16").
		// Without these two the server wants a default route.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// Without this one, open watches hold up a stop for a minute.
		Set("shutdown-send-retry-after", "true")
	for name, values := range options.APIServerFlags {
		flags.Set(name, values...)
	}
	if !options.ReservePort {
		flags.SetRaw("secure-port", unreservedPort{})
	}
	return nil
}

// Authenticate returns the credentials of a new user, whose client has no rate limit.
func (s *Server) Authenticate(name string, groups ...string) (*envtest.AuthenticatedUser, error) {
	return (&envtest.ControlPlane{APIServer: s.APIServer}).AddUser(envtest.User{Name: name, Groups: groups}, &rest.Config{QPS: -1})
}

// Stop stops both servers. The reaper is quicker, where the data do not matter.
func (s *Server) Stop() error {
	if s.APIServer == nil {
		return nil
	}
	return errors.Join(s.APIServer.Stop(), s.Etcd.Stop())
}

// AwaitReady waits until the API server passes its readiness checks.
func (s *Server) AwaitReady(ctx context.Context) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		last = s.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the API server: %w", errors.Join(err, last))
	}
	return nil
}

// EnsureNamespace creates a namespace and its default ServiceAccount, without
// which no pod is admitted. Either may exist already.
func (s *Server) EnsureNamespace(ctx context.Context, name string) error {
	core := s.Client.CoreV1()
	_, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if err == nil || apierrors.IsAlreadyExists(err) {
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
		_, err = core.ServiceAccounts(name).Create(ctx, account, metav1.CreateOptions{})
	}
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("preparing namespace %s: %w", name, err)
	}
	return nil
}

// AwaitEnd waits until etcd has ended or the API server has closed its port, and returns an error that says which.
func (s *Server) AwaitEnd(ctx context.Context) error {
	ended := func(name string) error {
		return fmt.Errorf("%s has ended. The servers' last output:\n%s", name, s.lastOutput())
	}
	return wait.PollUntilContextCancel(ctx, portCheckInterval, false, func(ctx context.Context) (bool, error) {
		select {
		case <-s.Etcd.ended:
			return false, ended("etcd")
		default:
		}
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", s.APIServer.HostPort())
		if errors.Is(err, syscall.ECONNREFUSED) {
			return false, ended("kube-apiserver")
		} else if err == nil {
			connection.Close()
		}
		return false, nil
	})
}

func (s *Server) lastOutput() string { return Tail(s.logPath, 10) }

// Tail returns the last lines of a log.
func Tail(path string, lines int) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Sprintf("(no log: %v)", err)
	}
	all := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(all[max(0, len(all)-lines):], "\n")
}
