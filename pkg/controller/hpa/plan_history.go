package hpa

import (
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// longestPolicyPeriod is the most that the server accepts.
	longestPolicyPeriod = 30 * time.Minute
	// The metrics have an outage once this many syncs in a row have failed, or none has succeeded for half the scale-down window.
	outageSyncs = 5
)

// history is what earlier syncs have recommended and done. It is stored nowhere, so each start begins a new one.
type history struct {
	started         bool
	recommendations []recommendation
	// failures counts the syncs that have failed since the one at lastSuccess.
	failures    int
	lastSuccess time.Time
	rescales    []rescale
	// intended is a write that is not known to have been stored.
	intended *rescale
	// inherited is the time of the last rescale before this history began. The size of that rescale is unknown.
	inherited time.Time
}

type recommendation struct {
	at       time.Time
	replicas int32
	// assumed is true if the metrics had an outage, and replicas is what the target had then. Such an entry holds back only a scale-down.
	assumed bool
}

type rescale struct {
	at       time.Time
	from, to int32
}

// windows are how far back stabilization looks.
type windows struct {
	up, down time.Duration
}

// withStart begins a history with the present replicas, so that no single sample can move them before a window has passed.
func (h history) withStart(current int32, lastScaleTime *metav1.Time, now time.Time) history {
	if h.started {
		return h
	}
	h.started, h.recommendations = true, append(slices.Clip(h.recommendations), recommendation{at: now, replicas: current})
	if lastScaleTime != nil {
		// The stored time is cut to seconds, and comes from another machine's clock.
		h.inherited = slices.MinFunc([]time.Time{lastScaleTime.Add(time.Second), now}, time.Time.Compare)
	}
	return h
}

// withRecommendation adds a sync's recommendation. During an outage of the metrics a sync counts as recommending the present replicas,
// or the first low sample afterwards would scale down at once. A stray failure does not, or a flaky adapter would prevent every scale-down.
func (h history) withRecommendation(replicas *int32, current int32, kept windows, now time.Time) history {
	if !h.started {
		return h
	}
	added := recommendation{at: now, replicas: current, assumed: replicas == nil}
	if replicas != nil {
		added.replicas, h.failures, h.lastSuccess = *replicas, 0, now
	} else if h.failures++; h.failures < outageSyncs && now.Sub(h.lastSuccess) < kept.down/2 {
		return h
	}
	// Of equal entries only the latest matters, which keeps a steady autoscaler's history short.
	h.recommendations = append(slices.DeleteFunc(slices.Clone(h.recommendations), func(old recommendation) bool {
		return now.Sub(old.at) >= max(kept.up, kept.down) || (old.replicas == added.replicas && old.assumed == added.assumed)
	}), added)
	return h
}

// extremes returns the lowest recommendation within the scale-up window and the highest within the scale-down window.
func (h history) extremes(latest int32, within windows, now time.Time) (lowest, highest int32) {
	lowest, highest = latest, latest
	for _, old := range h.recommendations {
		if now.Sub(old.at) < within.up && !old.assumed {
			lowest = min(lowest, old.replicas)
		}
		if now.Sub(old.at) < within.down {
			highest = max(highest, old.replicas)
		}
	}
	return lowest, highest
}

// withIntent notes a write that is about to be sent. Scaling policies count only the writes made while the spec has a behavior.
func (h history) withIntent(spec *autoscalingv2.HorizontalPodAutoscalerSpec, out *outcome, now time.Time) history {
	if spec.Behavior != nil {
		h.intended = &rescale{at: now, from: out.current, to: out.desired}
	}
	return h
}

// withIntentSettled records the intended write as a rescale if the target has the intended replicas, and otherwise drops it as lost.
func (h history) withIntentSettled(replicas int32) history {
	if made := h.intended; made != nil && made.to == replicas {
		expired := func(old rescale) bool { return made.at.Sub(old.at) >= longestPolicyPeriod }
		h.rescales = append(slices.DeleteFunc(slices.Clone(h.rescales), expired), *made)
	}
	h.intended = nil
	return h
}

// replicasBefore returns the replicas that the target would have without our own rescales of the last period.
func (h history) replicasBefore(current int32, period time.Duration, now time.Time) int32 {
	replicas := int64(current)
	for _, made := range h.rescales {
		if now.Sub(made.at) < period {
			replicas -= int64(made.to) - int64(made.from)
		}
	}
	return saturated(replicas)
}
