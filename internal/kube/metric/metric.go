// Package metric holds what is asked of the three metrics APIs, and what they answer.
package metric

import (
	"maps"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// Query is one request for metrics. Its answer is a *Samples.
type Query struct {
	// Source is never ContainerResource: the answer for Resource has all resources of all containers.
	Source autoscalingv2.MetricSourceType
	// Name and Selector identify a metric that is not a resource.
	Name, Selector string
	// PodSelector is set for the sources Resource and Pods, and Object for the source Object.
	PodSelector string
	Object      autoscalingv2.CrossVersionObjectReference
	// Attempt tells a new request from an earlier one.
	Attempt int
}

func (q Query) String() string {
	if q.Source == autoscalingv2.ResourceMetricSourceType {
		return "the pods' usage to be read"
	}
	return "metric " + q.Name + " to be read"
}

// Samples is the answer to a Query. It is never empty.
type Samples struct {
	// Pods is for Resource and Pods, by name.
	Pods map[string]PodSample
	// Total is for Object and External.
	Total slim.Milli
}

// PodSample is what was measured of one pod.
type PodSample struct {
	// Value is set for the source Pods, and the other fields for the source Resource.
	Value      slim.Milli
	Containers map[string]map[corev1.ResourceName]slim.Milli
	Timestamp  time.Time
	Window     time.Duration
}

// GetObjectKind implements runtime.Object.
func (*Samples) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements runtime.Object. The copy shares each sample's containers, which nothing changes.
func (s *Samples) DeepCopyObject() runtime.Object {
	return &Samples{Pods: maps.Clone(s.Pods), Total: s.Total}
}
