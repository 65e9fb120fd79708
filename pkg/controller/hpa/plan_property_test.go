package hpa

import (
	"math"
	"math/big"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// upTo draws a number from least to most, and often one near least.
func upTo[T int32 | slim.Milli](t *rapid.T, least, most T, label string) T {
	return T(rapid.OneOf(rapid.Int64Range(int64(least), int64(least+min(200, most-least))), rapid.Int64Range(int64(least), int64(most))).Draw(t, label))
}

// drawLoad sets a metric and its samples, and returns whether they are above (1) or below (-1) its target.
func drawLoad(t *rapid.T, r *rig) (direction int) {
	r.pods = nil
	used, counted := upTo(t, 0, slim.MaxMilli, "usage"), rapid.IntRange(1, 8).Draw(t, "counted")
	r.addPods(counted, using(used)).
		addPods(rapid.IntRange(0, 3).Draw(t, "pending"), using(slim.MaxMilli), plantest.In(corev1.PodPending)).
		addPods(rapid.IntRange(0, 3).Draw(t, "terminating"), using(0), plantest.Deleting).
		addPods(rapid.IntRange(0, 3).Draw(t, "missing"), noSample)
	r.totals["queue"] = used
	target := upTo(t, 1, slim.MaxMilli/2, "target")
	wanted := big.NewInt(int64(target))
	var spec autoscalingv2.MetricSpec
	switch rapid.IntRange(0, 3).Draw(t, "mode") {
	case 0:
		// Each pod requests 100m, so its usage is also its percentage.
		percent := upTo[int32](t, 1, math.MaxInt32, "percent")
		spec, wanted = cpuAt(percent), big.NewInt(int64(percent))
	case 1:
		spec = autoscalingv2.MetricSpec{Type: autoscalingv2.PodsMetricSourceType, Pods: &autoscalingv2.PodsMetricSource{Target: averageOf(target)}}
	case 2:
		spec = externalMetric("queue", valueOf(target))
	default:
		spec = externalMetric("queue", averageOf(target))
		wanted.Mul(wanted, big.NewInt(int64(r.scale.Spec.Replicas)))
	}
	r.edit(func(s *autoscalingv2.HorizontalPodAutoscalerSpec) { s.Metrics = []autoscalingv2.MetricSpec{spec} })
	return big.NewInt(int64(used)).Cmp(wanted)
}

func TestReplicasStayWithinBoundsAndFollowTheMetric(t *testing.T) {
	moves := map[int]int{}
	rapid.Check(t, func(t *rapid.T) {
		least := upTo[int32](t, 1, math.MaxInt32, "minReplicas")
		most := upTo(t, least, math.MaxInt32, "maxReplicas")
		r := newRig(upTo(t, least, most, "replicas")).between(least, most)
		r.settings.DownscaleStabilization = seconds(rapid.Int32Range(0, 40).Draw(t, "flag"))
		if rapid.Bool().Draw(t, "behavior") {
			choice := rapid.SampledFrom([]autoscalingv2.ScalingPolicySelect{"Max", "Min"}).Draw(t, "choice")
			window := seconds(rapid.Int32Range(0, 40).Draw(t, "window"))
			r.behaving(choice,
				pods(upTo[int32](t, 1, math.MaxInt32, "pods"), 30*time.Second), percent(upTo[int32](t, 1, math.MaxInt32, "share"), time.Minute)).stabilizing(window)
		}
		for range 8 {
			clear(r.usage.Pods)
			before, direction := r.scale.Spec.Replicas, drawLoad(t, r)
			after := r.sync()
			moved := big.NewInt(int64(after)).Cmp(big.NewInt(int64(before)))
			moves[moved]++
			outOfBounds, againstMetric := after < least || after > most, moved != 0 && moved != direction
			if outOfBounds || againstMetric || r.reasons()[1] != "ValidMetricFound" {
				t.Fatalf("from %d to %d, with the metric at %d and the reasons %v", before, after, direction, r.reasons())
			}
		}
	})
	if moves[1] == 0 || moves[-1] == 0 {
		t.Errorf("moves by direction: %v", moves)
	}
}

func TestMoreLoadNeverAsksForFewerReplicas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		current, ready, missing := upTo[int32](t, 1, 1000, "replicas"), rapid.IntRange(1, 20).Draw(t, "ready"), rapid.IntRange(0, 5).Draw(t, "missing")
		target, low := upTo[int32](t, 1, math.MaxInt32, "percent"), upTo(t, 0, slim.MaxMilli, "low")
		high := upTo(t, low, slim.MaxMilli, "high")
		at := func(usage slim.Milli) int32 {
			return newRig(current, cpuAt(target)).addPods(ready, using(usage)).addPods(missing, noSample).sync()
		}
		if at(low) > at(high) {
			t.Fatalf("%d replicas at %d, and %d at %d", at(low), low, at(high), high)
		}
	})
}
