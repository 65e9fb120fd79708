package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"
	"k8s.io/controller-manager/pkg/clientbuilder"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
)

const (
	reachInterval = 2 * time.Second
	reachTimeout  = 10 * time.Second
)

// restConfig never falls back to ~/.kube/config: a manager must not start on whatever cluster its user last looked at.
func (o *options) restConfig() (config *rest.Config, err error) {
	rules := &clientcmd.ClientConfigLoadingRules{
		ExplicitPath: o.kubeconfig, Precedence: filepath.SplitList(os.Getenv(clientcmd.RecommendedConfigPathEnvVar)),
	}
	if source := o.kubeconfigSource(); source != "" || o.master != "" {
		if config, err = loadKubeconfig(rules, o.master); err != nil {
			return nil, fmt.Errorf("kubeconfig %s: %w", source, err)
		}
	} else if config, err = rest.InClusterConfig(); errors.Is(err, rest.ErrNotInCluster) {
		return nil, errors.New("no cluster to run on: give --kubeconfig, set KUBECONFIG, or run in a pod")
	} else if err != nil {
		return nil, fmt.Errorf("reading the pod's service account: %w", err)
	}
	config.QPS, config.Burst, config.ContentType, config.UserAgent = o.qps, int(o.burst), o.contentType, manager.UserAgent()
	// The API server is near, so compression would cost more than it saves.
	config.DisableCompression = true
	return config, nil
}

func (o *options) kubeconfigSource() string {
	return cmp.Or(o.kubeconfig, os.Getenv(clientcmd.RecommendedConfigPathEnvVar))
}

// delegationKubeconfig is the one file with which to check the callers of our port, or "" for the pod's service account.
func (o *options) delegationKubeconfig() string {
	if source := o.kubeconfigSource(); source == o.kubeconfig || len(filepath.SplitList(source)) == 1 {
		return source
	}
	return ""
}

func loadKubeconfig(rules *clientcmd.ClientConfigLoadingRules, master string) (*rest.Config, error) {
	loaded, err := rules.Load()
	if err != nil {
		return nil, err
	}
	overrides := &clientcmd.ConfigOverrides{ClusterInfo: clientcmdapi.Cluster{Server: master}}
	config, err := clientcmd.NewDefaultClientConfig(*loaded, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("it is missing or empty, or names no current context")
	}
	return config, err
}

// writerConfig returns a function that gives each controller the identity that it writes with. fence may be nil.
func (o *options) writerConfig(base *rest.Config, client kubernetes.Interface, fence transport.WrapperFunc) func(string) (*rest.Config, error) {
	accounts := clientbuilder.NewDynamicClientBuilder(rest.AnonymousClientConfig(base), client.CoreV1(), metav1.NamespaceSystem)
	return func(serviceAccount string) (config *rest.Config, err error) {
		if !o.serviceAccounts {
			config = rest.CopyConfig(base)
		} else if config, err = accounts.Config(serviceAccount); err != nil {
			return nil, err
		}
		// The first wrapper is nearest the wire, so a request meets the election's fence after any wait for a token.
		config.WrapTransport = transport.Wrappers(fence, config.WrapTransport)
		return config, nil
	}
}

// askVersion is the cheapest request that needs no permission. The server still checks the credentials that come with it.
func askVersion(ctx context.Context, client kubernetes.Interface) error {
	return client.Discovery().RESTClient().Get().AbsPath("/version").Timeout(reachTimeout).Do(ctx).Error()
}

// awaitServer fails only when ctx ends.
func awaitServer(ctx context.Context, client kubernetes.Interface, host string) error {
	return wait.PollUntilContextCancel(ctx, reachInterval, true, func(ctx context.Context) (bool, error) {
		err := askVersion(ctx, client)
		if err != nil && ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Cannot reach the API server; will retry", "server", host)
		}
		return err == nil, nil
	})
}
