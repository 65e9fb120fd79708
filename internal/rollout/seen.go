package rollout

import (
	"cmp"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// mostSpans bounds a seenTimes, however many pods there are.
const mostSpans = 8

// seenTimes holds times that nodes have reported. Their clocks differ, so a new time need not be later than the others,
// and is known only by not being among them. Where there are many, the nearest are merged, with all the times between them.
type seenTimes []span

// span is a first and a last time.
type span [2]slim.Time

// has is true of the zero time, which says that nothing was reported.
func (s seenTimes) has(t slim.Time) bool {
	return t == 0 || slices.ContainsFunc(s, func(within span) bool { return within[0] <= t && t <= within[1] })
}

// updated returns a seenTimes that has all the times, and is empty if there are none. Otherwise it is s if that will do, so that removing a pod costs no write.
func (s seenTimes) updated(times []slim.Time) seenTimes {
	if len(times) > 0 && len(s) <= mostSpans && !slices.ContainsFunc(times, func(t slim.Time) bool { return !s.has(t) }) {
		return s
	}
	times = slices.Compact(slices.Sorted(slices.Values(times)))
	// A gap is the index of the time before it. The widest ones part the spans.
	var gaps []int
	for i := range len(times) - 1 {
		gaps = append(gaps, i)
	}
	slices.SortStableFunc(gaps, func(a, b int) int { return cmp.Compare(times[b+1]-times[b], times[a+1]-times[a]) })
	gaps = gaps[:min(len(gaps), mostSpans-1)]
	var spans seenTimes
	for i, t := range times {
		if i == 0 || slices.Contains(gaps, i-1) {
			spans = append(spans, span{t, t})
		}
		spans[len(spans)-1][1] = t
	}
	return spans
}
