package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

const (
	// stepTimeout ends a set-up or a run that is stuck.
	stepTimeout = 8 * time.Minute

	coreControllers = "deployment,replicaset,daemonset,job"
)

type benchmark struct {
	name string
	// An extra runs only if it is asked for, by its name or by its group's.
	extra bool
	group string

	// The cluster has either simulated nodes, or a fleet, or neither.
	nodes int
	fleet fleetSize
	// optIn is set if it installs the manifest for opt-in namespaces, which no other benchmark may find.
	optIn bool
	// flags are the same for both binaries.
	flags []string
	// proxied is set if the manager reaches the server through a proxy, which adds writeDelay to each write.
	proxied    bool
	writeDelay time.Duration
	run        runFunc

	once, oursOnly bool
	// charted are the figures that get a bar in the chart.
	charted []figure
}

// benchmarks are in the order in which they run, so that a fleet is grown and not made again.
func benchmarks() []benchmark {
	const slowWrite = 50 * time.Millisecond
	usual, work := tuning{qps: 1000, workers: 20}.flags(), []figure{elapsed, cpu, writes}
	manyJobs := jobLoad{jobs: 40, completions: 50, parallelism: 10}
	longHistories := fleetSize{owners: 400, podsEach: 2, oldSetsEach: 10}
	unlimited := func(controllers string) []string { return flagsWithQPS(controllers, 1000) }
	return []benchmark{
		{name: "rollout", nodes: 50, flags: usual, run: rollout(100), charted: work},
		{name: "rollout-slow-writes", oursOnly: true, nodes: 50, flags: usual, proxied: true, writeDelay: slowWrite, run: rollout(100)},
		{name: "rollout-steps", oursOnly: true, nodes: 50, flags: usual, run: steppedRollout},
		{name: "one-by-one", nodes: 50, flags: usual, run: oneByOne, charted: work},
		{name: "small-rollouts", nodes: 50, flags: usual, run: smallRollouts, charted: work},
		{name: "ordered", nodes: 50, flags: unlimited(coreControllers + ",statefulset"), run: ordered, charted: []figure{elapsed, cpu}},
		{name: "jobs", nodes: 50, flags: usual, run: manyJobs.run, charted: work},
		{name: "jobs-slow-writes", oursOnly: true, nodes: 50, flags: usual, proxied: true, writeDelay: slowWrite, run: manyJobs.run},
		{name: "chain", nodes: 50, flags: usual, run: jobLoad{jobs: 1, completions: 30, parallelism: 1}.run, charted: []figure{elapsed}},
		sweep(tuning{qps: 1000, workers: 1}), sweep(tuning{qps: 1000, workers: 5}), sweep(tuning{qps: 1000, workers: 20}),
		sweep(tuning{qps: 100, workers: 5}), sweep(tuning{qps: 20, workers: 5}),
		{name: "daemons", nodes: 1000, flags: usual, run: daemons, charted: work},
		{name: "fairness", flags: flagsWithQPS(coreControllers, 100), run: fairness, charted: []figure{worstWait}},
		{name: "handover", flags: append(slices.Clone(usual), "--leader-elect=true"), run: handover, charted: []figure{elapsed}},
		{name: "endpoints", flags: unlimited("endpointslice"), run: endpoints, charted: []figure{medianDelay, cpu}},
		{name: "autoscalers", flags: unlimited(autoscalerController), run: autoscalers, charted: []figure{requestsPerSync, cpuPerSync}},
		{name: "autoscalers-proxied", flags: unlimited(autoscalerController), proxied: true, run: autoscalers},
		{name: "autoscalers-default-flags", extra: true, once: true, flags: []string{"--controllers=" + autoscalerController}, run: autoscalers},
		{name: "opt-in-neighbours", group: "opt-in", optIn: true, nodes: 50, run: optInNeighbours, charted: []figure{worstWait}},
		{name: "opt-in-idle", group: "opt-in", optIn: true, oursOnly: true, run: optInIdle},
		{name: "footprint", fleet: twentyThousandPods(), flags: usual, run: footprint, charted: []figure{elapsed, cpu, memory}},
		{name: "footprint-every-controller", once: true, fleet: twentyThousandPods(), flags: unlimited(everyController()), run: footprint},
		{name: "pair", fleet: twentyThousandPods(), flags: usual, run: pair, charted: []figure{memory}},
		{name: "opt-in-footprint", group: "opt-in", optIn: true, oursOnly: true, fleet: twentyThousandPods(), run: optInFootprint},
		{name: "history", fleet: longHistories, flags: usual, run: pair, charted: []figure{memory}},
		{name: "history-update", oursOnly: true, fleet: longHistories, flags: usual, run: updateFleet},
		{name: "envelope", extra: true, once: true, fleet: fleetSize{owners: 15_000, podsEach: 10}, flags: usual, run: footprint},
	}
}

func everyController() string {
	var names []string
	for _, controller := range catalog.All() {
		names = append(names, controller.Name)
	}
	return strings.Join(names, ",")
}

// sweep is a quarter of the rollout, since the whole would take many minutes at a low rate limit.
func sweep(t tuning) benchmark {
	return benchmark{
		name: fmt.Sprintf("sweep-qps%d-workers%d", t.qps, t.workers), extra: true, group: "sweep", oursOnly: true,
		nodes: 50, flags: t.flags(), run: rollout(25),
	}
}

func flagsWithQPS(controllers string, qps int) []string {
	return []string{"--controllers=" + controllers, fmt.Sprint("--kube-api-qps=", qps), fmt.Sprint("--kube-api-burst=", qps)}
}

type tuning struct{ qps, workers int }

func (t tuning) flags() []string {
	flags := flagsWithQPS(coreControllers, t.qps)
	for kind := range strings.SplitSeq(coreControllers, ",") {
		flags = append(flags, fmt.Sprintf("--concurrent-%s-syncs=%d", kind, t.workers))
	}
	return flags
}

func (b benchmark) called(name string) bool {
	return name == b.name || (name == b.group && name != "") || name == "all"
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
