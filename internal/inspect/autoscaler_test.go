package inspect_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// Answer serves c.usage for resource metrics, and fails for any other.
func (c *cluster) Answer(_ context.Context, namespace string, question plan.Question) (runtime.Object, error) {
	if err := c.admit(samples, namespace); err != nil {
		return nil, err
	}
	if query, ok := question.(metric.Query); ok && query.Source == autoscalingv2.ResourceMetricSourceType {
		return c.usage, nil
	}
	return nil, errors.New("no metrics were returned")
}

func busyAutoscaler() *cluster {
	deployment := &appsv1.Deployment{ObjectMeta: pt.Meta("web"), Spec: appsv1.DeploymentSpec{Replicas: new(int32(4)), Selector: pt.Selector()}}
	autoscaler := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: pt.Meta("web"), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}, MaxReplicas: 6,
		Metrics: []autoscalingv2.MetricSpec{
			{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
				Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{AverageUtilization: new(int32(50))},
			}},
			{Type: autoscalingv2.ExternalMetricSourceType, External: &autoscalingv2.ExternalMetricSource{
				Metric: autoscalingv2.MetricIdentifier{Name: "queue"}, Target: autoscalingv2.MetricTarget{Value: new(resource.MustParse("10"))},
			}},
		},
	}, Status: autoscalingv2.HorizontalPodAutoscalerStatus{CurrentReplicas: 4, DesiredReplicas: 4, LastScaleTime: new(pt.Ago(time.Hour))}}
	c := &cluster{objects: []object.API{autoscaler, deployment}, usage: &metric.Samples{Pods: map[string]metric.PodSample{}}}
	for _, name := range []string{"busy-1", "busy-2", "new", "unmeasured"} {
		pod := &corev1.Pod{ObjectMeta: pt.Meta(name), Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name: "app", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m")}},
		}}}, Status: corev1.PodStatus{Phase: corev1.PodRunning, StartTime: new(pt.Ago(time.Hour))}}
		pod.Labels = pt.Selector().MatchLabels
		pt.ReadyFor(time.Hour)(pod)
		if name == "new" {
			pod.Status.Phase = corev1.PodPending
		} else if name != "unmeasured" {
			c.usage.Pods[name] = metric.PodSample{Containers: map[string]map[corev1.ResourceName]slim.Milli{"app": {corev1.ResourceCPU: 180}}}
		}
		c.objects = append(c.objects, pod)
	}
	return c
}

func TestPlanOfAutoscalersNeedsTheirMetrics(t *testing.T) {
	controllers, err := catalog.Select([]string{"horizontalpodautoscaling"})
	if err != nil {
		t.Fatal(err)
	}
	changes, err := takeover(t.Context(), busyAutoscaler(), controllers, "test", pt.Now())
	if err != nil || len(changes.Changes) != 1 || !strings.Contains(changes.Changes[0].Detail, "Deployment from 4 to 6") {
		t.Errorf("got %+v, %v", changes, err)
	}
	if _, err := takeover(t.Context(), busyAutoscaler().forbid(samples), controllers, "test", pt.Now()); !apierrors.IsForbidden(err) {
		t.Errorf("without the right to read metrics: %v", err)
	}
}
