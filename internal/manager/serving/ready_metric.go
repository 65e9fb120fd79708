package serving

import (
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// readyMetric mirrors /readyz. It runs the checks at each scrape, so that the two cannot disagree.
type readyMetric struct {
	metrics.BaseStableCollector
	description *metrics.Desc
	checks      func() []Check
}

// ReadyMetric returns a gauge with a series for each of the checks.
func ReadyMetric(checks func() []Check) metrics.StableCollector {
	return &readyMetric{checks: checks, description: metrics.NewDesc(object.MetricsPrefix+"_ready",
		"1 while this check of /readyz passes, and 0 while it fails.", []string{"check"}, nil, metrics.ALPHA, "")}
}

func (m *readyMetric) DescribeWithStability(descriptions chan<- *metrics.Desc) {
	descriptions <- m.description
}

func (m *readyMetric) CollectWithStability(series chan<- metrics.Metric) {
	for _, check := range m.checks() {
		value := 1.0
		if check.Failed {
			value = 0
		}
		series <- metrics.NewLazyConstMetric(m.description, metrics.GaugeValue, value, check.Name)
	}
}
