package metricclient

import (
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// These types have the fields of those in k8s.io/metrics that we read, in any version of their APIs,
// with an amount in the place of each resource.Quantity.

type list[T item] struct {
	Items []T `json:"items"`
}

type item interface {
	complete() bool
}

type named struct {
	Name string `json:"name"`
}

// value is a MetricValue or an ExternalMetricValue.
type value struct {
	DescribedObject named   `json:"describedObject"`
	Value           *amount `json:"value"`
}

func (v value) complete() bool { return v.Value != nil }

// podUsage is a PodMetrics.
type podUsage struct {
	Metadata   named           `json:"metadata"`
	Timestamp  metav1.Time     `json:"timestamp"`
	Window     metav1.Duration `json:"window"`
	Containers []struct {
		Name  string                         `json:"name"`
		Usage map[corev1.ResourceName]amount `json:"usage"`
	} `json:"containers"`
}

// complete is true even without containers: that pod then has no sample, which the autoscaler allows for.
func (podUsage) complete() bool { return true }

func (p podUsage) sample() metric.PodSample {
	sample := metric.PodSample{Timestamp: p.Timestamp.Time, Window: p.Window.Duration, Containers: map[string]map[corev1.ResourceName]slim.Milli{}}
	for _, container := range p.Containers {
		usage := map[corev1.ResourceName]slim.Milli{}
		for name, used := range container.Usage {
			usage[name] = used.milli
		}
		sample.Containers[container.Name] = usage
	}
	return sample
}

// amount is a quantity that is a number.
type amount struct {
	milli slim.Milli
}

// plainQuantity is checked first, as ParseQuantity works for minutes on a long number or on one like 1e-999999999,
// and takes "m" or "." for zero.
var plainQuantity = regexp.MustCompile(`^[-+]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})([eE][-+]?\d{1,3}|[a-zA-Z]{0,2})$`)

func (a *amount) UnmarshalJSON(data []byte) error {
	text := strings.TrimSpace(strings.Trim(string(data), `"`))
	if !plainQuantity.MatchString(text) {
		return fmt.Errorf("the value %.40q is not a number", text)
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return fmt.Errorf("the value %q is not a number: %w", text, err)
	}
	if a.milli = slim.SignedMilliOf(quantity); a.milli == -slim.MaxMilli {
		// An adapter that converts NaN to an int64 on amd64 sends this value, which would read as no load at all.
		return fmt.Errorf("the value %s stands for NaN", text)
	}
	return nil
}
