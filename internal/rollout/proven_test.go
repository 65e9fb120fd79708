package rollout

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// readyBySkewedClock makes a pod turn ready on a node whose clock is so many seconds ahead.
func readyBySkewedClock(skew slim.Time) podChange {
	return func(pod *slim.Pod, now slim.Time) { ready(pod, now+skew) }
}

func TestWrongClocksNeitherHideNorInventAnOutage(t *testing.T) {
	for clocks, skew := range map[string]slim.Time{"fast": 600, "slow": -600} {
		skewed := readyBySkewedClock(skew)
		// Each story begins in a hold, with one pod of the base on the right time and another on the wrong one.
		for name, tell := range map[string]func(s *story, right, wrong []*slim.Pod){
			"all pods restart unseen": func(s *story, right, wrong []*slim.Pod) {
				s.withNewManager().change(right, ready).change(wrong, skewed).canary(restarts, ready).wants("Held: 1 beside v1")
			},
			"they do so after the wrong one was removed": func(s *story, right, _ []*slim.Pod) {
				s.has("v1", 1).later(minute).withNewManager().change(right, ready).canary(restarts, ready).wants("Held: 1 beside v1")
			},
			"they do so after only the wrong one was ready": func(s *story, right, wrong []*slim.Pod) {
				s.change(right, unready).later(minute).withNewManager()
				s.change(right, ready).change(wrong, skewed).canary(restarts, ready).wants("Held: 1 beside v1")
			},
			"the canary crashes while the right one flaps": func(s *story, right, _ []*slim.Pod) {
				s.canary(unready).settle().change(right, unready).later(minute).change(right, ready).canary(restarts).wants("Aborted: back to v1")
			},
			"the canary crashes while the wrong one flaps": func(s *story, _, wrong []*slim.Pod) {
				s.withNewManager().change(wrong, skewed).canary(restarts, ready).wants("Aborted: back to v1")
			},
		} {
			t.Run(clocks+"/"+name, func(t *testing.T) {
				s := newInstall(t, "1:manual").aborting().updated(1).updated(2, skewed)
				s.Wanted = 2
				s.settle().apply("v2").held().later(minute)
				pods := s.revision("v1").pods
				tell(s, pods[:1], pods[1:])
			})
		}
	}
}

func TestAnOutageThatLeavesNoOldPod(t *testing.T) {
	const held, one = "Held: 1 beside v1", "1:manual"
	stories{
		"excuses a crash, if they were evicted": {one, func(s *story) {
			s.aborting().held().later(minute).withNewManager().base(evictedByKubelet).canary(restarts, ready).wants(held)
		}},
		"or are gone": {one, func(s *story) {
			s.aborting().held().later(minute).withNewManager().has("v1", 0).canary(restarts, ready).wants(held)
		}},
		"but excuses no later one": {one, func(s *story) {
			s.aborting().held().base(evictedByKubelet).later(minute).withNewManager().canary(restarts, ready).wants("Aborted: back to v1")
		}},
		"and it is none if the rollout took them": {"all:manual", func(s *story) {
			s.aborting().settle().updated(9).has("v1", 1).later(minute)
			s.withNewManager().has("v1", 0).updated(10).canary(restarts, ready).wants("Aborted: back to v1")
		}},
	}.run(t)
}

func TestAFastClockHidesNoOutageOfAnotherNode(t *testing.T) {
	s := newStory(t, "2:manual").aborting()
	s.nodeChanges["v2-0"] = slim.TimeOf(s.now) + 600
	s.settle().updated(2).later(minute).wants("Held: 2 beside v1")
	s.withNewManager().nodeUp("v2-1").change(s.current().pods[1:], restarts, ready).wants("Held: 2 beside v1")
}

func TestSeenTimesHaveEveryTimeInFewSpans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		anyTimes := rapid.SliceOf(rapid.Map(rapid.Int64Range(1, 1000), func(t int64) slim.Time { return slim.Time(t) }))
		times := anyTimes.Draw(t, "times")
		seen := seenTimes(nil).updated(anyTimes.Draw(t, "earlier")).updated(times)
		if len(seen) > mostSpans || slices.ContainsFunc(times, func(t slim.Time) bool { return !seen.has(t) }) {
			t.Fatalf("%v does not hold %v", seen, times)
		}
		const farAhead, between = 9000, 5000
		if seen = seen.updated(append(times, farAhead)); seen.has(between) {
			t.Fatalf("%v closes the widest gap", seen)
		}
	})
}
