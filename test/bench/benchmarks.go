package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	// stepTimeout ends a set-up or a run that is stuck.
	stepTimeout = 8 * time.Minute

	coreControllers = "--controllers=deployment,replicaset,daemonset,job"
)

type benchmark struct {
	name string
	// An extra runs only if it is asked for, by its name or by its group's.
	extra bool
	group string

	// The cluster has either simulated nodes, or a fleet of running pods, or neither.
	nodes, fleetPods int
	// flags are the same for both binaries.
	flags []string
	run   func(context.Context, *trial) (sample, error)

	once, oursOnly bool
	// targets are the highest shares of stock's figures that we aim for.
	targets map[figure]float64
}

// benchmarks are in the order in which they run, so that one fleet only ever has to grow.
func benchmarks() []benchmark {
	usual := tuned(1000, 20)
	return []benchmark{
		{name: "rollout", nodes: 50, flags: usual, run: rollout(100), targets: map[figure]float64{cpu: 0.5, writes: 0.6, elapsed: 0.8}},
		{name: "jobs", nodes: 50, flags: usual, run: jobs(40, 50, 10), targets: map[figure]float64{cpu: 0.6, writes: 0.9, elapsed: 1}},
		{name: "chain", nodes: 50, flags: usual, run: jobs(1, 30, 1), targets: map[figure]float64{elapsed: 0.1}},
		sweep(1000, 1), sweep(1000, 5), sweep(1000, 20), sweep(100, 5), sweep(20, 5),
		{name: "daemons", nodes: 1000, flags: usual, run: daemons, targets: map[figure]float64{cpu: 0.35, writes: 1, elapsed: 1}},
		{name: "fairness", flags: limited(100), run: fairness, targets: map[figure]float64{worstWait: 0.03}},
		{name: "handover", flags: append(tuned(1000, 20), "--leader-elect=true"), run: handover, targets: map[figure]float64{elapsed: 0.2}},
		{
			name: "endpoints", flags: []string{"--controllers=endpointslice", "--kube-api-qps=1000", "--kube-api-burst=1000"},
			run: endpoints, targets: map[figure]float64{cpu: 0.15, medianDelay: 0.33, writes: 1},
		},
		{
			name: "autoscalers", flags: []string{onlyAutoscalers, "--kube-api-qps=1000", "--kube-api-burst=1000"},
			run: autoscalers, targets: map[figure]float64{requestsPerSync: 0.6, cpuPerSync: 0.6},
		},
		{name: "autoscalers-default-flags", extra: true, once: true, flags: []string{onlyAutoscalers}, run: autoscalers},
		{name: "footprint-10k", extra: true, group: "growth", once: true, fleetPods: 10_000, flags: usual, run: footprint},
		{name: "footprint", fleetPods: 20_000, flags: usual, run: footprint, targets: map[figure]float64{memory: 0.25, cpu: 0.7, elapsed: 1}},
		{name: "pair", extra: true, fleetPods: 20_000, flags: usual, run: pair},
		{name: "footprint-100k", extra: true, group: "growth", once: true, fleetPods: 100_000, flags: usual, run: footprint, targets: map[figure]float64{memory: 0.12}},
	}
}

// sweep is a quarter of the rollout, since the whole would take many minutes at a low rate limit.
func sweep(qps, workers int) benchmark {
	return benchmark{
		name: fmt.Sprintf("sweep-qps%d-workers%d", qps, workers), extra: true, group: "sweep", oursOnly: true,
		nodes: 50, flags: tuned(qps, workers), run: rollout(25),
	}
}

func limited(qps int) []string {
	return []string{coreControllers, fmt.Sprint("--kube-api-qps=", qps), fmt.Sprint("--kube-api-burst=", qps)}
}

func tuned(qps, workers int) []string {
	flags := limited(qps)
	for _, kind := range []string{"deployment", "replicaset", "daemonset", "job"} {
		flags = append(flags, fmt.Sprintf("--concurrent-%s-syncs=%d", kind, workers))
	}
	return flags
}

func (b benchmark) called(name string) bool {
	return name == b.name || name == b.group && name != "" || name == "all"
}

func choose(list string) ([]benchmark, error) {
	if list == "" {
		return slices.DeleteFunc(benchmarks(), func(b benchmark) bool { return b.extra }), nil
	}
	names := strings.Split(list, ",")
	for _, name := range names {
		if !slices.ContainsFunc(benchmarks(), func(b benchmark) bool { return b.called(name) }) {
			return nil, fmt.Errorf("there is no benchmark %q; there are %s", name, knownNames())
		}
	}
	return slices.DeleteFunc(benchmarks(), func(b benchmark) bool { return !slices.ContainsFunc(names, b.called) }), nil
}

func knownNames() string {
	var usual, extras []string
	for _, b := range benchmarks() {
		if !b.extra {
			usual = append(usual, b.name)
			continue
		}
		if b.group != "" && !slices.Contains(extras, b.group) {
			extras = append(extras, b.group)
		}
		extras = append(extras, b.name)
	}
	return strings.Join(slices.Concat(usual, extras, []string{"all"}), ", ")
}

// scaled rounds up, so that something never becomes nothing.
func scaled(count int, scale float64) int { return int(math.Ceil(float64(count) * scale)) }
