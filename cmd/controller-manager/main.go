// Command controller-manager runs the workload controllers of a Kubernetes cluster.
package main

import (
	"context"
	"errors"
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

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/version"
)

const helpColumns = 120

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	command, err := newCommand().ExecuteContextC(ctx)
	logs.FlushLogs()
	if err == nil {
		return
	}
	status := 1
	if !errors.Is(err, errChangesFound) {
		fmt.Fprintln(os.Stderr, "Error:", inspect.OneLine(err.Error()))
		if command.Name() == "plan" {
			status = 2
		}
	}
	os.Exit(status)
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
	command.AddCommand(newExplainCommand(), newPlanCommand())

	// The manager's many flags are shown in sections. The subcommands keep the usual help.
	usualHelp := command.HelpFunc()
	command.SetHelpFunc(func(asked *cobra.Command, args []string) {
		if asked != command {
			usualHelp(asked, args)
			return
		}
		out := command.OutOrStdout()
		fmt.Fprintf(out, "%s\n\nUsage:\n  %s\n  %s COMMAND\n\nCommands:\n", command.Long, command.UseLine(), command.Name())
		for _, subcommand := range command.Commands() {
			fmt.Fprintf(out, "  %-12s%s\n", subcommand.Name(), subcommand.Short)
		}
		// PrintSections would pad every flag's line with blanks, which a narrow terminal shows as empty lines.
		for _, name := range sets.Order {
			fmt.Fprintf(out, "\n%s%s flags:\n%s", strings.ToUpper(name[:1]), name[1:], sets.FlagSets[name].FlagUsagesWrapped(helpColumns))
		}
	})
	return command
}
