// Command kubectl-workloads is the kubectl plugin with the subcommands of controller-manager, and without the manager.
package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // kubectl's auth providers, such as oidc

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/commands"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/version"
)

func main() { os.Exit(commands.Execute(context.Background(), newCommand(), os.Args[1:])) }

func newCommand() *cobra.Command {
	root := &cobra.Command{
		Use:         "kubectl-workloads",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl workloads"},
		Short:       "Find out what is wrong with a cluster's workloads, whichever controller manager runs them",
		Version:     version.String(),
		RunE:        func(command *cobra.Command, _ []string) error { return command.Help() },
		// kubectl's own completion reaches a plugin through kubectl_complete-workloads.
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	commands.AddTo(root, genericclioptions.NewConfigFlags(false))
	return root
}
