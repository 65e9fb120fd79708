package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
)

const serverCheckInterval = time.Second

func newUpCommand() *cobra.Command {
	var cluster clusterFlags
	var download downloadFlags
	var kubeconfigOut string
	command := &cobra.Command{
		Use:   "up",
		Short: "Keep a new cluster running until interrupted",
		Long:  `up starts a cluster, prints "ready", and stays in the foreground. When it ends, the cluster and its kubeconfig are gone.`,
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			b, err := cluster.read()
			if err == nil && kubeconfigOut != "" {
				kubeconfigOut, err = checkKubeconfigOut(kubeconfigOut)
			}
			if err != nil {
				return err
			}
			return up(command.Context(), b, download, kubeconfigOut)
		},
	}
	command.Flags().StringVar(&kubeconfigOut, "kubeconfig-out", "", "Write an administrator's kubeconfig to `FILE`, and take it out again at the end.")
	cluster.addTo(command.Flags())
	download.addTo(command.Flags())
	return command
}

func up(ctx context.Context, b blueprint, download downloadFlags, kubeconfigOut string) error {
	signals := catchSignals()
	j, err := startJanitor()
	if err != nil {
		return err
	}
	defer j.cleanUp()
	var cluster ownCluster
	var bin string
	err = unlessSignaled(ctx, signals, func(ctx context.Context) (err error) {
		if bin, err = supplyPrograms(ctx, j, download); err == nil {
			cluster, err = startOwnCluster(ctx, j, bin, b)
		}
		return err
	})
	if err != nil {
		return err
	}
	if kubeconfigOut != "" {
		j.alsoRemoveIfLikeOwnKubeconfig(kubeconfigOut)
		j.alsoRemove(unfinished(kubeconfigOut))
		if err := addToKubeconfig(kubeconfigOut, cluster.plane.Config); err != nil {
			return fmt.Errorf("--kubeconfig-out: %w", err)
		}
		cluster.kubeconfig = kubeconfigOut
		defer func() {
			if err := removeFromKubeconfig(kubeconfigOut, cluster.plane.Config); err != nil {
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
	go func() { died <- cluster.awaitServerEnd(ctx) }()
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

// awaitServerEnd says which server has closed its port.
func (c ownCluster) awaitServerEnd(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, serverCheckInterval, false, func(ctx context.Context) (bool, error) {
		for name, address := range map[string]string{"etcd": c.plane.EtcdURL(), "kube-apiserver": c.plane.Config.Host} {
			server, err := url.Parse(address)
			if err != nil {
				return false, err
			}
			connection, err := new(net.Dialer).DialContext(ctx, "tcp", server.Host)
			if errors.Is(err, syscall.ECONNREFUSED) {
				return false, fmt.Errorf("%s has ended. The servers' last output:\n%s", name, c.plane.LastOutput())
			} else if err == nil {
				connection.Close()
			}
		}
		return false, nil
	})
}
