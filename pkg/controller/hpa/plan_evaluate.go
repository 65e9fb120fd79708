package hpa

import (
	"errors"
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// longestMessage bounds what an adapter's error adds to a status.
const longestMessage = 1000

// outcome is what a sync has found.
type outcome struct {
	// scale is nil if it could not be read.
	scale            *object.Scale
	current, desired int32
	// why is the reason that the event of a rescale gives.
	why      string
	rescaled bool

	proposals []proposal
	// recommendation is the highest proposal, or nil if the sync did not get so far.
	recommendation *int32
	conditions     []condition
	warnings       []plan.Event
	// problem is what stopped the sync.
	problem *problem
}

// problem is a False condition that a failure causes.
type problem struct {
	condition
	// inSpec is true if only an edit of the spec can solve the problem.
	inSpec bool
}

func newProblem(conditionType autoscalingv2.HorizontalPodAutoscalerConditionType, reason string, err error) *problem {
	message := fmt.Sprintf("%.*s", longestMessage, strings.ToValidUTF8(err.Error(), "?"))
	return &problem{condition: condition{conditionType, false, reason, message}}
}

func (out *outcome) stop(cause *problem, eventReason string) *outcome {
	out.problem = cause
	out.warnings = append(out.warnings, plan.Warning(eventReason, "%s", cause.message))
	return out
}

// evaluate finds out how many replicas the target should have. It returns nil while it waits for an answer.
func (p *planner) evaluate() *outcome {
	scale, answered, err := p.readScale()
	if !answered {
		return nil
	}
	if err != nil {
		return new(outcome).stop(newProblem(autoscalingv2.AbleToScale, "FailedGetScale", err), "FailedGetScale")
	}
	current := scale.Spec.Replicas
	p.history = p.history.withStart(current, p.autoscaler.Status.LastScaleTime, p.now).withIntentSettled(current)
	out := &outcome{scale: scale, current: current, desired: current}
	out.addCondition(autoscalingv2.AbleToScale, true, "SucceededGetScale", "the target's scale was read")
	least, most := minReplicas(p.spec), p.spec.MaxReplicas
	p.note("%s %s is at %d replicas, and may have from %d to %d.", p.spec.ScaleTargetRef.Kind, scale.Name, current, least, most)

	switch {
	case paused(p.autoscaler, current, p.serverMinor):
		out.addCondition(autoscalingv2.ScalingActive, false, "ScalingDisabled", "scaling is disabled while the target has zero replicas")
		p.note("Somebody has set it to zero, which pauses the autoscaler.")
	case current > most:
		out.desired, out.why = most, "Current number of replicas above Spec.MaxReplicas"
	case current < least:
		out.desired, out.why = least, "Current number of replicas below Spec.MinReplicas"
	default:
		return p.followMetrics(out)
	}
	return out
}

// followMetrics is evaluate for a target that is within its bounds.
func (p *planner) followMetrics(out *outcome) *outcome {
	selector := p.lastRead.selector
	if err := p.lastRead.selectorErr; err != nil {
		eventReason := "InvalidSelector"
		if errors.Is(err, errNoSelector) {
			eventReason = "SelectorRequired"
		}
		return out.stopBeforeMetrics(newProblem(autoscalingv2.ScalingActive, "InvalidSelector", err), eventReason)
	}
	pods := p.pods(selector)
	rival, unread := p.findRival(pods)
	if rival != nil {
		return out.stopBeforeMetrics(rival, "AmbiguousSelector")
	}
	proposals, answered := p.propose(out.scale, pods)
	if !answered {
		return nil
	}
	out.proposals = proposals
	p.recommend(out)
	if out.problem != nil {
		return out
	}
	p.limit(out)
	if out.desired == out.current {
		return out
	}
	// Reading other autoscalers' scales is worth it only before a write.
	switch rival, answered = p.readRivals(unread, pods); {
	case !answered:
		return nil
	case rival != nil:
		return (&outcome{scale: out.scale, current: out.current, conditions: out.conditions[:1]}).stopBeforeMetrics(rival, "AmbiguousSelector")
	}
	return out
}

func (out *outcome) stopBeforeMetrics(cause *problem, eventReason string) *outcome {
	return out.stop(cause, eventReason).stop(cause, "FailedComputeMetricsReplicas")
}

// recommend takes the highest proposal. A metric that has failed might have asked for more, so it rules out a scale-down.
func (p *planner) recommend(out *outcome) {
	var highest *proposal
	var failures []*problem
	for i, candidate := range out.proposals {
		if candidate.problem != nil {
			failures = append(failures, candidate.problem)
			out.warnings = append(out.warnings, plan.Warning(candidate.problem.reason, "%s", candidate.problem.message))
		} else if highest == nil || candidate.replicas > highest.replicas {
			highest = &out.proposals[i]
		}
	}
	if highest == nil && len(failures) == 0 {
		failures = append(failures, newProblem(autoscalingv2.ScalingActive, "InvalidMetricSourceType", errors.New("the spec lists no metric")))
	}
	if highest == nil || (len(failures) > 0 && highest.replicas < out.current) {
		out.stop(failures[0], "FailedComputeMetricsReplicas")
		p.note("Result: it stays at %d, as a metric that has failed might ask for that many.", out.current)
		return
	}
	out.recommendation = &highest.replicas
	out.addCondition(autoscalingv2.ScalingActive, true, "ValidMetricFound", "the replicas were calculated from "+highest.name)
	if highest.replicas > out.current {
		out.why = highest.name + " above target"
	} else if highest.replicas < out.current {
		out.why = "All metrics below target"
	}
	p.note("The highest proposal is %d.", highest.replicas)
}

func minReplicas(spec *autoscalingv2.HorizontalPodAutoscalerSpec) int32 {
	return ptr.Deref(spec.MinReplicas, 1)
}

// note adds a line to what explain shows.
func (p *planner) note(format string, args ...any) {
	if p.preview {
		p.plan.Findings = append(p.plan.Findings, fmt.Sprintf(format, args...))
	}
}
