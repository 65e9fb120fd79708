package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/assets"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/process"
)

// Run starts a cluster, runs a command against it, and removes the cluster. If the command fails, the error is a process.ExitError.
func Run(ctx context.Context, flags Flags, download assets.Download, args []string) error {
	b, err := flags.read()
	if err != nil {
		return err
	}
	signals := process.CatchSignals(syscall.SIGUSR1, syscall.SIGUSR2)
	reaper, err := process.StartReaper()
	if err != nil {
		return err
	}
	defer reaper.Reap()
	var cluster ownCluster
	var suite *exec.Cmd
	err = process.UnlessSignaled(ctx, signals, func(ctx context.Context) error {
		bin, err := supplyPrograms(ctx, reaper, download)
		if err != nil {
			return err
		}
		if suite, err = findSuite(bin, args); err != nil {
			return err
		}
		cluster, err = startOwnCluster(ctx, reaper, bin, b)
		return err
	})
	if err != nil {
		return err
	}
	suite.Env = slices.Concat(slices.DeleteFunc(os.Environ(), leadsToOuterCluster), cluster.env,
		[]string{"KUBECONFIG=" + cluster.kubeconfig, "KUBECACHEDIR=" + filepath.Join(reaper.Dir, "kubectl-cache")})
	code, err := reaper.Supervise(suite, signals)
	if err != nil {
		return process.ExitError{Code: process.ExitCannotRun, Cause: err}
	}
	fmt.Fprint(os.Stderr, describeAssumptions(cluster.Nodes.AssumedSuccesses()))
	if code == 0 {
		return nil
	}
	// A signal cuts the explanation short, and the exit code stays the suite's.
	_ = process.UnlessSignaled(ctx, signals, func(ctx context.Context) error {
		fmt.Fprintf(os.Stderr, "\ntestcluster: %s exited with %d\n%s%s", args[0], code, cluster.Explain(ctx, metav1.NamespaceAll), cluster.processes.Troubles())
		return nil
	})
	return process.ExitError{Code: code}
}

// describeAssumptions returns "" if there are none.
func describeAssumptions(podsByImage map[string]int) string {
	if len(podsByImage) == 0 {
		return ""
	}
	text := "testcluster: nothing ran in these pods, and their success was assumed. A fate would say what becomes of them.\n"
	for _, image := range slices.Sorted(maps.Keys(podsByImage)) {
		text += fmt.Sprintf("  %d with the image %q\n", podsByImage[image], excerpt.Of(image))
	}
	return text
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
		return nil, process.ExitError{Code: process.ExitNotFound, Cause: err}
	} else if err != nil {
		return nil, process.ExitError{Code: process.ExitCannotRun, Cause: err}
	}
	return exec.Command(args[0], args[1:]...), nil
}
