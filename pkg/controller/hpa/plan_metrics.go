package hpa

import (
	"errors"
	"fmt"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// oldestAnswer is the age at which a metric's answer is rejected. Only an interrupted sync sees one, as when the guard holds the controller back.
const oldestAnswer = time.Minute

// proposal is the number of replicas that one metric asks for.
type proposal struct {
	source   autoscalingv2.MetricSourceType
	name     string
	replicas int32
	// status is empty if there is a problem. kubectl pairs the entries with the spec's by position.
	status  autoscalingv2.MetricStatus
	problem *problem
	took    time.Duration
}

// propose asks for all metrics at once, and returns their proposals when all have been answered.
func (p *planner) propose(scale *object.Scale, pods []*slim.PodRequests) (proposals []proposal, allAnswered bool) {
	allAnswered = true
	for _, spec := range p.spec.Metrics {
		made := proposal{source: spec.Type}
		s, err := sourceOf(spec, p.lastRead.selector.String())
		if err != nil {
			made.problem = metricProblem(spec.Type, err)
			made.problem.inSpec = true
			p.note("A metric of type %s has failed: %s", spec.Type, made.problem.message)
			proposals = append(proposals, made)
			continue
		}
		s.query.Attempt = p.syncs
		answer, answered := p.plan.Ask(p.feedback, s.query)
		if allAnswered = allAnswered && answered; !allAnswered {
			continue
		}
		made.name, made.took = s.name, answer.Answered.Sub(answer.Asked)
		p.note("%s:", s.name)
		var current autoscalingv2.MetricValueStatus
		if made.replicas, current, err = p.calculate(s, answer, scale, pods); err != nil {
			made.problem = metricProblem(spec.Type, fmt.Errorf("%s: %w", s.name, err))
			p.note("  It has failed: %v", err)
		} else {
			made.status = metricStatus(spec, current)
			p.note("  Proposal: %d.", made.replicas)
		}
		proposals = append(proposals, made)
	}
	return proposals, allAnswered
}

func metricProblem(source autoscalingv2.MetricSourceType, err error) *problem {
	if errors.Is(err, errUnknownSource) {
		return newProblem(autoscalingv2.ScalingActive, "InvalidMetricSourceType", err)
	}
	return newProblem(autoscalingv2.ScalingActive, "FailedGet"+string(source)+"Metric", err)
}

func (p *planner) calculate(s source, answer plan.Answer, scale *object.Scale, pods []*slim.PodRequests) (int32, autoscalingv2.MetricValueStatus, error) {
	if answer.Err != nil {
		return 0, autoscalingv2.MetricValueStatus{}, answer.Err
	}
	if !answer.Answered.IsZero() && p.now.Sub(answer.Answered) > oldestAnswer {
		return 0, autoscalingv2.MetricValueStatus{}, fmt.Errorf("the answer is more than %s old", oldestAnswer)
	}
	samples := answer.Value.(*metric.Samples)
	switch {
	case s.perPod():
		return p.fromPods(s, samples, pods, scale.Spec.Replicas)
	case s.mode == autoscalingv2.AverageValueMetricType:
		replicas, current := p.fromAverage(s, samples.Total, scale)
		return replicas, current, nil
	default:
		replicas, err := p.fromValue(s, samples.Total, pods, scale.Spec.Replicas)
		return replicas, autoscalingv2.MetricValueStatus{Value: samples.Total.Quantity(resource.DecimalSI)}, err
	}
}

// fromAverage shares a value out among the replicas that the spec asks for. Going by the pods that exist would
// write a rollout's surge into the spec.
func (p *planner) fromAverage(s source, total slim.Milli, scale *object.Scale) (int32, autoscalingv2.MetricValueStatus) {
	average := total
	if pods := slim.Milli(scale.Status.Replicas); pods > 0 {
		average = total/pods + min(max(total%pods, 0), 1)
	}
	status := autoscalingv2.MetricValueStatus{AverageValue: average.Quantity(resource.DecimalSI)}
	p.note("  The value is %s, and the target %s for each replica.", total, s.target)
	current, whole := scale.Spec.Replicas, ratioOf(total, s.target)
	if current == 0 {
		return whole.times(1), status
	}
	return p.replicasFor(whole.over(current), int(current), current), status
}

// fromValue assumes that the value falls in proportion as the number of ready pods grows.
func (p *planner) fromValue(s source, value slim.Milli, pods []*slim.PodRequests, current int32) (int32, error) {
	p.note("  The value is %s, and the target %s.", value, s.target)
	r := ratioOf(value, s.target)
	if current == 0 {
		return r.times(1), nil
	}
	if len(pods) == 0 && !p.tolerates(r) {
		return 0, errNoPods
	}
	var unready []*slim.PodRequests
	for _, pod := range pods {
		if pod.Phase != corev1.PodRunning || pod.Ready != corev1.ConditionTrue {
			unready = append(unready, pod)
		}
	}
	p.notePods("Left out, as not ready", unready)
	return p.replicasFor(r, len(pods)-len(unready), current), nil
}
