// Package controlplane runs a real etcd and kube-apiserver on loopback, and
// controller managers against them, for tests, benchmarks and the testcluster command.
//
// The server enforces what a production cluster does: RBAC, ServiceAccounts and
// permissions on owner references. There is no garbage collector, scheduler or
// kubelet; package simnode stands in for the last two. Every process started
// here dies with the one that started it.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// ManagerUser is the identity under which managers run.
const ManagerUser = "system:kube-controller-manager"

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = time.Minute
	startTries   = 3
	// The servers spend much of their time collecting garbage; this trades memory for that time.
	serverGC = "GOGC=200"
)

// Options configure a control plane.
type Options struct {
	Programs Programs
	// Audit records the managers' requests, for Requests.
	Audit bool
	// APIServerFlags are set over the defaults. Keys have no leading dashes.
	APIServerFlags map[string]string
	// Dir, if set, takes all files. The servers' ports are then not reserved in envtest's cache, so do not restart them.
	Dir string
}

// ControlPlane is a running etcd and API server.
type ControlPlane struct {
	// Config is an administrator's, with no rate limit. Copy it before changing it.
	Config *rest.Config
	// Client is made from Config.
	Client kubernetes.Interface
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	// ManagerKubeconfig is the path of a kubeconfig for ManagerUser.
	ManagerKubeconfig string

	programs Programs
	dir      string
	tether   *tether
	servers  envtest.ControlPlane
	log      *os.File
	audit    auditLog

	mu       sync.Mutex
	managers []*Manager
}

// Start starts a control plane and returns once it serves. The caller must Stop it.
func Start(ctx context.Context, opts Options) (*ControlPlane, error) {
	for try := 1; ; try++ {
		c, err := tryStart(ctx, opts)
		// Another process can take a port between envtest's choice of it and the server's bind.
		if err == nil || try == startTries || !strings.Contains(err.Error(), "address already in use") {
			return c, err
		}
	}
}

func tryStart(ctx context.Context, opts Options) (*ControlPlane, error) {
	dir, err := os.MkdirTemp(opts.Dir, "control-plane-")
	if err != nil {
		return nil, err
	}
	c := &ControlPlane{programs: opts.Programs, dir: dir}
	if err := c.start(ctx, opts); err != nil {
		err = fmt.Errorf("starting the control plane: %w\n%s", err, c.LastOutput())
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context, opts Options) (err error) {
	if c.tether, err = newTether(c.dir); err != nil {
		return err
	}
	if c.log, err = os.Create(c.path("servers.log")); err != nil {
		return err
	}
	if err := errors.Join(c.configureEtcd(), c.configureAPIServer(opts)); err != nil {
		return err
	}
	if opts.Dir != "" {
		c.servers.Etcd.Configure().SetRaw("listen-client-urls", unreservedPort{}).SetRaw("listen-peer-urls", unreservedPort{})
		c.servers.APIServer.Configure().SetRaw("secure-port", unreservedPort{})
	}
	if err := c.servers.Start(); err != nil {
		return err
	}
	if c.Config, c.Kubeconfig, err = c.AddUser("admin", "system:masters"); err != nil {
		return err
	}
	if _, c.ManagerKubeconfig, err = c.AddUser(ManagerUser); err != nil {
		return err
	}
	protobuf := rest.CopyConfig(c.Config)
	protobuf.ContentType = runtime.ContentTypeProtobuf
	if c.Client, err = kubernetes.NewForConfig(protobuf); err != nil {
		return err
	}
	if err := c.awaitReady(ctx); err != nil {
		return err
	}
	return errors.Join(c.EnsureNamespace(ctx, metav1.NamespaceDefault), c.EnsureNamespace(ctx, metav1.NamespaceSystem))
}

func (c *ControlPlane) configureEtcd() error {
	launcher, err := c.tether.launcher(c.programs.path("etcd"), serverGC)
	if err != nil {
		return err
	}
	c.servers.Etcd = &envtest.Etcd{
		Path: launcher, DataDir: c.path("etcd"), Out: c.log, Err: c.log,
		StartTimeout: startTimeout, StopTimeout: stopTimeout,
	}
	c.servers.Etcd.Configure().
		Set("unsafe-no-fsync", "true").
		Set("log-level", "error").
		Set("quota-backend-bytes", "8589934592")
	return nil
}

func (c *ControlPlane) configureAPIServer(opts Options) error {
	launcher, err := c.tether.launcher(c.programs.path("kube-apiserver"), serverGC)
	if err != nil {
		return err
	}
	c.servers.APIServer = &envtest.APIServer{
		Path: launcher, CertDir: c.dir, Out: c.log, Err: c.log,
		StartTimeout: startTimeout, StopTimeout: stopTimeout,
	}
	flags := c.servers.APIServer.Configure().
		Disable("disable-admission-plugins"). // envtest would turn ServiceAccount off.
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement").
		Set("service-cluster-ip-range", "10.96.0.0/16").
		// Without these two the server wants a default route.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// Without this one, open watches hold up a stop for a minute.
		Set("shutdown-send-retry-after", "true")
	if opts.Audit {
		c.audit.path = c.path("audit.log")
		if err := os.WriteFile(c.path("audit-policy.yaml"), []byte(auditPolicy), 0o600); err != nil {
			return err
		}
		flags.Set("audit-policy-file", c.path("audit-policy.yaml")).
			Set("audit-log-path", c.audit.path).
			Set("audit-log-maxsize", "1000000") // Megabytes: never rotate under the reader.
	}
	for name, value := range opts.APIServerFlags {
		flags.Set(name, value)
	}
	return nil
}

// AddUser returns a client configuration and the path of a kubeconfig for a user.
func (c *ControlPlane) AddUser(name string, groups ...string) (*rest.Config, string, error) {
	user, err := c.servers.AddUser(envtest.User{Name: name, Groups: groups}, &rest.Config{QPS: -1})
	if err != nil {
		return nil, "", fmt.Errorf("adding user %s: %w", name, err)
	}
	kubeconfig, err := user.KubeConfig()
	if err != nil {
		return nil, "", fmt.Errorf("adding user %s: %w", name, err)
	}
	// KUBECONFIG is a list, which a colon would split.
	path := c.path(strings.ReplaceAll(name, ":", "-") + ".kubeconfig")
	config := user.Config()
	config.WarningHandler = rest.NoWarnings{}
	return config, path, os.WriteFile(path, kubeconfig, 0o600)
}

func (c *ControlPlane) awaitReady(ctx context.Context) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		last = c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the API server: %w", errors.Join(err, last))
	}
	return nil
}

