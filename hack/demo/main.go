// Command demo applies manifests to a throw-away local cluster and shows the
// controller manager bring their workloads up. Run it with make demo or make cluster.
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
	"k8s.io/klog/v2"
)

const examples = "examples"

type options struct {
	manifests string
	manager   string
	nodes     int
	timeout   time.Duration
	keep      bool
}

func main() {
	var opts options
	flag.StringVar(&opts.manifests, "manifests", "", "a file, or a folder of .yaml, .yml and .json files (default: examples/, then a rolling update)")
	flag.StringVar(&opts.manager, "manager", "", `"stock" or the path of a controller manager (default: build this checkout's)`)
	flag.IntVar(&opts.nodes, "nodes", 3, "the number of simulated nodes")
	flag.DurationVar(&opts.timeout, "timeout", 2*time.Minute, "give up after this long without progress")
	flag.BoolVar(&opts.keep, "keep", false, "keep the cluster running until interrupted")
	flag.Parse()
	klog.SetLogger(klog.Logger{}) // The libraries' retries would garble the display.

	// Signals stay caught during the clean-up, which a second Ctrl-C would cut short.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	if err := run(ctx, opts, newScreen(os.Stdout)); err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options, out *screen) (err error) {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; name manifests with --manifests", flag.Arg(0))
	case opts.nodes < 1:
		return errors.New("--nodes must be at least 1")
	}
	manifests, err := load(cmp.Or(opts.manifests, examples))
	if err != nil {
		return err
	}
	if !opts.keep && !slices.ContainsFunc(manifests, manifest.isWorkload) {
		return fmt.Errorf("%s holds no workload to watch", opts.manifests)
	}

	c, err := startCluster(ctx, opts, out)
	if err != nil {
		return err
	}
	defer func() {
		out.heading("Cleaning up")
		err = errors.Join(err, c.stop())
	}()
	err = show(ctx, c, opts, manifests, out)
	if !opts.keep || ctx.Err() != nil {
		return err
	}
	if err != nil {
		out.note("%v", err) // The cluster is the best place to find out why.
	}
	return c.keep(ctx, out)
}

func show(ctx context.Context, c *cluster, opts options, manifests []manifest, out *screen) error {
	w, err := startWatcher(ctx, c, out, opts.timeout)
	if err != nil {
		return err
	}
	defer w.stop()

	out.heading("Applying %d objects from %s", len(manifests), cmp.Or(opts.manifests, examples+"/"))
	workloads, err := c.apply(ctx, manifests, out)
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
	return nil
}
