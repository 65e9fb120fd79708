package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func newRunCommand() *cobra.Command {
	var cluster clusterFlags
	var download downloadFlags
	command := &cobra.Command{
		Use:   "run [flags] -- CMD [ARG...]",
		Short: "Run a command against a new cluster, and then remove that",
		Long: `run starts a cluster, runs CMD with KUBECONFIG set and kubectl on its PATH, and exits with CMD's code.
If CMD fails, it prints why each unhealthy workload is stuck. It leaves no process or file behind.
Its own failures exit with 125, a CMD that cannot run with 126, and one that is not found with 127.`,
		DisableFlagsInUseLine: true,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("run needs a command, as in: testcluster run -- kubectl get nodes")
			}
			b, err := cluster.read()
			if err != nil {
				return err
			}
			return run(command.Context(), b, download, args)
		},
	}
	command.Flags().SetInterspersed(false)
	cluster.addTo(command.Flags())
	download.addTo(command.Flags())
	return command
}

func run(ctx context.Context, b blueprint, download downloadFlags, args []string) error {
	signals := catchSignals(syscall.SIGUSR1, syscall.SIGUSR2)
	j, err := startJanitor()
	if err != nil {
		return err
	}
	defer j.cleanUp()
	var cluster ownCluster
	var suite *exec.Cmd
	err = unlessSignaled(ctx, signals, func(ctx context.Context) error {
		bin, err := supplyPrograms(ctx, j, download)
		if err != nil {
			return err
		}
		if suite, err = findSuite(bin, args); err != nil {
			return err
		}
		cluster, err = startOwnCluster(ctx, j, bin, b)
		return err
	})
	if err != nil {
		return err
	}
	suite.Env = slices.Concat(slices.DeleteFunc(os.Environ(), leadsToOuterCluster), cluster.env,
		[]string{"KUBECONFIG=" + cluster.kubeconfig, "KUBECACHEDIR=" + filepath.Join(j.dir, "kubectl-cache")})
	code, err := supervise(suite, j, signals)
	if err != nil {
		return exitError{exitCannotRun, err}
	} else if code == 0 {
		return nil
	}
	// Another signal ends only the wait for this.
	_ = unlessSignaled(ctx, signals, func(ctx context.Context) error {
		fmt.Fprintf(os.Stderr, "\ntestcluster: %s exited with %d\n%s", args[0], code, cluster.Explain(ctx, metav1.NamespaceAll))
		return nil
	})
	return exitError{code: code}
}

// findSuite puts bin first on PATH, and looks for the command there.
func findSuite(bin string, args []string) (*exec.Cmd, error) {
	path := bin
	if old := os.Getenv("PATH"); old != "" {
		path += string(filepath.ListSeparator) + old
	}
	if err := os.Setenv("PATH", path); err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(args[0]); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, exitError{exitNotFound, err}
	} else if err != nil {
		return nil, exitError{exitCannotRun, err}
	}
	return exec.Command(args[0], args[1:]...), nil
}
