// Command demo applies manifests to the cluster of testcluster run, and shows the
// controllers bring their workloads up. Run it with make demo or make cluster.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/manifests"
)

const examples = "examples"

type options struct {
	manifests string
	manager   string
	timeout   time.Duration
	keep      bool
}

func main() {
	var opts options
	flag.StringVar(&opts.manifests, "manifests", "", "a file, or a folder of .yaml, .yml and .json files (default: examples/, then a rolling update and two canaries)")
	flag.StringVar(&opts.manager, "manager", "", `"stock" or the path of a controller manager, for a testcluster with --controllers=none`)
	flag.DurationVar(&opts.timeout, "timeout", 2*time.Minute, "give up after this long without progress")
	flag.BoolVar(&opts.keep, "keep", false, "keep the cluster running until interrupted")
	flag.Parse()
	klog.SetLogger(klog.Logger{}) // The libraries' retries would garble the display.

	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	config, err := testclusterConfig()
	if err == nil {
		err = run(ctx, config, opts, newScreen(os.Stdout))
	}
	if ctx.Err() != nil && opts.keep {
		return // That is the way to stop it.
	}
	if err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, config *rest.Config, opts options, out *screen) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; name manifests with --manifests", flag.Arg(0))
	}
	objects, err := manifests.Load(cmp.Or(opts.manifests, examples))
	if err != nil {
		return err
	}
	if !opts.keep && !slices.ContainsFunc(objects, isWorkload) {
		return fmt.Errorf("%s holds no workload to watch", opts.manifests)
	}
	c, err := connect(config)
	if err != nil {
		return err
	}
	out.heading("testcluster has started a local cluster")
	out.note("etcd and kube-apiserver at %s", config.Host)
	out.note("simulated nodes: pods get a status, and no container runs")
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if opts.manager != "" {
		if err := startManager(opts.manager, out, cancel); err != nil {
			return err
		}
	}
	err = show(ctx, c, opts, objects, out)
	if opts.keep && ctx.Err() == nil {
		if err != nil {
			out.note("%v", err) // The cluster is the best place to find out why.
		}
		keep(ctx, out)
	}
	return cmp.Or(context.Cause(ctx), err)
}

func show(ctx context.Context, c *cluster, opts options, objects []manifest, out *screen) error {
	w, err := startWatcher(ctx, c, out, opts.timeout)
	if err != nil {
		return err
	}
	defer w.stop()

	out.heading("Applying %d objects from %s", len(objects), cmp.Or(opts.manifests, examples+"/"))
	workloads, err := c.apply(ctx, objects, out)
	if err != nil {
		return err
	}
	out.heading("Waiting for the workloads")
	if err := w.converge(ctx, workloads); err != nil {
		return err
	}
	if opts.manifests == "" && !opts.keep {
		out.heading("Rolling Deployment web to %s, with at most one pod extra and one unavailable", updatedImage)
		web, err := c.updateExample(ctx)
		if err != nil {
			return err
		}
		if err := w.converge(ctx, []*unstructured.Unstructured{web}); err != nil {
			return err
		}
	}
	out.heading("Everything has converged")
	if opts.manifests == "" && !opts.keep && opts.manager != "stock" {
		return canary{cluster: c, out: out, timeout: opts.timeout}.show(ctx)
	}
	return nil
}
