// Command testcluster gives any test suite a Kubernetes cluster, in seconds and without containers.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/version"
)

// These exit codes are those of env and timeout, and a shell's for the signal n is 128+n.
const (
	exitOwnFailure = 125
	exitCannotRun  = 126
	exitNotFound   = 127
	exitBySignal   = 128
)

// An exitError ends the program with a code. Its cause, if it has one, is printed.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprint("exit code ", e.code) }

func main() {
	err := newCommand().ExecuteContext(context.Background())
	if err == nil {
		return
	}
	exit := exitError{exitOwnFailure, err}
	errors.As(err, &exit)
	if exit.cause != nil {
		fmt.Fprintln(os.Stderr, "testcluster:", exit.cause)
	}
	os.Exit(exit.code)
}

func newCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "testcluster",
		Long: `testcluster gives a test suite a Kubernetes cluster, in seconds and without containers: a real etcd and
API server, the workload controllers, and simulated nodes on which pods get a status and nothing runs.`,
		Example: `  testcluster run -- go test ./test/e2e
  testcluster run --crds config/crd/bases --fates fates.txt -- ./e2e.sh
  testcluster up --kubeconfig-out kubeconfig`,
		Version:           version.String(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	command.AddCommand(newRunCommand(), newUpCommand(), newAttachCommand())
	return command
}
