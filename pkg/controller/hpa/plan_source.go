package hpa

import (
	"errors"
	"fmt"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

var errUnknownSource = errors.New("unknown metric source type")

// source is an entry of spec.metrics, in one shape for all five types.
type source struct {
	// name is what events call the metric.
	name  string
	query metric.Query
	// resource is for Resource and ContainerResource, and container for the latter.
	resource  corev1.ResourceName
	container string

	mode autoscalingv2.MetricTargetType
	// percent is set in the mode Utilization, and target in the other modes. The one that is set is above zero.
	percent int64
	target  slim.Milli
}

func (s source) perPod() bool {
	return s.query.Source == autoscalingv2.ResourceMetricSourceType || s.query.Source == autoscalingv2.PodsMetricSourceType
}

func sourceOf(spec autoscalingv2.MetricSpec, podSelector string) (source, error) {
	usage := metric.Query{Source: autoscalingv2.ResourceMetricSourceType, PodSelector: podSelector}
	switch {
	case spec.Type == autoscalingv2.ResourceMetricSourceType && spec.Resource != nil:
		s := source{name: fmt.Sprintf("%s resource", spec.Resource.Name), query: usage, resource: spec.Resource.Name}
		return s.withResourceTarget(spec.Resource.Target)
	case spec.Type == autoscalingv2.ContainerResourceMetricSourceType && spec.ContainerResource != nil:
		of := spec.ContainerResource
		s := source{name: fmt.Sprintf("%s resource", of.Name), query: usage, resource: of.Name, container: of.Container}
		return s.withResourceTarget(of.Target)
	case spec.Type == autoscalingv2.PodsMetricSourceType && spec.Pods != nil:
		s := source{name: "pods metric " + spec.Pods.Metric.Name, query: metric.Query{Source: spec.Type, PodSelector: podSelector}}
		return s.withMetric(spec.Pods.Metric, spec.Pods.Target, true)
	case spec.Type == autoscalingv2.ObjectMetricSourceType && spec.Object != nil:
		of := spec.Object
		s := source{name: of.DescribedObject.Kind + " metric " + of.Metric.Name, query: metric.Query{Source: spec.Type, Object: of.DescribedObject}}
		return s.withMetric(of.Metric, of.Target, of.Target.Type == autoscalingv2.AverageValueMetricType)
	case spec.Type == autoscalingv2.ExternalMetricSourceType && spec.External != nil:
		of := spec.External
		s := source{name: fmt.Sprintf("external metric %s(%v)", of.Metric.Name, of.Metric.Selector), query: metric.Query{Source: spec.Type}}
		return s.withMetric(of.Metric, of.Target, of.Target.AverageValue != nil)
	default:
		return source{}, fmt.Errorf("%w %q", errUnknownSource, spec.Type)
	}
}

// withResourceTarget lets a set averageValue decide the mode, whatever the target's type says.
func (s source) withResourceTarget(target autoscalingv2.MetricTarget) (source, error) {
	if target.AverageValue != nil {
		return s.withTarget(autoscalingv2.AverageValueMetricType, target.AverageValue)
	}
	if target.AverageUtilization == nil || *target.AverageUtilization <= 0 {
		return s, fmt.Errorf("%s has neither a target utilization nor a target average value", s.name)
	}
	if s.container != "" {
		s.name = fmt.Sprintf("%s container resource", s.resource)
	}
	s.name += " utilization (percentage of request)"
	s.mode, s.percent = autoscalingv2.UtilizationMetricType, int64(*target.AverageUtilization)
	return s, nil
}

func (s source) withMetric(id autoscalingv2.MetricIdentifier, target autoscalingv2.MetricTarget, average bool) (source, error) {
	s.query.Name = id.Name
	if id.Selector != nil {
		selector, err := metav1.LabelSelectorAsSelector(id.Selector)
		if err != nil {
			return s, fmt.Errorf("the selector of metric %s is invalid: %w", id.Name, err)
		}
		s.query.Selector = selector.String()
	}
	if average {
		return s.withTarget(autoscalingv2.AverageValueMetricType, target.AverageValue)
	}
	return s.withTarget(autoscalingv2.ValueMetricType, target.Value)
}

func (s source) withTarget(mode autoscalingv2.MetricTargetType, target *resource.Quantity) (source, error) {
	if target == nil || slim.MilliOf(*target) == 0 {
		return s, fmt.Errorf("%s has no target of type %s", s.name, mode)
	}
	s.mode, s.target = mode, slim.MilliOf(*target)
	return s, nil
}

// metricStatus returns an entry of status.currentMetrics. spec must be one that sourceOf accepts.
func metricStatus(spec autoscalingv2.MetricSpec, current autoscalingv2.MetricValueStatus) autoscalingv2.MetricStatus {
	status := autoscalingv2.MetricStatus{Type: spec.Type}
	switch spec.Type {
	case autoscalingv2.ResourceMetricSourceType:
		status.Resource = &autoscalingv2.ResourceMetricStatus{Name: spec.Resource.Name, Current: current}
	case autoscalingv2.ContainerResourceMetricSourceType:
		status.ContainerResource = &autoscalingv2.ContainerResourceMetricStatus{
			Name: spec.ContainerResource.Name, Container: spec.ContainerResource.Container, Current: current,
		}
	case autoscalingv2.PodsMetricSourceType:
		status.Pods = &autoscalingv2.PodsMetricStatus{Metric: spec.Pods.Metric, Current: current}
	case autoscalingv2.ObjectMetricSourceType:
		status.Object = &autoscalingv2.ObjectMetricStatus{Metric: spec.Object.Metric, DescribedObject: spec.Object.DescribedObject, Current: current}
	case autoscalingv2.ExternalMetricSourceType:
		status.External = &autoscalingv2.ExternalMetricStatus{Metric: spec.External.Metric, Current: current}
	}
	return status
}
