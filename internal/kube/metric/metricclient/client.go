// Package metricclient reads the resource, custom and external metrics APIs. The clients of k8s.io/metrics cannot be
// used for that: two of them take no context, and all read an answer of any size.
package metricclient

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	custom "k8s.io/metrics/pkg/apis/custom_metrics/v1beta2"
	external "k8s.io/metrics/pkg/apis/external_metrics/v1beta1"
	resources "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	mostPods   = 50_000
	mostSeries = 10_000
)

// Read answers a query about a namespace.
func Read(ctx context.Context, discovery *apiclient.Discovery, namespace string, query metric.Query) (*metric.Samples, error) {
	r := reader{Discovery: discovery, namespace: namespace}
	switch query.Source {
	case autoscalingv2.ResourceMetricSourceType:
		return r.usage(ctx, query)
	case autoscalingv2.PodsMetricSourceType:
		return r.pods(ctx, query)
	case autoscalingv2.ObjectMetricSourceType:
		return r.object(ctx, query)
	case autoscalingv2.ExternalMetricSourceType:
		return r.external(ctx, query)
	default:
		return nil, fmt.Errorf("no API serves metrics of type %q", query.Source)
	}
}

type reader struct {
	*apiclient.Discovery
	namespace string
}

func (r reader) usage(ctx context.Context, query metric.Query) (*metric.Samples, error) {
	params := url.Values{"labelSelector": {query.PodSelector}}
	items, err := readList[podUsage](ctx, r, resources.SchemeGroupVersion, params, mostPods, "pods")
	if apierrors.IsNotFound(err) || apierrors.IsServiceUnavailable(err) {
		// The first version is used for as long as the server has it.
		items, err = readInAnyVersion[podUsage](ctx, r, resources.GroupName, params, mostPods, "pods")
	}
	if err != nil {
		return nil, err
	}
	samples := &metric.Samples{Pods: make(map[string]metric.PodSample, len(items))}
	for _, item := range items {
		samples.Pods[item.Metadata.Name] = item.sample()
	}
	return samples, nil
}

func (r reader) pods(ctx context.Context, query metric.Query) (*metric.Samples, error) {
	items, err := r.custom(ctx, query, mostPods, object.Pod.Resource(), custom.AllObjects)
	if err != nil {
		return nil, err
	}
	samples := &metric.Samples{Pods: make(map[string]metric.PodSample, len(items))}
	for _, item := range items {
		samples.Pods[item.DescribedObject.Name] = metric.PodSample{Value: item.Value.milli}
	}
	return samples, nil
}

func (r reader) object(ctx context.Context, query metric.Query) (*metric.Samples, error) {
	api, err := schema.ParseGroupVersion(query.Object.APIVersion)
	if err != nil {
		return nil, err
	}
	resource, err := r.ResourceOf(ctx, api.WithKind(query.Object.Kind).GroupKind())
	if err != nil {
		return nil, err
	}
	path := []string{resource.GroupResource().String(), query.Object.Name}
	if resource.GroupResource() == corev1.Resource(object.Namespace.Resource()) {
		path = []string{"metrics"} // An autoscaler sees the metrics of no namespace but its own, whichever it names.
	}
	items, err := r.custom(ctx, query, 1, path...)
	if err != nil {
		return nil, err
	}
	return &metric.Samples{Total: items[0].Value.milli}, nil
}

func (r reader) custom(ctx context.Context, query metric.Query, most int, path ...string) ([]value, error) {
	params := url.Values{"labelSelector": {query.PodSelector}, "metricLabelSelector": {query.Selector}}
	return readInAnyVersion[value](ctx, r, custom.GroupName, params, most, append(path, query.Name)...)
}

func (r reader) external(ctx context.Context, query metric.Query) (*metric.Samples, error) {
	// The name stands where a resource would, and client-go puts that in lower case. Adapters are set up for what stock asks.
	name := strings.ToLower(query.Name)
	items, err := readList[value](ctx, r, external.SchemeGroupVersion, url.Values{"labelSelector": {query.Selector}}, mostSeries, name)
	if err != nil {
		return nil, err
	}
	samples := &metric.Samples{}
	for _, item := range items {
		samples.Total = samples.Total.Plus(item.Value.milli)
	}
	return samples, nil
}

// readInAnyVersion is readList in the most preferred version that is alive. The server goes on offering one whose APIService is dead.
func readInAnyVersion[T item](ctx context.Context, r reader, group string, params url.Values, most int, path ...string) (items []T, err error) {
	versions, err := r.Versions(ctx, group)
	for _, version := range versions {
		if items, err = readList[T](ctx, r, version, params, most, path...); !apierrors.IsServiceUnavailable(err) {
			break
		}
	}
	return items, err
}

// readList fails for a list that is empty, has more items than most, or has an incomplete one.
func readList[T item](ctx context.Context, r reader, api schema.GroupVersion, params url.Values, most int, path ...string) ([]T, error) {
	answer, err := apiclient.GetJSON[list[T]](ctx, r.Client, api, params, append([]string{"namespaces", r.namespace}, path...)...)
	if err == nil {
		err = check(answer.Items, most)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", api.Group, err)
	}
	return answer.Items, nil
}

func check[T item](items []T, most int) error {
	if len(items) == 0 {
		return errors.New("no metrics were returned")
	}
	if len(items) > most {
		return fmt.Errorf("the answer has too many items: %d, where the limit is %d", len(items), most)
	}
	for _, item := range items {
		if !item.complete() {
			return errors.New("an item of the answer has no value")
		}
	}
	return nil
}
