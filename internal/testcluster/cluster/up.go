package cluster

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/assets"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/process"
)

// Up keeps a new cluster running until a signal comes, or a server ends. kubeconfigOut may be empty.
func Up(ctx context.Context, flags Flags, download assets.Download, kubeconfigOut string) error {
	b, err := flags.read()
	if err == nil && kubeconfigOut != "" {
		kubeconfigOut, err = checkKubeconfigOut(kubeconfigOut)
	}
	if err != nil {
		return err
	}
	signals := process.CatchSignals()
	reaper, err := process.StartReaper()
	if err != nil {
		return err
	}
	defer reaper.Reap()
	var cluster ownCluster
	var bin string
	err = process.UnlessSignaled(ctx, signals, func(ctx context.Context) (err error) {
		if bin, err = supplyPrograms(ctx, reaper, download); err == nil {
			cluster, err = startOwnCluster(ctx, reaper, bin, b)
		}
		return err
	})
	if err != nil {
		return err
	}
	if kubeconfigOut != "" {
		reaper.AlsoRemoveCopyOfKubeconfig(kubeconfigOut)
		reaper.AlsoRemove(temporaryPath(kubeconfigOut))
		if err := addToKubeconfig(kubeconfigOut, cluster.server.Config); err != nil {
			return fmt.Errorf("--kubeconfig-out: %w", err)
		}
		cluster.kubeconfig = kubeconfigOut
		defer func() {
			if err := removeFromKubeconfig(kubeconfigOut, cluster.server.Config); err != nil {
				fmt.Fprintln(os.Stderr, "testcluster: Warning: leaving the kubeconfig as it is:", err)
			}
		}()
	}
	fmt.Fprintf(os.Stderr, "export PATH=%s:\"$PATH\"\n", words.Quote(bin))
	if slices.ContainsFunc(os.Environ(), leadsToOuterCluster) {
		fmt.Fprintln(os.Stderr, "unset KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT")
	}
	announceReady(append(cluster.env, "KUBECONFIG="+cluster.kubeconfig))

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	died := make(chan error, 1)
	go func() { died <- cluster.server.AwaitEnd(ctx) }()
	select {
	case <-signals:
		return nil
	case err := <-died:
		return err
	}
}

// announceReady keeps standard output to the one word, so that a script can wait for it with read.
func announceReady(env []string) {
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Fprintf(os.Stderr, "export %s=%s\n", name, words.Quote(value))
	}
	fmt.Println("ready")
}
