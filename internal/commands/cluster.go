package commands

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
)

// Kubeconfig is kubectl's flags for choosing a cluster, a user and a namespace. The ConfigFlags of k8s.io/cli-runtime implement it.
type Kubeconfig interface {
	AddFlags(*pflag.FlagSet)
	ToRawKubeConfigLoader() clientcmd.ClientConfig
}

// NewKubeconfig implements Kubeconfig with client-go alone, so that the manager links neither cli-runtime nor, through it, kustomize.
func NewKubeconfig() Kubeconfig {
	return &clientGoFlags{rules: clientcmd.NewDefaultClientConfigLoadingRules()}
}

type clientGoFlags struct {
	rules     *clientcmd.ClientConfigLoadingRules
	overrides clientcmd.ConfigOverrides
}

func (f *clientGoFlags) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.rules.ExplicitPath, clientcmd.RecommendedConfigPathFlag, "", "The kubeconfig file. It defaults as for kubectl.")
	clientcmd.BindOverrideFlags(&f.overrides, flags, clientcmd.RecommendedConfigOverrideFlags(""))
}

func (f *clientGoFlags) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(f.rules, &f.overrides)
}

// cluster connects to the API server that a subcommand's flags point to.
type cluster struct {
	kubeconfig Kubeconfig
	flags      *pflag.FlagSet
	// program is the name by which the user runs this binary.
	program string
}

func (c *cluster) addFlagsTo(command *cobra.Command) {
	c.flags = command.Flags()
	c.kubeconfig.AddFlags(c.flags)
	cobra.CheckErr(command.RegisterFlagCompletionFunc(clientcmd.FlagNamespace, c.completeNamespace))
	cobra.CheckErr(command.RegisterFlagCompletionFunc(clientcmd.FlagContext, c.completeContext))
}

// config also returns the namespace that kubectl would use.
func (c *cluster) config() (config *rest.Config, namespace string, err error) {
	loader := c.kubeconfig.ToRawKubeConfigLoader()
	config, err = loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) || (err == nil && c.fellBackToLocalhost(loader, config)) {
		return nil, "", fmt.Errorf("no cluster to look at: the kubeconfig (%s) is missing or empty, or its context names no cluster",
			strings.Join(loader.ConfigAccess().GetLoadingPrecedence(), ", "))
	} else if err != nil {
		return nil, "", err
	}
	namespace, _, err = loader.Namespace()
	return config, namespace, err
}

// fellBackToLocalhost reports whether the server is kubectl's last resort, whose refusal would only puzzle the user.
func (c *cluster) fellBackToLocalhost(loader clientcmd.ClientConfig, config *rest.Config) bool {
	if config.Host != clientcmd.ClusterDefaults.Server || c.flags.Changed(clientcmd.FlagAPIServer) {
		return false
	}
	raw, _ := loader.RawConfig()
	for _, named := range raw.Clusters {
		if named.Server == config.Host {
			return false
		}
	}
	return true
}

// connect returns the cluster, and a query about the namespace that kubectl would use.
func (c *cluster) connect() (snapshot.Source, explain.Query, error) {
	config, namespace, err := c.config()
	if err != nil {
		return nil, explain.Query{}, err
	}
	source, err := snapshot.Connect(config)
	return source, explain.Query{Shell: words.Shell{Namespace: namespace, KubectlFlags: c.flagsToRepeat(), Program: c.program}}, err
}

// flagsToRepeat returns the flags that a suggested command needs to reach the same cluster. No secret is among them.
func (c *cluster) flagsToRepeat() (flags []string) {
	for _, name := range []string{
		clientcmd.RecommendedConfigPathFlag, clientcmd.FlagContext, clientcmd.FlagClusterName, clientcmd.FlagAPIServer, clientcmd.FlagAuthInfoName, clientcmd.FlagImpersonate,
	} {
		if c.flags.Changed(name) {
			flags = append(flags, "--"+name+"="+words.Quote(c.flags.Lookup(name).Value.String()))
		}
	}
	return flags
}
