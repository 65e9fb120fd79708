package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

// A contender is one of the two binaries.
type contender struct {
	name   string
	binary controlplane.Binary
}

type runner struct {
	options
	programs    controlplane.Programs
	stock, ours contender
	// cluster is kept from one benchmark to the next while it suits them.
	cluster *cluster
}

// measureAll stores each result as soon as it has it, and goes on after a benchmark that fails.
func measureAll(ctx context.Context, o options, benchmarks []benchmark, stored *results) (err error) {
	r := &runner{options: o, stock: contender{name: "stock"}, ours: contender{name: "ours"}}
	if r.programs, err = controlplane.FindPrograms(ctx); err != nil {
		return err
	}
	if r.stock.binary, err = r.programs.Stock(); err != nil {
		return err
	}
	if r.ours.binary, err = r.programs.Manager(ctx, o.manager); err != nil {
		return err
	}
	var failures []error
	for _, b := range benchmarks {
		measured, err := r.measure(ctx, b)
		if err == nil && o.profiles == "" {
			stored.merge(measured)
			err = stored.save(o.path("performance.json"))
		}
		if err != nil {
			log.Printf("%s failed: %v", b.name, err)
			failures = append(failures, fmt.Errorf("%s: %w", b.name, err), r.dropCluster())
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(append(failures, r.dropCluster())...)
}

func (r *runner) measure(ctx context.Context, b benchmark) (result, error) {
	began := time.Now()
	if err := r.prepare(ctx, b); err != nil {
		return result{}, err
	}
	log.Printf("%s: the cluster is ready after %.0f s", b.name, time.Since(began).Seconds())
	measured := result{Name: b.name, Kubernetes: r.cluster.version, Scale: r.scale, Machine: machine()}
	order, runs := []contender{r.stock, r.ours}, r.runs
	if b.oursOnly || r.oursOnly || r.profiles != "" {
		order = []contender{r.ours}
	}
	if b.once {
		runs = 1
	}
	for run := range runs {
		for _, who := range order {
			figures, err := r.try(ctx, b, who)
			if err != nil {
				return result{}, fmt.Errorf("run %d of %s: %w", run+1, who.name, err)
			}
			log.Printf("%s %d/%d %-5s %s", b.name, run+1, runs, who.name, figures)
			if who.name == r.stock.name {
				measured.Stock = append(measured.Stock, figures)
			} else {
				measured.Ours = append(measured.Ours, figures)
			}
		}
		// The binaries take turns at going first, so that neither always has the warmer server.
		slices.Reverse(order)
	}
	return measured, nil
}

func (r *runner) prepare(ctx context.Context, b benchmark) (err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	nodes := scaled(b.nodes, r.scale)
	if c := r.cluster; c == nil || c.nodes != nodes || !c.fleet.canGrowTo(b.fleet) || (c.hasOptIn && !b.optIn) {
		if err := r.dropCluster(); err != nil {
			return err
		}
		if r.cluster, err = startCluster(ctx, r.programs, nodes); err != nil {
			return err
		}
	}
	r.cluster.hasOptIn = b.optIn
	if b.fleet.owners == 0 {
		return nil
	}
	if r.cluster.fleet == nil {
		if r.cluster.fleet, err = startFleet(ctx, r.cluster, r.stock.binary, b.fleet); err != nil {
			return err
		}
	}
	return r.cluster.fleet.grow(ctx, scaled(b.fleet.owners, r.scale))
}

func (r *runner) try(ctx context.Context, b benchmark, who contender) (sample, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := r.cluster.reset(ctx); err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	t := &trial{cluster: r.cluster, runner: r, name: b.name, who: who, flags: b.flags, abort: abort}
	if b.proxied {
		if err := t.startProxy(b.writeDelay); err != nil {
			return nil, err
		}
	}
	figures, err := b.run(ctx, t)
	if err != nil && !errors.Is(err, context.Cause(ctx)) {
		err = errors.Join(err, context.Cause(ctx))
	}
	return figures, errors.Join(err, t.end())
}

func (r *runner) dropCluster() error {
	if r.cluster == nil {
		return nil
	}
	defer func() { r.cluster = nil }()
	return r.cluster.stop()
}
