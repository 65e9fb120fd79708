package hpa

import (
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// young makes a pod a minute old, and so within its CPU initialization period.
func young(pod *corev1.Pod) { pod.Status.StartTime = new(plantest.Ago(time.Minute)) }

func readiness(ready corev1.ConditionStatus, since time.Duration) plantest.PodOption {
	return func(pod *corev1.Pod) {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: plantest.Ago(since)}}
	}
}

func TestProposals(t *testing.T) {
	cpu := func(replicas int32) *rig { return newRig(replicas, cpuAt(50)) }
	external := func(replicas int32, target autoscalingv2.MetricTarget) *rig {
		return newRig(replicas, externalMetric("queue", target))
	}
	withSurge := func(r *rig) *rig { r.scale.Status.Replicas++; return r }
	ofContainer := autoscalingv2.MetricSpec{Type: autoscalingv2.ContainerResourceMetricSourceType, ContainerResource: &autoscalingv2.ContainerResourceMetricSource{
		Name: corev1.ResourceCPU, Container: "app", Target: cpuAt(50).Resource.Target,
	}}
	ofPods := autoscalingv2.MetricSpec{Type: autoscalingv2.PodsMetricSourceType, Pods: &autoscalingv2.PodsMetricSource{Target: averageOf(50)}}
	withProxy := func(cpu string) plantest.PodOption {
		return func(pod *corev1.Pod) { pod.Spec.Containers = append(pod.Spec.Containers, container("proxy", cpu)) }
	}
	withInitContainer := func(policy *corev1.ContainerRestartPolicy) plantest.PodOption {
		return func(pod *corev1.Pod) {
			pod.Spec.InitContainers = []corev1.Container{container("first", "100m")}
			pod.Spec.InitContainers[0].RestartPolicy = policy
		}
	}
	podLevel := func(pod *corev1.Pod) {
		pod.Spec.Resources, pod.Spec.Overhead = new(container("", "400m").Resources), container("", "400m").Resources.Requests
	}
	tolerating := func(up, down string) func(*autoscalingv2.HorizontalPodAutoscalerSpec) {
		return func(spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
			spec.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{
				ScaleUp:   &autoscalingv2.HPAScalingRules{Tolerance: new(resource.MustParse(up))},
				ScaleDown: &autoscalingv2.HPAScalingRules{Tolerance: new(resource.MustParse(down))},
			}
		}
	}
	pending, unready := plantest.In(corev1.PodPending), readiness(corev1.ConditionFalse, time.Minute)

	for _, c := range []struct {
		name    string
		rig     *rig
		want    int32
		problem string
	}{
		{name: "a missing pod counts as busy on the way down", rig: cpu(4).addPods(1, noSample).addPods(3, using(10)), want: 3},
		{name: "and as idle on the way up", rig: cpu(4).addPods(1, noSample).addPods(3, using(100)), want: 6},
		{name: "or reverses the direction", rig: cpu(4).addPods(3, noSample).addPods(1, using(100)), want: 4},
		{name: "pending pods stay out on the way down", rig: cpu(4).addPods(2, using(90), pending).addPods(2, using(20)), want: 1},
		{name: "and are idle on the way up", rig: cpu(4).addPods(2, using(90), pending).addPods(2, using(90)), want: 4},
		{name: "a surge below the target adds nothing", rig: cpu(4).addPods(6, using(40)), want: 4},
		{name: "too few pods above the target take nothing away", rig: cpu(10).addPods(4, using(75)), want: 10},
		{name: "at the upper end of the tolerance", rig: cpu(2).addPods(2, using(55)), want: 2},
		{name: "past it", rig: cpu(2).addPods(2, using(56)), want: 3},
		{name: "at its lower end", rig: cpu(20).addPods(20, using(45)), want: 20},
		{name: "a tolerance for each direction: up", rig: cpu(2).addPods(2, using(52)).edit(tolerating("0.01", "0.5")), want: 3},
		{name: "and down", rig: cpu(4).addPods(4, using(25)).edit(tolerating("0.01", "0.5")), want: 4},
		{name: "a whole result is not rounded up", rig: cpu(25).addPods(25, using(14)), want: 7},
		{name: "terminating and failed pods are ignored", rig: cpu(2).addPods(2, using(100)).addPods(1, using(0), plantest.Deleting).addPods(1, using(0), plantest.In(corev1.PodFailed)), want: 4},
		{name: "a young pod that is not ready", rig: cpu(2).addPods(1, using(50)).addPods(1, using(900), young, readiness(corev1.ConditionFalse, time.Minute)), want: 2},
		{name: "or was not for the whole sample", rig: cpu(2).addPods(1, using(50)).addPods(1, using(900), young, readiness(corev1.ConditionTrue, 10*time.Second)), want: 2},
		{name: "an old pod that never was ready", rig: cpu(2).addPods(1, using(50)).addPods(1, using(900), readiness(corev1.ConditionFalse, time.Hour)), want: 2},
		{name: "an old pod that has lost its readiness counts", rig: cpu(2).addPods(1, using(50)).addPods(1, using(150), unready), want: 4},
		{name: "requests are summed", rig: cpu(2).addPods(2, using(200), withProxy("100m")), want: 4},
		{name: "with a sidecar's", rig: cpu(2).addPods(2, using(200), withInitContainer(new(corev1.ContainerRestartPolicyAlways))), want: 4},
		{name: "but not an init container's", rig: cpu(2).addPods(2, using(100), withInitContainer(nil)), want: 4},
		{name: "a pod-level request, without the overhead", rig: cpu(2).addPods(2, using(400), podLevel, withProxy("")), want: 4},
		{name: "a container without a request", rig: cpu(2).addPods(2, using(100)).addPods(1, using(0), withProxy(""), plantest.Deleting), problem: "missing request for cpu in container proxy of Pod web-2"},
		{name: "is no matter to another container's metric", rig: newRig(2, ofContainer).addPods(2, using(100), withProxy("")), want: 4},
		{name: "no pod", rig: cpu(2), problem: "matches no pod"},
		{name: "no usable sample", rig: cpu(2).addPods(2, using(100), pending), problem: "no metrics"},
		{name: "a Pods metric counts unready pods", rig: newRig(2, ofPods).addPods(2, using(100), plantest.Unready), want: 4},
		{name: "and a missing one as on target", rig: newRig(4, ofPods).addPods(3, using(0)).addPods(1, noSample), want: 1},
		{name: "an average beside a surge pod", rig: withSurge(external(10, averageOf(10)).measuring(100)), want: 10},
		{name: "an average, rounded up", rig: external(2, averageOf(10)).measuring(31), want: 4},
		{name: "a value, by the ready pods", rig: external(3, valueOf(10)).measuring(20).addPods(2, using(0)).addPods(1, using(0), unready), want: 4},
		{name: "unready pods shrink nothing above the target", rig: external(4, valueOf(10)).measuring(20).addPods(1, using(0)).addPods(3, using(0), unready), want: 4},
		{name: "a value with no pod", rig: external(4, valueOf(10)).measuring(20), problem: "matches no pod"},
		{name: "the largest value", rig: external(4, averageOf(1)).measuring(slim.MaxMilli), want: 8},
		{name: "no target", rig: external(4, autoscalingv2.MetricTarget{}).measuring(1), problem: "has no target"},
		{name: "an unknown source", rig: newRig(2, autoscalingv2.MetricSpec{Type: "Tarot"}), problem: "unknown metric source"},
	} {
		t.Run(c.name, func(t *testing.T) {
			before := c.rig.scale.Spec.Replicas
			got, active := c.rig.sync(), c.rig.autoscaler.Status.Conditions[1]
			if c.problem == "" && (got != c.want || active.Reason != "ValidMetricFound") {
				t.Errorf("%d replicas (%s), want %d", got, active.Message, c.want)
			}
			if c.problem != "" && (got != before || active.Status != corev1.ConditionFalse || !strings.Contains(active.Message, c.problem)) {
				t.Errorf("%d replicas and %+v, want %d and %q", got, active, before, c.problem)
			}
		})
	}
}

func TestAFailedMetricRulesOutOnlyAScaleDown(t *testing.T) {
	r := newQueueRig(4).edit(func(spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
		spec.Metrics = append([]autoscalingv2.MetricSpec{externalMetric("broken", averageOf(1))}, spec.Metrics...)
	})
	equal(t, "replicas", r.asking(2), []int32{4})
	equal(t, "reasons", r.reasons(), []string{"SucceededGetScale", "FailedGetExternalMetric"})
	equal(t, "replicas", r.asking(6), []int32{6})
	equal(t, "reasons", r.reasons(), []string{"SucceededRescale", "ValidMetricFound", "DesiredWithinRange"})
	metrics := r.autoscaler.Status.CurrentMetrics
	equal(t, "the entries", []string{string(metrics[0].Type), metrics[1].External.Current.AverageValue.String()}, []string{"", "2m"})
}
