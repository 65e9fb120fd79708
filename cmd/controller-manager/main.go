// Command controller-manager runs the workload controllers of a Kubernetes cluster.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/logs"
	_ "k8s.io/component-base/logs/json/register"          // --logging-format=json
	_ "k8s.io/component-base/metrics/prometheus/clientgo" // stock's workqueue, REST client and election metrics
	_ "k8s.io/component-base/metrics/prometheus/version"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/commands"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/version"
)

const helpColumns = 120

func main() {
	status := commands.Execute(context.Background(), newCommand(), os.Args[1:])
	logs.FlushLogs()
	os.Exit(status)
}

func newCommand() *cobra.Command {
	o := newOptions()
	command := &cobra.Command{
		Use: "controller-manager",
		Long: `controller-manager turns Deployments, ReplicaSets, ReplicationControllers, StatefulSets,
DaemonSets, Jobs and CronJobs into pods and status. It replaces those controllers of
kube-controller-manager, and takes the same flags.`,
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
	commands.AddTo(command, commands.NewKubeconfig())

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
