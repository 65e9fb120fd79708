package ephemeral

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// meters are stock's metrics.
type meters struct {
	creates, failures *metrics.Counter
}

func newMeters(env reconcile.Env) meters {
	counter := func(name, help string) *metrics.Counter {
		return metrics.NewCounter(&metrics.CounterOpts{Subsystem: "ephemeral_volume_controller", Name: name, Help: help})
	}
	m := meters{
		creates:  counter("create_total", "Requests to create the claim of an ephemeral volume."),
		failures: counter("create_failures_total", "Requests to create the claim of an ephemeral volume that failed."),
	}
	env.Register(m.creates, m.failures)
	return m
}

func (m meters) countCreates(_ *slim.PodVolumes, _ failedReads, report reconcile.Report) {
	for _, result := range report.Results {
		m.creates.Inc()
		// A taken name only shows that the cache was behind.
		if result.Err != nil && !apierrors.IsAlreadyExists(result.Err) {
			m.failures.Inc()
		}
	}
}
