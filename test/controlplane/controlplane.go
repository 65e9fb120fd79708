// Package controlplane gives tests and benchmarks a real etcd and kube-apiserver, and runs controller managers against them.
//
// The server enforces what a production cluster does: RBAC, ServiceAccounts and
// permissions on owner references. There is no garbage collector, scheduler or
// kubelet; package simnode stands in for the last two. Every process started
// here dies with the one that started it.
package controlplane

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/process"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/server"
)

// ManagerUser is the identity under which managers run.
const ManagerUser = "system:kube-controller-manager"

// Options configure a control plane.
type Options struct {
	Programs Programs
	// Audit records the managers' requests, for Requests.
	Audit bool
	// APIServerFlags are set over the defaults. Keys have no leading dashes.
	APIServerFlags map[string]string
}

// ControlPlane is a running etcd and API server.
type ControlPlane struct {
	*server.Server
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	// ManagerKubeconfig is the path of a kubeconfig for ManagerUser.
	ManagerKubeconfig string

	programs Programs
	reaper   *process.Reaper
	audit    auditLog

	mu       sync.Mutex
	managers []*Manager
}

// Start starts a control plane and returns once it serves. The caller must Stop it.
func Start(ctx context.Context, opts Options) (*ControlPlane, error) {
	reaper, err := process.StartReaper()
	if err != nil {
		return nil, err
	}
	c := &ControlPlane{programs: opts.Programs, reaper: reaper}
	if err := c.start(ctx, opts); err != nil {
		reaper.Reap()
		return nil, err
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context, opts Options) (err error) {
	flags := map[string]string{"enable-admission-plugins": "OwnerReferencesPermissionEnforcement"}
	if opts.Audit {
		c.audit.path = c.path("audit.log")
		if err := os.WriteFile(c.path("audit-policy.yaml"), []byte(auditPolicy), 0o600); err != nil {
			return err
		}
		flags["audit-policy-file"], flags["audit-log-path"] = c.path("audit-policy.yaml"), c.audit.path
		flags["audit-log-maxsize"] = "1000000" // Megabytes: never rotate under the reader.
	}
	maps.Copy(flags, opts.APIServerFlags)
	options := server.Options{Programs: string(opts.Programs), APIServerFlags: map[string][]string{}, ReservePort: true}
	for name, value := range flags {
		options.APIServerFlags[name] = []string{value}
	}
	if c.Server, err = server.Start(ctx, c.reaper, options); err != nil {
		return err
	}
	if _, c.Kubeconfig, err = c.AddUser("admin", "system:masters"); err != nil {
		return err
	}
	_, c.ManagerKubeconfig, err = c.AddUser(ManagerUser)
	return err
}

// AddUser returns a client configuration and the path of a kubeconfig for a user.
func (c *ControlPlane) AddUser(name string, groups ...string) (*rest.Config, string, error) {
	user, err := c.Authenticate(name, groups...)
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

// RestartAPIServer stops the API server and starts it again, with the same address and data.
func (c *ControlPlane) RestartAPIServer(ctx context.Context) error {
	if err := c.StopAPIServer(); err != nil {
		return err
	}
	return c.StartAPIServer(ctx)
}

// StopAPIServer stops the API server and leaves etcd running.
func (c *ControlPlane) StopAPIServer() error { return c.APIServer.Stop() }

// StartAPIServer undoes StopAPIServer.
func (c *ControlPlane) StartAPIServer(ctx context.Context) error {
	return c.audit.excuseRestart(func() error {
		if err := c.APIServer.Start(); err != nil {
			return err
		}
		return c.AwaitReady(ctx)
	})
}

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
	defer c.reaper.Reap()
	return c.Server.Stop()
}

func (c *ControlPlane) path(name string) string { return filepath.Join(c.reaper.Dir, name) }
