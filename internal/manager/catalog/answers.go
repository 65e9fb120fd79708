package catalog

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/ask"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric/metricclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/scales"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// wholePods answers rules.WholePod. It has a client of its own, since a controller's client decodes only the fields that the stores keep.
func wholePods(config *rest.Config) (ask.Answerer, error) {
	core, err := typedcorev1.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for pods: %w", err)
	}
	return func(ctx context.Context, namespace string, question plan.Question) (runtime.Object, error) {
		return core.Pods(namespace).Get(ctx, question.(rules.WholePod).Name, metav1.GetOptions{})
	}, nil
}

// RemoteReads answers rules.ScaleOf and metric.Query.
func RemoteReads(config *rest.Config) (ask.Answerer, error) {
	client, err := apiclient.New(config)
	if err != nil {
		return nil, err
	}
	discovery := apiclient.NewDiscovery(client)
	return func(ctx context.Context, namespace string, question plan.Question) (runtime.Object, error) {
		switch question := question.(type) {
		case rules.ScaleOf:
			return scales.Read(ctx, discovery, schema.GroupKind{Group: question.Group, Kind: question.Kind}, namespace, question.Name)
		case metric.Query:
			return metricclient.Read(ctx, discovery, namespace, question)
		default:
			return nil, fmt.Errorf("nothing answers a %T", question)
		}
	}, nil
}
