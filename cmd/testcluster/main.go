// Command testcluster gives any test suite a Kubernetes cluster, in seconds and without containers.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/version"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/sandbox"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/cluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/process"
)

func main() {
	err := newCommand().ExecuteContext(context.Background())
	if err == nil {
		return
	}
	exit := process.ExitError{Code: process.ExitOwnFailure, Cause: err}
	errors.As(err, &exit)
	if exit.Cause != nil {
		fmt.Fprintln(os.Stderr, "testcluster:", exit.Cause)
	}
	os.Exit(exit.Code)
}

func newCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "testcluster",
		Long: `testcluster gives a test suite a Kubernetes cluster, in seconds and without containers: a real etcd and
API server, the workload controllers, and simulated nodes on which pods get a status. Nothing runs in them,
unless a rule of --fates names a program.`,
		Example: `  testcluster run -- go test ./test/e2e
  testcluster run --crds config/crd/bases --fates fates.txt -- ./e2e.sh
  testcluster up --kubeconfig-out kubeconfig`,
		Version:           version.String(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	command.AddCommand(newRunCommand(), newUpCommand(), newAttachCommand(), &cobra.Command{
		Use: cluster.SocketsCommand, Hidden: true, RunE: func(*cobra.Command, []string) error { return sandbox.ServeSockets() },
	})
	return command
}
