package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// A figure is something that a run measures.
type figure string

const (
	elapsed      figure = "time"
	worstWait    figure = "worst wait"
	medianDelay  figure = "median delay"
	cpu          figure = "CPU"
	memory       figure = "peak memory"
	ourMemory    figure = "our part of it"
	memoryAtRest figure = "memory before"
	// writes leaves out events, and includes statuses and conflicts.
	writes     figure = "writes"
	statuses   figure = "statuses"
	conflicts  figure = "conflicts"
	events     figure = "events"
	heldWrites figure = "writes while held"
	heldEvents figure = "events while held"
	podsMade   figure = "pods made"
	podRate    figure = "pods per second"

	requestsPerSync figure = "requests per sync"
	cpuPerSync      figure = "CPU per sync"
	longestPeriod   figure = "longest period"
)

func figures() []figure {
	return []figure{elapsed, worstWait, medianDelay, cpu, memory, ourMemory, memoryAtRest, writes, statuses, conflicts, events, heldWrites, heldEvents, podsMade, podRate, requestsPerSync, cpuPerSync, longestPeriod}
}

func (f figure) format(value float64) string {
	switch f {
	case elapsed, worstWait, cpu, longestPeriod:
		return fmt.Sprintf("%.2f s", value)
	case medianDelay:
		return fmt.Sprintf("%.1f ms", 1000*value)
	case cpuPerSync:
		return fmt.Sprintf("%.2f ms", 1000*value)
	case requestsPerSync:
		return fmt.Sprintf("%.2f", value)
	case memory, ourMemory, memoryAtRest:
		return fmt.Sprintf("%.0f MiB", value)
	default:
		return fmt.Sprintf("%.0f", value)
	}
}

// A sample is the figures of one run.
type sample map[figure]float64

func (s sample) String() string {
	var parts []string
	for _, f := range figures() {
		if value, measured := s[f]; measured {
			parts = append(parts, string(f)+" "+f.format(value))
		}
	}
	return strings.Join(parts, ", ")
}

// A result is every run of one benchmark on one version.
type result struct {
	Name       string   `json:"name"`
	Kubernetes string   `json:"kubernetes"`
	Scale      float64  `json:"scale"`
	Machine    string   `json:"machine"`
	Stock      []sample `json:"stock,omitempty"`
	Ours       []sample `json:"ours"`
}

// results are sorted by version, newest first, and then as the benchmarks are, with the extras last.
type results []result

func loadResults(path string) (stored results, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return stored, nil
}

func (r *results) save(path string) error {
	data, err := json.MarshalIndent(r, "", " ")
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o644)
}

// merge replaces the earlier result of the same benchmark. If next has no runs of stock, it keeps the earlier ones from the same scale and machine.
func (r *results) merge(next result) {
	at := slices.IndexFunc(*r, func(old result) bool { return old.Name == next.Name && old.Kubernetes == next.Kubernetes })
	if at >= 0 {
		if old := (*r)[at]; len(next.Stock) == 0 && old.Scale == next.Scale && old.Machine == next.Machine {
			next.Stock = old.Stock
		}
		*r = slices.Delete(*r, at, at+1)
	}
	*r = append(*r, next)
	slices.SortFunc(*r, func(a, b result) int {
		_, rankA := a.benchmark()
		_, rankB := b.benchmark()
		return cmp.Or(cmp.Compare(b.Kubernetes, a.Kubernetes), cmp.Compare(rankA, rankB))
	})
}

func (r result) benchmark() (_ benchmark, rank int) {
	all := benchmarks()
	for i, b := range all {
		if b.name == r.Name && b.extra {
			return b, len(all) + i
		} else if b.name == r.Name {
			return b, i
		}
	}
	return benchmark{}, 2 * len(all)
}

// A row compares the medians of one figure.
type row struct {
	figure      figure
	stock, ours float64
	charted     bool
}

func (r row) ratio() float64 { return r.ours / r.stock }

func (r result) rows() (rows []row) {
	b, _ := r.benchmark()
	for _, f := range figures() {
		if slices.ContainsFunc(r.Ours, func(s sample) bool { _, measured := s[f]; return measured }) {
			rows = append(rows, row{figure: f, stock: median(r.Stock, f), ours: median(r.Ours, f), charted: slices.Contains(b.charted, f)})
		}
	}
	return rows
}

func median(samples []sample, f figure) float64 {
	if len(samples) == 0 {
		return 0
	}
	var values []float64
	for _, s := range samples {
		values = append(values, s[f])
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func machine() string {
	model := runtime.GOARCH
	if proc, err := procfs.NewDefaultFS(); err == nil {
		if cores, err := proc.CPUInfo(); err == nil && len(cores) > 0 {
			model = cmp.Or(cores[0].ModelName, model)
		}
	}
	return fmt.Sprintf("%d cores of %s", runtime.NumCPU(), model)
}
