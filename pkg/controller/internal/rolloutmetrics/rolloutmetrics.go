// Package rolloutmetrics has the metrics of rollouts, which Deployments, StatefulSets and DaemonSets share.
package rolloutmetrics

import (
	"slices"
	"sync"

	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

const namespace = "workload_controller_manager"

// Meters are the metrics of one kind of workload.
type Meters struct {
	step, waitEnd, undecided, phase *metrics.GaugeVec
	aborted, failed                 *metrics.Gauge

	mu sync.Mutex
	// shown has what each workload adds to the gauges, unless that is nothing.
	shown map[object.Key]gaugeValues
}

type gaugeValues struct {
	step                    int
	waitEnd, undecidedSince int64
	// phase is empty unless the rollout is Held, Blocked, Failed or Aborted.
	phase progress.Phase
}

// New registers the metrics for a kind.
func New(env reconcile.Env, kind object.Kind) *Meters {
	gauge := func(name, help string) *metrics.GaugeOpts {
		return &metrics.GaugeOpts{Namespace: namespace, Name: name, Help: help, ConstLabels: map[string]string{"kind": string(kind)}}
	}
	workload := []string{"namespace", "name"}
	m := &Meters{
		step:      metrics.NewGaugeVec(gauge("rollout_step", "The step, from 1, of each stepped rollout that is under way."), workload),
		waitEnd:   metrics.NewGaugeVec(gauge("rollout_wait_end_timestamp_seconds", "When the wait ends, for each rollout at a timed step."), workload),
		undecided: metrics.NewGaugeVec(gauge("rollout_undecided_since_timestamp_seconds", "Since when the check has been undecided, for each rollout that this holds."), workload),
		phase:     metrics.NewGaugeVec(gauge("rollout_phase", "1 for each rollout that is Held, Blocked, Failed or Aborted."), []string{"namespace", "name", "phase"}),
		aborted:   metrics.NewGauge(gauge("aborted_rollouts", "Workloads whose pods are kept at the last good revision by an abort.")),
		failed:    metrics.NewGauge(gauge("failed_rollouts", "Workloads whose rollout has failed, and was not aborted.")),
		shown:     map[object.Key]gaugeValues{},
	}
	env.Register(m.step, m.waitEnd, m.undecided, m.phase, m.aborted, m.failed)
	return m
}

// Show makes the gauges say where a workload's rollout stands. report is nil if the workload has none.
func (m *Meters) Show(workload object.Key, report *progress.Report) {
	var next gaugeValues
	if report != nil {
		next = gaugeValues{step: report.Step}
		if slices.Contains([]progress.Phase{progress.Held, progress.Blocked, progress.Failed, progress.Aborted}, report.Phase) {
			next.phase = report.Phase
		}
		if !report.Until.IsZero() {
			next.waitEnd = report.Until.Unix()
		}
		if check := report.Check; check != nil && !check.UndecidedSince.IsZero() {
			next.undecidedSince = check.UndecidedSince.Unix()
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	old := m.shown[workload]
	if next == (gaugeValues{}) {
		delete(m.shown, workload)
	} else {
		m.shown[workload] = next
	}
	setSeries(m.step, workload, int64(old.step), int64(next.step))
	setSeries(m.waitEnd, workload, old.waitEnd, next.waitEnd)
	setSeries(m.undecided, workload, old.undecidedSince, next.undecidedSince)
	m.setPhase(workload, old.phase, next.phase)
	count(m.aborted, old.phase == progress.Aborted, next.phase == progress.Aborted)
	count(m.failed, old.phase == progress.Failed, next.phase == progress.Failed)
}

// setPhase leaves a workload at most one series. An unchanged series is not deleted and set again, as a scrape might miss it.
func (m *Meters) setPhase(workload object.Key, old, next progress.Phase) {
	if old == next {
		return
	}
	if old != "" {
		m.phase.Delete(map[string]string{"namespace": workload.Namespace, "name": workload.Name, "phase": string(old)})
	}
	if next != "" {
		m.phase.WithLabelValues(workload.Namespace, workload.Name, string(next)).Set(1)
	}
}

// Forget takes a workload out of the gauges.
func (m *Meters) Forget(workload object.Key) { m.Show(workload, nil) }

// setSeries sets a workload's series, or deletes it if next is 0.
func setSeries(vec *metrics.GaugeVec, workload object.Key, old, next int64) {
	if next != 0 {
		vec.WithLabelValues(workload.Namespace, workload.Name).Set(float64(next))
	} else if old != 0 {
		vec.Delete(map[string]string{"namespace": workload.Namespace, "name": workload.Name})
	}
}

func count(gauge *metrics.Gauge, before, after bool) {
	if after && !before {
		gauge.Inc()
	} else if before && !after {
		gauge.Dec()
	}
}
