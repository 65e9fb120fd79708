// Command demo applies manifests to the cluster of testcluster run, and shows the controllers bring their workloads up.
// It does so with the commands that a user would type. Run it with make demo or make cluster.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/server"
)

type options struct {
	manifests, manager string
	keep               bool
}

func main() {
	var o options
	flag.StringVar(&o.manifests, "manifests", "", "a file, or a folder of .yaml, .yml and .json files (default: examples/, then a rolling update and three canaries)")
	flag.StringVar(&o.manager, "manager", "", `"stock" or the path of a controller manager, for a testcluster with --controllers=none`)
	flag.BoolVar(&o.keep, "keep", false, "keep the cluster running until interrupted")
	flag.Parse()
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// An interrupt is the way to end a cluster that is kept.
	if err := run(ctx, o); err != nil && (ctx.Err() == nil || !o.keep) {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; name manifests with --manifests", flag.Arg(0))
	}
	// The demo would fill any other cluster with its workloads.
	file, err := clientcmd.LoadFromFile(os.Getenv("KUBECONFIG"))
	if err != nil || len(file.Clusters) != 1 || file.AuthInfos["workload-controller-manager-testcluster"] == nil {
		return errors.New("run it under testcluster run, as make demo does")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	heading("A real etcd and API server are running. The nodes are simulated: pods get a status, and no container runs.")
	if o.manager != "" {
		if err := startManager(o.manager, cancel); err != nil {
			return err
		}
	}
	err = show(ctx, o)
	if o.keep && ctx.Err() == nil {
		if err != nil {
			fmt.Println(err) // The cluster is the best place to find out why.
		}
		heading("The cluster runs until you press Ctrl-C. In another terminal:")
		fmt.Printf("export KUBECONFIG=%s PATH=%s\nkubectl get all --all-namespaces\n", words.Quote(os.Getenv("KUBECONFIG")), words.Quote(os.Getenv("PATH")))
		<-ctx.Done()
	}
	return cmp.Or(context.Cause(ctx), err)
}

// startManager runs a controller manager in place of testcluster's controllers, and calls ended if it exits. testcluster kills the manager in the end.
func startManager(program string, ended func(error)) error {
	if program == "stock" {
		program = filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-controller-manager")
	}
	var names []string // The controllers are named, since stock's "*" would start many more.
	for _, controller := range catalog.All() {
		names = append(names, controller.Alias)
	}
	kubeconfig := os.Getenv("KUBECONFIG")
	log, err := os.Create(filepath.Join(filepath.Dir(kubeconfig), "manager.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	manager := exec.Command(program, "--kubeconfig="+kubeconfig, "--controllers="+strings.Join(names, ","),
		"--use-service-account-credentials=true", "--leader-elect=false", "--secure-port=0")
	manager.Stdout, manager.Stderr = log, log
	if err := manager.Start(); err != nil {
		return fmt.Errorf(`the manager must be "stock" or the path of a program: %w`, err)
	}
	fmt.Printf("%s runs the controllers, and logs to %s\n", filepath.Base(program), log.Name())
	go func() {
		_ = manager.Wait() // ProcessState tells how.
		ended(fmt.Errorf("the manager has ended (%s); its last output:\n%s", manager.ProcessState, server.Tail(log.Name(), 20)))
	}()
	return nil
}
