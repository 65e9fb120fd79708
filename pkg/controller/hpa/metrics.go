package hpa

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const subsystem = "horizontal_pod_autoscaler_controller"

// meters are stock's metrics.
type meters struct {
	syncs, computations             *metrics.CounterVec
	syncSeconds, computationSeconds *metrics.HistogramVec
	autoscalers                     *metrics.Gauge
	desired                         *metrics.GaugeVec

	mu sync.Mutex
	// known has the UID of each autoscaler. A successor of the same name may be counted before the old one is forgotten.
	known map[types.NamespacedName]types.UID
}

func newMeters(env reconcile.Env) *meters {
	counter := func(name, help string, labels ...string) *metrics.CounterVec {
		return metrics.NewCounterVec(&metrics.CounterOpts{Subsystem: subsystem, Name: name, Help: help}, labels)
	}
	seconds := func(name, help string, labels ...string) *metrics.HistogramVec {
		return metrics.NewHistogramVec(&metrics.HistogramOpts{Subsystem: subsystem, Name: name, Help: help, Buckets: metrics.ExponentialBuckets(0.001, 2, 15)}, labels)
	}
	m := &meters{
		syncs:              counter("reconciliations_total", "Syncs of autoscalers.", "action", "error"),
		syncSeconds:        seconds("reconciliation_duration_seconds", "How long a sync took.", "action", "error"),
		computations:       counter("metric_computation_total", "Metrics that syncs have read.", "action", "error", "metric_type"),
		computationSeconds: seconds("metric_computation_duration_seconds", "How long it took to read a metric.", "action", "error", "metric_type"),
		autoscalers:        metrics.NewGauge(&metrics.GaugeOpts{Subsystem: subsystem, Name: "num_horizontal_pod_autoscalers", Help: "Autoscalers that are synced."}),
		desired: metrics.NewGaugeVec(&metrics.GaugeOpts{Subsystem: subsystem, Name: "desired_replicas", Help: "The replicas that an autoscaler wants."},
			[]string{"namespace", "hpa_name"}),
		known: map[types.NamespacedName]types.UID{},
	}
	env.Register(m.syncs, m.syncSeconds, m.computations, m.computationSeconds, m.autoscalers, m.desired)
	return m
}

func (m *meters) countSync(autoscaler object.Key, planned memory, report reconcile.Report) {
	ended := planned.justEnded
	if ended == nil {
		return
	}
	action, errorLabel := "none", ended.problem.errorLabel()
	if ended.rescaled {
		action = actionOf(ended.current, ended.desired)
	}
	m.syncs.WithLabelValues(action, errorLabel).Inc()
	m.syncSeconds.WithLabelValues(action, errorLabel).Observe(report.Ended.Sub(planned.began).Seconds())
	for _, proposal := range ended.proposals {
		action, errorLabel := "none", proposal.problem.errorLabel()
		if proposal.problem == nil {
			action = actionOf(ended.current, proposal.replicas)
		}
		m.computations.WithLabelValues(action, errorLabel, string(proposal.source)).Inc()
		m.computationSeconds.WithLabelValues(action, errorLabel, string(proposal.source)).Observe(proposal.took.Seconds())
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	m.known[types.NamespacedName{Namespace: autoscaler.Namespace, Name: autoscaler.Name}] = autoscaler.UID
	m.autoscalers.Set(float64(len(m.known)))
	if ended.problem == nil {
		m.desired.WithLabelValues(autoscaler.Namespace, autoscaler.Name).Set(float64(ended.desired))
	}
}

func (m *meters) forget(autoscaler object.Key) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if name := (types.NamespacedName{Namespace: autoscaler.Namespace, Name: autoscaler.Name}); m.known[name] == autoscaler.UID {
		delete(m.known, name)
		m.autoscalers.Set(float64(len(m.known)))
		m.desired.Delete(map[string]string{"namespace": name.Namespace, "hpa_name": name.Name})
	}
}

func actionOf(from, to int32) string {
	switch {
	case to > from:
		return "scale_up"
	case to < from:
		return "scale_down"
	default:
		return "none"
	}
}

func (p *problem) errorLabel() string {
	switch {
	case p == nil:
		return "none"
	case p.inSpec:
		return "spec"
	default:
		return "internal"
	}
}
