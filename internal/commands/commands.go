// Package commands has the subcommands that controller-manager and the kubectl plugin share.
package commands

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
)

// AddTo gives root the subcommands, each with the flags of kubeconfig.
func AddTo(root *cobra.Command, kubeconfig Kubeconfig) {
	root.Args, root.SuggestionsMinimumDistance = noSuchSubcommand, 2
	root.SilenceUsage, root.SilenceErrors = true, true
	for _, newCommand := range []func(*cluster) *cobra.Command{newExplainCommand, newPlanCommand, newPromoteCommand, newAbortCommand, newRetryCommand, newHandBackCommand} {
		c := &cluster{kubeconfig: kubeconfig, program: root.DisplayName()}
		command := newCommand(c)
		c.addFlagsTo(command)
		root.AddCommand(command)
		command.Example = strings.ReplaceAll(command.Example, "PROGRAM", root.DisplayName())
	}
}

// noSuchSubcommand reports an unknown subcommand in one line. cobra's own message has several.
func noSuchSubcommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var hint string
	if names := root.SuggestionsFor(args[0]); len(names) > 0 {
		hint = "; did you mean " + strings.Join(names, " or ") + "?"
	}
	return fmt.Errorf("unknown command %q for %q%s", args[0], root.CommandPath(), hint)
}

// errVerdict gives exit status 1, and no message, to a command that has already printed its answer, as kubectl diff does.
var errVerdict = errors.New("the answer is no")

// Execute runs root with args until it is done or a signal comes. It prints any error, and returns the exit status.
func Execute(ctx context.Context, root *cobra.Command, args []string) int {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	root.SetArgs(args)
	// The flags of a misspelt subcommand are unknown to the root, and cobra would complain of those first.
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		if command == root && root.Flags().NArg() > 0 {
			return noSuchSubcommand(root, root.Flags().Args())
		}
		return err
	})
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errVerdict):
		return 1
	}
	fmt.Fprintln(root.ErrOrStderr(), "Error:", render.OneLine(err.Error()))
	// For plan and --watch, status 1 is an answer, so an error gets 2.
	watching, _ := command.Flags().GetBool(watchFlag)
	unparsed := slices.Contains(args, "--"+watchFlag) || slices.Contains(args, "-w") // Parsing stops at the first bad flag.
	if watching || unparsed || command.Name() == "plan" {
		return 2
	}
	return 1
}
