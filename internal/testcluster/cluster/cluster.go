// Package cluster is what the subcommands of testcluster do.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/processes"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simcluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/assets"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/process"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/server"
)

// An ownCluster has its own etcd and API server. There is nothing to stop: the reaper kills both, which is quickest.
type ownCluster struct {
	*simcluster.Cluster
	server     *server.Server
	processes  *processes.Runtime
	kubeconfig string
	// env has the variables that tell a suite where to serve its webhooks.
	env []string
}

// supplyPrograms returns a folder with etcd, kube-apiserver and kubectl.
func supplyPrograms(ctx context.Context, reaper *process.Reaper, download assets.Download) (string, error) {
	bin := filepath.Join(reaper.Dir, "bin")
	if err := os.Mkdir(bin, 0o700); err != nil {
		return "", err
	}
	download.Progress, download.Temporary = os.Stderr, reaper.AlsoRemove
	return bin, assets.Link(ctx, bin, download)
}

func startOwnCluster(ctx context.Context, reaper *process.Reaper, bin string, b blueprint) (c ownCluster, err error) {
	host, err := b.startSandboxes(reaper)
	if err != nil {
		return c, err
	}
	reachable := &network{dir: reaper.SocketDir}
	egressConfig, err := reachable.writeServerConfig()
	if err != nil {
		return c, err
	}
	var starting errgroup.Group
	starting.Go(func() (err error) {
		c.server, err = server.Start(ctx, reaper, server.Options{Programs: bin, APIServerFlags: b.apiServerFlags(egressConfig)})
		return err
	})
	starting.Go(func() (err error) {
		c.env, err = b.Prepare(reaper.Dir)
		return err
	})
	if err := starting.Wait(); err != nil {
		return c, err
	}
	if err := reachable.serveGateway(c.server, host, filepath.Join(reaper.Dir, "pods")); err != nil {
		return c, err
	}
	if c.processes = reachable.processes; host != nil {
		b.Nodes.NewRuntime = c.processes.Attach
	}
	b.ID, b.MetricsAt = "own", reachable.listenForMetrics
	if c.Cluster, err = b.build(ctx, c.server.Config); err != nil {
		return c, err
	}
	if err := reachable.serveKubelets(c.server.Client.CoreV1(), c.Nodes); err != nil {
		return c, err
	}
	c.kubeconfig = reaper.Kubeconfig()
	return c, addToKubeconfig(c.kubeconfig, c.server.Config)
}

// build makes a cluster of a bare server.
func (b blueprint) build(ctx context.Context, config *rest.Config) (cluster *simcluster.Cluster, err error) {
	var starting errgroup.Group
	starting.Go(func() error { return b.InstallCRDs(ctx, config) })
	starting.Go(func() (err error) {
		if cluster, err = simcluster.Start(ctx, config, b.Options); errors.Is(err, simcluster.ErrMetrics) {
			return fmt.Errorf("%w\nTo go on without them, pass --without=metrics", err)
		}
		return err
	})
	// Nobody serves the webhooks yet, so they are installed after every write that they might refuse.
	if err = starting.Wait(); err == nil {
		if err = b.InstallWebhooks(ctx, config); err != nil {
			// The webhooks that were installed would refuse writes for good on a server that lives on.
			err = errors.Join(err, b.RemoveWebhooks(context.WithoutCancel(ctx), config))
		}
	}
	if err != nil && cluster != nil {
		cluster.Stop()
	}
	return cluster, err
}