// EnsureNamespace creates a namespace and its default ServiceAccount, without
// which no pod is admitted. Either may exist already.
func (c *ControlPlane) EnsureNamespace(ctx context.Context, name string) error {
	core := c.Client.CoreV1()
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

// RestartAPIServer stops the API server and starts it again, with the same address and data.
func (c *ControlPlane) RestartAPIServer(ctx context.Context) error {
	if err := c.StopAPIServer(); err != nil {
		return err
	}
	return c.StartAPIServer(ctx)
}

// StopAPIServer stops the API server and leaves etcd running.
func (c *ControlPlane) StopAPIServer() error { return c.servers.APIServer.Stop() }

// StartAPIServer undoes StopAPIServer.
func (c *ControlPlane) StartAPIServer(ctx context.Context) error {
	return c.audit.excuseRestart(func() error {
		if err := c.servers.APIServer.Start(); err != nil {
			return err
		}
		return c.awaitReady(ctx)
	})
}

// LastOutput is the end of what the two servers have printed.
func (c *ControlPlane) LastOutput() string { return lastLines(readLog(c.path("servers.log")), 10) }

// EtcdURL is where etcd serves its clients.
func (c *ControlPlane) EtcdURL() string { return c.servers.Etcd.URL.String() }

// Kubectl prepares a kubectl command that acts as the administrator.
func (c *ControlPlane) Kubectl(ctx context.Context, args ...string) *exec.Cmd {
	args = append([]string{"--kubeconfig", c.Kubeconfig, "--cache-dir", c.path("kubectl-cache")}, args...)
	cmd := exec.CommandContext(ctx, c.programs.Kubectl(), args...)
	cmd.Env = append(os.Environ(), "KUBERC=off") // The user's preferences would change what commands do.
	return cmd
}

// Stop kills the managers, stops the servers and removes their files.
func (c *ControlPlane) Stop() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, manager := range c.managers {
		manager.Kill()
	}
	errs := []error{c.servers.Stop()}
	if c.log != nil {
		errs = append(errs, c.log.Close())
	}
	errs = append(errs, os.RemoveAll(c.dir))
	if c.tether != nil {
		errs = append(errs, c.tether.cut())
	}
	return errors.Join(errs...)
}

func (c *ControlPlane) path(name string) string { return filepath.Join(c.dir, name) }
