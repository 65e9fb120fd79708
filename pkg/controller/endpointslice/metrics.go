package endpointslice

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const subsystem = "endpoint_slice_controller"

// meters are stock's metrics.
type meters struct {
	changes, syncs                  *metrics.CounterVec
	endpoints, slices, fewestSlices *metrics.Gauge
	byDistribution                  *metrics.GaugeVec
	added, removed                  *metrics.Histogram
	slicesChanged                   *metrics.HistogramVec

	mu sync.Mutex
	// shares has what each Service adds to the gauges.
	shares map[object.Key]share
}

type share struct {
	endpoints, slices, fewestSlices int
	distribution                    string
}

func newMeters(env reconcile.Env) *meters {
	counter := func(name, help, label string) *metrics.CounterVec {
		return metrics.NewCounterVec(&metrics.CounterOpts{Subsystem: subsystem, Name: name, Help: help}, []string{label})
	}
	gauge := func(name, help string) *metrics.GaugeOpts {
		return &metrics.GaugeOpts{Subsystem: subsystem, Name: name, Help: help}
	}
	perPass := func(name, help string) *metrics.Histogram {
		return metrics.NewHistogram(&metrics.HistogramOpts{Subsystem: subsystem, Name: name, Help: help, Buckets: metrics.ExponentialBuckets(2, 2, 15)})
	}
	m := &meters{
		changes:      counter("changes", "Writes of EndpointSlices.", "operation"),
		syncs:        counter("syncs", "Passes over Services.", "result"),
		endpoints:    metrics.NewGauge(gauge("endpoints_desired", "Endpoints that should be listed.")),
		slices:       metrics.NewGauge(gauge("num_endpoint_slices", "EndpointSlices that list them.")),
		fewestSlices: metrics.NewGauge(gauge("desired_endpoint_slices", "EndpointSlices that perfect packing would need.")),
		byDistribution: metrics.NewGaugeVec(gauge("services_count_by_traffic_distribution", "Services whose hints follow a trafficDistribution."),
			[]string{"traffic_distribution"}),
		added:   perPass("endpoints_added_per_sync", "Endpoints that a pass added."),
		removed: perPass("endpoints_removed_per_sync", "Endpoints that a pass removed."),
		slicesChanged: metrics.NewHistogramVec(&metrics.HistogramOpts{
			Subsystem: subsystem, Name: "endpointslices_changed_per_sync", Help: "EndpointSlices that a pass wrote.",
		}, []string{"topology", "traffic_distribution"}),
		shares: map[object.Key]share{},
	}
	env.Register(m.changes, m.syncs, m.endpoints, m.slices, m.fewestSlices, m.byDistribution, m.added, m.removed, m.slicesChanged)
	return m
}

func (m *meters) countPass(service *corev1.Service, planned memory, report reconcile.Report) {
	outcome, changed, added, removed := "success", 0, 0, 0
	for _, result := range report.Results {
		switch {
		case apierrors.IsConflict(result.Err):
			outcome = "stale"
		case result.Err != nil:
			outcome = "error"
		default:
			m.changes.WithLabelValues(string(result.Write.Verb)).Inc()
			changed++
			if slice, ok := result.Write.Body.(*discoveryv1.EndpointSlice); ok && result.Write.Verb == plan.Create {
				added += len(slice.Endpoints)
			}
			added, removed = added+planned.added[result.Write.Name], removed+planned.removed[result.Write.Name]
		}
	}
	topology, distribution := "Disabled", distributionOf(service)
	if planned.auto {
		topology, distribution = "Auto", ""
	}
	m.syncs.WithLabelValues(outcome).Inc()
	m.added.Observe(float64(added))
	m.removed.Observe(float64(removed))
	m.slicesChanged.WithLabelValues(topology, distribution).Observe(float64(changed))
	m.setShare(object.KeyOf(service), share{planned.endpoints, planned.slices, planned.fewestSlices, distribution})
}

func (m *meters) forget(service object.Key) { m.setShare(service, share{}) }

func (m *meters) setShare(service object.Key, next share) {
	m.mu.Lock()
	defer m.mu.Unlock()
	old := m.shares[service]
	m.shares[service] = next
	if next == (share{}) {
		delete(m.shares, service)
	}
	m.endpoints.Add(float64(next.endpoints - old.endpoints))
	m.slices.Add(float64(next.slices - old.slices))
	m.fewestSlices.Add(float64(next.fewestSlices - old.fewestSlices))
	if old.distribution != "" {
		m.byDistribution.WithLabelValues(old.distribution).Dec()
	}
	if next.distribution != "" {
		m.byDistribution.WithLabelValues(next.distribution).Inc()
	}
}
