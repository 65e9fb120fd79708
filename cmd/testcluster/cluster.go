package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/assets"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simcluster"
)

// downloadFlags are those of the subcommands that start their own servers.
type downloadFlags struct{ index, version string }

func (f *downloadFlags) addTo(flags *pflag.FlagSet) {
	index, isSet := os.LookupEnv("TESTCLUSTER_DOWNLOAD_INDEX")
	if !isSet {
		index = envtest.DefaultBinaryAssetsIndexURL
	}
	flags.StringVar(&f.index, "download-index", index,
		"If neither $KUBEBUILDER_ASSETS nor PATH has the programs, download them by the envtest index at `URL`; \"\" never does. Also $TESTCLUSTER_DOWNLOAD_INDEX.")
	flags.StringVar(&f.version, "download-version", "",
		"The `VERSION` of Kubernetes, such as 1.33 or 1.33.0. Programs of another are an error. Without it, any will do, and "+assets.DefaultVersion+" is downloaded.")
}

// An ownCluster has its own etcd and API server. There is nothing to stop: the janitor kills those, which is quickest.
type ownCluster struct {
	*simcluster.Cluster
	plane      *controlplane.ControlPlane
	kubeconfig string
	// env is what a client needs beside its PATH.
	env []string
}

// supplyPrograms returns a folder with etcd, kube-apiserver and kubectl.
func supplyPrograms(ctx context.Context, j *janitor, flags downloadFlags) (string, error) {
	bin := filepath.Join(j.dir, "bin")
	if err := os.Mkdir(bin, 0o700); err != nil {
		return "", err
	}
	return bin, assets.Link(ctx, bin, assets.Download{Index: flags.index, Version: flags.version, Progress: os.Stderr, Temporary: j.alsoRemove})
}

func startOwnCluster(ctx context.Context, j *janitor, bin string, b blueprint) (c ownCluster, err error) {
	var starting errgroup.Group
	starting.Go(func() (err error) {
		c.plane, err = controlplane.Start(ctx, controlplane.Options{Programs: controlplane.Programs(bin), Dir: j.dir, APIServerFlags: apiServerFlags(b)})
		return err
	})
	starting.Go(func() (err error) {
		c.env, err = b.prepare(j.dir)
		return err
	})
	if err := starting.Wait(); err != nil {
		return c, err
	}
	b.ID = "own"
	if c.Cluster, err = b.build(ctx, c.plane.Config); err != nil {
		return c, err
	}
	c.kubeconfig = filepath.Join(j.dir, "kubeconfig")
	return c, addToKubeconfig(c.kubeconfig, c.plane.Config)
}

func apiServerFlags(b blueprint) map[string]string {
	flags := map[string]string{
		// This is kubeadm's choice, and so kind's. Our own tests' server is stricter.
		"enable-admission-plugins": "NodeRestriction",
		// No node has such an address, so kubectl logs and exec fail at once, and nothing is dialed.
		"kubelet-preferred-address-types": "ExternalDNS",
	}
	if !simcluster.Includes(b.Controllers, "serviceaccount") {
		flags["disable-admission-plugins"] = "ServiceAccount" // It would refuse every pod of a new namespace.
	}
	return flags
}

// build makes a cluster of a bare server.
func (b blueprint) build(ctx context.Context, config *rest.Config) (cluster *simcluster.Cluster, err error) {
	var starting errgroup.Group
	starting.Go(func() error { return b.installCRDs(config) })
	starting.Go(func() (err error) {
		if cluster, err = simcluster.Start(ctx, config, b.Options); errors.Is(err, simcluster.ErrMetrics) {
			return fmt.Errorf("%w\nTo go on without them, pass --without=metrics", err)
		}
		return err
	})
	// Nobody serves the webhooks yet, so they come after all that they might refuse.
	if err = starting.Wait(); err == nil {
		if err = b.installWebhooks(config); err != nil {
			// Those that were installed would refuse writes for good on a server that lives on.
			err = errors.Join(err, b.removeWebhooks(context.WithoutCancel(ctx), config))
		}
	}
	if err != nil && cluster != nil {
		cluster.Stop()
	}
	return cluster, err
}
