// Command controller-manager runs the workload controllers of a Kubernetes cluster.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/logs"
	_ "k8s.io/component-base/logs/json/register"          // --logging-format=json
	_ "k8s.io/component-base/metrics/prometheus/clientgo" // stock's workqueue, REST client and election metrics
	_ "k8s.io/component-base/metrics/prometheus/version"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/version"
)

const helpColumns = 120

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	err := newCommand().ExecuteContext(ctx)
	logs.FlushLogs()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", strings.Join(strings.Fields(err.Error()), " "))
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	o := newOptions()
	command := &cobra.Command{
		Use: "controller-manager",
		Long: `controller-manager turns Deployments, ReplicaSets, ReplicationControllers, StatefulSets,
DaemonSets, Jobs and CronJobs into pods and status. It replaces those controllers of
kube-controller-manager, and takes the same flags.`,
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(command *cobra.Command, _ []string) error {
			if o.version != "false" {
				_, err := fmt.Fprintln(command.OutOrStdout(), object.OurManager, version.String())
				return err
			}
			return run(command.Context(), o, command.Flags())
		},
	}
	command.SetGlobalNormalizationFunc(cliflag.WordSepNormalizeFunc)
	sets := o.flagSets()
	for _, name := range sets.Order {
		command.Flags().AddFlagSet(sets.FlagSets[name])
	}
	addIgnoredFlags(command.Flags())
	cliflag.SetUsageAndHelpFunc(command, sets, helpColumns)
	return command
}
