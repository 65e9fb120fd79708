package hpa

import (
	"slices"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func pods(value int32, period time.Duration) autoscalingv2.HPAScalingPolicy {
	return autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: value, PeriodSeconds: int32(period.Seconds())}
}

func percent(value int32, period time.Duration) autoscalingv2.HPAScalingPolicy {
	return autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: value, PeriodSeconds: int32(period.Seconds())}
}

// behaving applies the same rules in both directions, with no stabilization window.
func (r *rig) behaving(choice autoscalingv2.ScalingPolicySelect, policies ...autoscalingv2.HPAScalingPolicy) *rig {
	rules := &autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(int32(0)), SelectPolicy: &choice, Policies: policies}
	return r.edit(func(spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
		spec.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleUp: rules, ScaleDown: rules}
	})
}

// stabilizing sets the window in both directions. It follows behaving.
func (r *rig) stabilizing(window time.Duration) *rig {
	return r.edit(func(spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
		length := int32(window.Seconds())
		spec.Behavior.ScaleUp.StabilizationWindowSeconds, spec.Behavior.ScaleDown.StabilizationWindowSeconds = &length, &length
	})
}

func (r *rig) between(least, most int32) *rig {
	return r.edit(func(spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
		spec.MinReplicas, spec.MaxReplicas = &least, most
	})
}

// Syncs are 15 s apart.
func TestStabilizationAndLimits(t *testing.T) {
	const most, least, disabled = autoscalingv2.MaxChangePolicySelect, autoscalingv2.MinChangePolicySelect, autoscalingv2.DisabledPolicySelect
	window := func(r *rig) *rig { r.settings.DownscaleStabilization = 40 * time.Second; return r }
	longWindow := func(r *rig) *rig { r.settings.DownscaleStabilization = 5 * time.Minute; return r }
	times := func(n int, asked slim.Milli) []slim.Milli { return slices.Repeat([]slim.Milli{asked}, n) }
	scaledRecently := func(r *rig) *rig { r.autoscaler.Status.LastScaleTime = new(plantest.Ago(20 * time.Second)); return r }
	for _, c := range []struct {
		name   string
		rig    *rig
		asks   []slim.Milli
		want   []int32
		reason string
	}{
		{"no behavior: doubling, from at least 4", newQueueRig(1), []slim.Milli{50, 50, 50}, []int32{4, 8, 16}, "ScaleUpLimit"},
		{"a spike that has passed adds nothing", window(newQueueRig(2)), []slim.Milli{50, 1, 1}, []int32{4, 4, 4}, "ScaleDownStabilized"},
		{"a start holds a scale-down for the window", window(newQueueRig(9)), []slim.Milli{1, 1, 1, 1}, []int32{9, 9, 9, 1}, "SucceededRescale"},
		{"down to the highest within it", window(newQueueRig(9)), []slim.Milli{9, 5, 3, 1, 1}, []int32{9, 9, 9, 5, 3}, "SucceededRescale"},
		{"an outage of the metric holds one too", window(newQueueRig(9)), []slim.Milli{9, fails, fails, fails, 1, 1, 1}, []int32{9, 9, 9, 9, 9, 9, 1}, "SucceededRescale"},
		{"one failed sync does not", window(newQueueRig(9)), []slim.Milli{9, 1, fails, 1}, []int32{9, 9, 9, 1}, "SucceededRescale"},
		{"five in a row do, in a long window", longWindow(newQueueRig(9)), slices.Concat(times(15, 1), times(5, fails), times(2, 1)), slices.Repeat([]int32{9}, 22), "ScaleDownStabilized"},
		{"four do not", longWindow(newQueueRig(9)), slices.Concat(times(16, 1), times(4, fails), times(1, 1)), append(slices.Repeat([]int32{9}, 20), 1), "SucceededRescale"},
		{"a start holds a scale-up for its window", newQueueRig(2).behaving(most, pods(99, time.Second)).stabilizing(20 * time.Second), []slim.Milli{9, 7}, []int32{2, 2}, "ScaleUpStabilized"},
		{"an outage does not", newQueueRig(2).behaving(most, pods(99, time.Second)).stabilizing(20 * time.Second), []slim.Milli{2, fails, fails, 9}, []int32{2, 2, 2, 9}, "SucceededRescale"},
		{"a policy's allowance lasts its period", newQueueRig(2).behaving(most, pods(2, 30*time.Second)), []slim.Milli{50, 50, 50}, []int32{4, 4, 6}, "ScaleUpLimit"},
		{"and may be used in parts", newQueueRig(9).behaving(most, pods(3, time.Minute)), []slim.Milli{8, 1, 1}, []int32{8, 6, 6}, "ScaleDownLimit"},
		{"10% up from 50", newQueueRig(50).behaving(most, percent(10, 15*time.Second)), []slim.Milli{99}, []int32{55}, "ScaleUpLimit"},
		{"80% down from 10", newQueueRig(10).behaving(most, percent(80, 15*time.Second)), []slim.Milli{1}, []int32{2}, "ScaleDownLimit"},
		{"the larger move", newQueueRig(10).behaving(most, percent(50, 15*time.Second), pods(1, 15*time.Second)), []slim.Milli{99}, []int32{15}, "ScaleUpLimit"},
		{"the smaller move", newQueueRig(10).behaving(least, percent(50, 15*time.Second), pods(1, 15*time.Second)), []slim.Milli{1}, []int32{9}, "ScaleDownLimit"},
		{"disabled", newQueueRig(10).behaving(disabled, pods(1, 15*time.Second)), []slim.Milli{99, 1}, []int32{10, 10}, "ScaleDownLimit"},
		{"the last manager's scale-down counts", scaledRecently(newQueueRig(9).behaving(most, pods(1, 45*time.Second))), []slim.Milli{1, 1, 1}, []int32{9, 9, 8}, "ScaleDownLimit"},
		{"a bound that is as tight as the rate", newQueueRig(2).between(1, 4), []slim.Milli{50}, []int32{4}, "TooManyReplicas"},
		{"minReplicas", newQueueRig(5).between(3, 9), []slim.Milli{1}, []int32{3}, "TooFewReplicas"},
		{"beyond a bound, no metric is needed", newQueueRig(20).between(3, 9).behaving(disabled, pods(1, 15*time.Second)).stabilizing(300 * time.Second), []slim.Milli{fails}, []int32{9}, "SucceededRescale"},
		{"and the correction uses up the policy", newQueueRig(1).between(3, 9).behaving(most, pods(2, 30*time.Second)), []slim.Milli{9, 9, 9}, []int32{3, 3, 5}, "ScaleUpLimit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			equal(t, "replicas", c.rig.asking(c.asks...), c.want)
			if !slices.Contains(c.rig.reasons(), c.reason) {
				t.Errorf("the reasons are %v, want %s among them", c.rig.reasons(), c.reason)
			}
		})
	}
}
