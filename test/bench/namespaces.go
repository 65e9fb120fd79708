package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

// startOptIn starts our binary as the shipped manifest for opt-in namespaces does, and so without the benchmark's flags.
func (t *trial) startOptIn(ctx context.Context) (*process, error) {
	flags, err := t.InstallOptIn(ctx)
	if err != nil {
		return nil, err
	}
	return t.start(ctx, t.runner.ours, flags...)
}

// optInIdle is the memory of the process when no namespace has opted in, on an empty cluster.
func optInIdle(ctx context.Context, t *trial) (sample, error) {
	p, err := t.startOptIn(ctx)
	if err != nil {
		return nil, err
	}
	err = wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		return strings.Count(p.Log(), "Started controller") == len(catalog.ForOptInNamespaces()), nil
	})
	if err != nil {
		return nil, err
	}
	return usageOnceIdle(ctx, p)
}

// optInFootprint is the memory of a process that starts beside the fleet, and makes the 200 pods of one namespace.
func optInFootprint(ctx context.Context, t *trial) (sample, error) {
	const podsEach = 10
	deployments := t.scaled(20)
	if err := t.SetOptedIn(ctx, workSpace, true); err != nil {
		return nil, err
	}
	if err := forEach(deployments, func(i int) error { return t.create(ctx, workSpace, newDeployment(numbered("app", i), podsEach)) }); err != nil {
		return nil, err
	}
	p, err := t.startOptIn(ctx)
	if err != nil {
		return nil, err
	}
	if err := await(ctx, t.cluster, goal{namespace: workSpace, count: deployments}, func(d *appsv1.Deployment) bool { return d.Status.Replicas == podsEach }); err != nil {
		return nil, err
	}
	return usageOnceIdle(ctx, p)
}

// optInNeighbours measures how long small Deployments wait for stock while another namespace is busy. Either stock
// does that namespace's work itself, or we do and stock is refused. Stock has its default rate limit, as on a managed cluster.
func optInNeighbours(ctx context.Context, t *trial) (sample, error) {
	oursRuns := t.who.name == t.runner.ours.name
	if err := t.SetOptedIn(ctx, workSpace, oursRuns); err != nil {
		return nil, err
	}
	if oursRuns {
		if _, err := t.startOptIn(ctx); err != nil {
			return nil, err
		}
	}
	if _, err := t.start(ctx, t.runner.stock, t.WholeStockFlags()...); err != nil {
		return nil, err
	}
	if err := errors.Join(t.createAndAwaitPod(ctx, canarySpace, "first"), t.createAndAwaitPod(ctx, workSpace, "first")); err != nil {
		return nil, err
	}

	began := time.Now()
	var waits []float64
	var both errgroup.Group
	both.Go(func() (err error) {
		waits, err = t.waitsOfSmallDeployments(ctx, canarySpace, t.scaled(20))
		return err
	})
	for i := range t.scaled(20) {
		both.Go(func() error {
			return createAndUpdate(ctx, t.cluster, workSpace, newDeployment(numbered("app", i), 10), 1, rolledOut)
		})
	}
	if err := both.Wait(); err != nil {
		return nil, err
	}
	requests, err := t.Requests()
	byStock := slices.DeleteFunc(slices.Clone(requests), func(r controlplane.Request) bool { return !r.ByKeptOutController() })
	counts := countWrites(byStock, began)
	slices.Sort(waits)
	return sample{worstWait: slices.Max(waits), medianDelay: waits[len(waits)/2], writes: counts[writes], events: counts[events]}, err
}
