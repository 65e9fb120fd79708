package reconcile

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

const ms = time.Millisecond

func batchOf(took ...time.Duration) (results []Result) {
	for _, d := range took {
		results = append(results, Result{took: d})
	}
	return results
}

// timerAfter has seen batches of one write each, which ended just now.
func timerAfter(took ...time.Duration) *statusTimer {
	timer := &statusTimer{window: time.Second}
	for _, d := range took {
		timer.noteBatch(batchOf(d), plantest.Now())
	}
	return timer
}

func TestStatusDelay(t *testing.T) {
	type delays struct{ routine, awaited, interim, awaitedInterim, urgent time.Duration }
	idle := delays{routine: time.Second, awaited: time.Second}
	large := timerAfter(5*ms, 5*ms)
	for range 2 {
		large.noteBatch(batchOf(300*ms, 300*ms, 300*ms, 300*ms, 300*ms, 300*ms, 300*ms, 300*ms, 300*ms), plantest.Now())
	}
	mixed := timerAfter(300 * ms)
	mixed.noteBatch(batchOf(300*ms, 5*ms), plantest.Now())
	for name, c := range map[string]struct {
		timer *statusTimer
		since time.Duration
		want  delays
	}{
		"no write yet":                      {timer: timerAfter(), want: idle},
		"quick writes":                      {timer: timerAfter(40*ms, 40*ms), want: idle},
		"one slow write":                    {timer: timerAfter(300 * ms), want: idle},
		"slow writes, and then quick ones":  {timer: timerAfter(300*ms, 300*ms, 5*ms, 5*ms), want: idle},
		"a quick write beside a slow one":   {timer: mixed, want: idle},
		"batches that slow themselves down": {timer: large, want: idle},
		"slow writes long ago":              {timer: timerAfter(300*ms, 300*ms), since: time.Minute, want: idle},
		"slow writes":                       {timer: timerAfter(60*ms, 70*ms, 5*ms), want: delays{routine: 5 * time.Second, awaited: 2 * time.Second, interim: 4 * time.Second, awaitedInterim: 2 * time.Second}},
		"very slow writes":                  {timer: timerAfter(time.Minute, time.Minute), want: delays{routine: 10 * time.Second, awaited: 2 * time.Second, interim: 10 * time.Second, awaitedInterim: 2 * time.Second}},
	} {
		t.Run(name, func(t *testing.T) {
			now := plantest.Now().Add(c.since)
			delay := func(urgency plan.Urgency) time.Duration {
				c.timer.reset()
				return c.timer.due(urgency, false, now).Sub(now)
			}
			if got := (delays{delay(plan.Routine), delay(plan.Awaited), delay(plan.Interim), delay(plan.AwaitedInterim), delay(plan.Urgent)}); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestUrgentStatusWaitsOnlyBrieflyForOtherWrites(t *testing.T) {
	now := plantest.Now()
	if got := timerAfter(5*ms).due(plan.Urgent, true, now).Sub(now); got != urgentWindow {
		t.Errorf("with quick writes it waits %s, want %s", got, urgentWindow)
	}
	slow, passes := timerAfter(300*ms), 0
	for ; now.Before(slow.due(plan.Urgent, true, now)); now = now.Add(300 * ms) {
		passes++
	}
	if passes != foldedPasses {
		t.Errorf("with slow writes it waits for %d passes, want %d", passes, foldedPasses)
	}
}

func TestNoStatusWaitsBeyondTheLongestWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		timer, now := timerAfter(), plantest.Now()
		latest := now.Add(longestWindow)
		for range rapid.IntRange(1, 20).Draw(t, "passes") {
			timer.noteBatch(batchOf(time.Duration(rapid.IntRange(0, 3000).Draw(t, "write ms"))*ms), now)
			urgency, busy := plan.Urgency(rapid.IntRange(0, int(plan.Urgent)).Draw(t, "urgency")), rapid.Bool().Draw(t, "busy")
			due := timer.due(urgency, busy, now)
			if due.After(latest) || urgency == plan.Urgent && !busy && due.After(now) {
				t.Fatalf("a status of urgency %d is due at %s; it is %s", urgency, due, now)
			}
			now = now.Add(time.Duration(rapid.IntRange(0, 3000).Draw(t, "pause ms")) * ms)
		}
	})
}
