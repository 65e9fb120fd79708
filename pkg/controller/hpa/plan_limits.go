package hpa

import (
	"math"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"
)

// Without a behavior, one sync may double the replicas, or take them to this many.
const leastScaleUpLimit = 4

// limit sets the desired replicas: the recommendation, stabilized and then cut to the rate and the bounds.
func (p *planner) limit(out *outcome) {
	stabilized := p.stabilize(out)
	floor, ceiling := max(minReplicas(p.spec), p.scaleDownLimit(out.current)), min(p.spec.MaxReplicas, p.scaleUpLimit(out.current))
	out.desired = min(max(stabilized, floor), ceiling)
	var reason, limit string
	switch {
	case out.desired == stabilized:
		out.addCondition(autoscalingv2.ScalingLimited, false, "DesiredWithinRange", "the desired count is within the acceptable range")
		p.note("Result: %d.", out.desired)
		return
	case stabilized < floor && floor == minReplicas(p.spec):
		reason, limit = "TooFewReplicas", "minReplicas"
	case stabilized < floor:
		reason, limit = "ScaleDownLimit", "the scale-down rate"
	case ceiling == p.spec.MaxReplicas:
		reason, limit = "TooManyReplicas", "maxReplicas"
	default:
		reason, limit = "ScaleUpLimit", "the scale-up rate"
	}
	out.addCondition(autoscalingv2.ScalingLimited, true, reason, "the desired count is limited by "+limit)
	p.note("Result: %d, limited by %s.", out.desired, limit)
}

// stabilize moves from the present replicas only as far as every recommendation within the window agrees. So an old
// recommendation can hold the replicas where they are, but never moves them.
func (p *planner) stabilize(out *outcome) int32 {
	recommended, within := *out.recommendation, p.windows()
	lowest, highest := p.history.extremes(recommended, within, p.now)
	stabilized := min(max(out.current, lowest), highest)
	switch {
	case stabilized > recommended:
		out.addCondition(autoscalingv2.AbleToScale, true, "ScaleDownStabilized", "recent recommendations were higher, and the highest of them applies")
		p.note("A scale-down waits until no sync has recommended more for %s. Only the running controller knows those syncs; one that has just started holds at %d.",
			within.down, stabilized)
	case stabilized < recommended:
		out.addCondition(autoscalingv2.AbleToScale, true, "ScaleUpStabilized", "recent recommendations were lower, and the lowest of them applies")
		p.note("A scale-up waits until no sync has recommended less for %s. Only the running controller knows those syncs; one that has just started holds at %d.",
			within.up, stabilized)
	default:
		out.addCondition(autoscalingv2.AbleToScale, true, "ReadyForNewScale", "recent recommendations agree with this one")
	}
	return stabilized
}

// scalingRules returns the two halves of spec.behavior. If the behavior is set at all, the server fills in both.
func (p *planner) scalingRules() (up, down autoscalingv2.HPAScalingRules) {
	behavior := ptr.Deref(p.spec.Behavior, autoscalingv2.HorizontalPodAutoscalerBehavior{})
	return ptr.Deref(behavior.ScaleUp, up), ptr.Deref(behavior.ScaleDown, down)
}

func (p *planner) windows() windows {
	up, down := p.scalingRules()
	within := windows{up: seconds(ptr.Deref(up.StabilizationWindowSeconds, 0)), down: p.settings.DownscaleStabilization}
	if down.StabilizationWindowSeconds != nil {
		within.down = seconds(*down.StabilizationWindowSeconds)
	}
	return within
}

func (p *planner) scaleUpLimit(current int32) int32 {
	up, _ := p.scalingRules()
	if len(up.Policies) == 0 {
		return saturated(max(2*int64(current), leastScaleUpLimit))
	}
	return saturated(int64(current) + allowedMove(up, func(policy autoscalingv2.HPAScalingPolicy) int64 {
		before := int64(p.history.replicasBefore(current, seconds(policy.PeriodSeconds), p.now))
		if policy.Type == autoscalingv2.PodsScalingPolicy {
			return before + int64(policy.Value) - int64(current)
		}
		return (before*(100+int64(policy.Value))+99)/100 - int64(current)
	}))
}

func (p *planner) scaleDownLimit(current int32) int32 {
	_, down := p.scalingRules()
	if len(down.Policies) == 0 {
		return 0
	}
	return saturated(int64(current) - allowedMove(down, func(policy autoscalingv2.HPAScalingPolicy) int64 {
		period := seconds(policy.PeriodSeconds)
		// The manager before us may have used up this period's allowance.
		if p.now.Sub(p.history.inherited) < period {
			return 0
		}
		before := int64(p.history.replicasBefore(current, period, p.now))
		if policy.Type == autoscalingv2.PodsScalingPolicy {
			return int64(current) - (before - int64(policy.Value))
		}
		return int64(current) - before*(100-int64(policy.Value))/100
	}))
}

// allowedMove returns by how many replicas the rules let the target move, given what each of their policies does.
func allowedMove(rules autoscalingv2.HPAScalingRules, allows func(autoscalingv2.HPAScalingPolicy) int64) int64 {
	var moves []int64
	for _, policy := range rules.Policies {
		moves = append(moves, max(allows(policy), 0))
	}
	switch ptr.Deref(rules.SelectPolicy, autoscalingv2.MaxChangePolicySelect) {
	case autoscalingv2.DisabledPolicySelect:
		return 0
	case autoscalingv2.MinChangePolicySelect:
		return slices.Min(moves)
	default:
		return slices.Max(moves)
	}
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

// saturated clamps n to what a field of replicas can hold.
func saturated(n int64) int32 { return int32(min(max(n, 0), math.MaxInt32)) }
