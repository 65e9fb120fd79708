package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simcluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/process"
)

const (
	// attachID marks the nodes of every attach, so that an attach can remove the nodes that a killed one has left.
	attachID       = "attach"
	requestTimeout = 10 * time.Second
	leaveTimeout   = 3 * time.Second
)

// loadKubeconfig has none of client-go's fallbacks, to the cluster that we run in or to localhost:8080.
func loadKubeconfig(path string) (*rest.Config, error) {
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: path}).Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, &clientcmd.ConfigOverrides{}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("%s has no current context with a server", path)
	} else if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	return config, nil
}

// Attach serves the bare API server of a kubeconfig until a signal comes.
func Attach(ctx context.Context, flags Flags, kubeconfig string) error {
	b, err := flags.read()
	if err != nil {
		return err
	} else if b.runsPods {
		return errors.New(`--fates has a rule with "run", and that needs the API server of testcluster run or up`)
	}
	config, err := loadKubeconfig(kubeconfig)
	if err != nil {
		return fmt.Errorf("--kubeconfig: %w", err)
	}
	// Unlike run and up, attach must undo what it has begun, so a signal cancels the start and does not abandon it.
	ctx, stop := signal.NotifyContext(ctx, process.EndingSignals()...)
	defer stop()
	reaper, err := process.StartReaper()
	if err != nil {
		return err
	}
	defer reaper.Reap()
	env, err := b.Prepare(reaper.Dir)
	if err != nil {
		return err
	}
	limited := rest.CopyConfig(config)
	limited.Timeout = requestTimeout
	client, err := kubernetes.NewForConfig(limited)
	if err != nil {
		return err
	}
	if err := checkIsBare(ctx, limited, client); err != nil {
		return fmt.Errorf("not attaching to %s: %w", config.Host, err)
	}
	release, err := holdLease(ctx, client.CoordinationV1().Leases(metav1.NamespaceSystem))
	if err != nil {
		return fmt.Errorf("not attaching to %s: %w", config.Host, err)
	}
	defer release()
	leftovers := metav1.ListOptions{LabelSelector: simcluster.NodeLabel + "=" + attachID}
	if err := client.CoreV1().Nodes().DeleteCollection(ctx, metav1.DeleteOptions{}, leftovers); err != nil {
		return fmt.Errorf("removing the nodes of an earlier attach: %w", err)
	}
	b.ID = attachID
	cluster, err := b.build(ctx, config)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	announceReady(env)
	<-ctx.Done()

	limited.Timeout = leaveTimeout
	if err := b.RemoveWebhooks(context.WithoutCancel(ctx), limited); err != nil {
		fmt.Fprintln(os.Stderr, "testcluster: Warning: cannot remove the webhook configurations:", err)
	}
	return nil
}

// checkIsBare fails for a real cluster, and for any Node of somebody else. It writes nothing.
func checkIsBare(ctx context.Context, config *rest.Config, client kubernetes.Interface) error {
	if err := simcluster.CheckNotReal(ctx, config); err != nil {
		return err
	}
	others, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: simcluster.NodeLabel + "!=" + attachID, Limit: 1})
	switch {
	case err != nil:
		return fmt.Errorf("cannot list the nodes: %w", err)
	case len(others.Items) == 0:
		return nil
	case others.Items[0].Labels[simcluster.NodeLabel] != "":
		return fmt.Errorf("it has the Node %s, which another testcluster made", others.Items[0].Name)
	}
	return fmt.Errorf("it has the Node %s, which attach did not make, so this looks like a real cluster", others.Items[0].Name)
}
