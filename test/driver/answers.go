package driver

import (
	"errors"
	"fmt"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// Answer answers any question of a planner from what the server has.
func Answer(server *apimodel.Server, namespace string, question plan.Question) (runtime.Object, error) {
	switch question := question.(type) {
	case rules.WholePod:
		if pod := server.Get(object.Pod, namespace, question.Name); pod != nil {
			return pod, nil
		}
		return nil, apierrors.NewNotFound(corev1.Resource(object.Pod.Resource()), question.Name)
	case rules.ScaleOf:
		return server.Scale(object.Kind(question.Kind), namespace, question.Name)
	case metric.Query:
		return samples(server, namespace, question)
	default:
		return nil, fmt.Errorf("nothing answers a %T", question)
	}
}

// samples stands in for the metrics APIs. A pod's first container uses all the CPU that is set for the pod.
func samples(server *apimodel.Server, namespace string, query metric.Query) (*metric.Samples, error) {
	if query.Source != autoscalingv2.ResourceMetricSourceType {
		if value, known := server.Metrics[query.Name]; known {
			return &metric.Samples{Total: slim.SignedMilliOf(value)}, nil
		}
		return nil, fmt.Errorf("there is no metric %s", query.Name)
	}
	pods, err := server.Select(object.Pod, namespace, query.PodSelector)
	if err != nil {
		return nil, err
	}
	found := map[string]metric.PodSample{}
	for _, pod := range pods {
		if cpu, known := server.CPU[pod.GetUID()]; known {
			found[pod.GetName()] = metric.PodSample{Timestamp: server.Now().Time, Containers: map[string]map[corev1.ResourceName]slim.Milli{
				pod.(*corev1.Pod).Spec.Containers[0].Name: {corev1.ResourceCPU: slim.MilliOf(cpu)},
			}}
		}
	}
	if len(found) == 0 {
		return nil, errors.New("no pod has a sample")
	}
	return &metric.Samples{Pods: found}, nil
}
