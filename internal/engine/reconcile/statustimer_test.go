package reconcile

import (
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestStatusDelay(t *testing.T) {
	const ms = time.Millisecond
	type pass struct {
		at           time.Duration
		urgency      plan.Urgency
		busy         bool
		lastPassTook time.Duration
	}
	for name, c := range map[string]struct {
		passes []pass
		due    time.Duration
	}{
		"routine":                           {[]pass{{}}, 800 * ms},
		"routine, however often it changes": {[]pass{{}, {at: 500 * ms, busy: true}, {at: 700 * ms}}, 800 * ms},
		"routine after a long pass":         {[]pass{{lastPassTook: 300 * ms}}, 500 * ms},
		"awaited":                           {[]pass{{urgency: plan.Awaited}, {at: 50 * ms, urgency: plan.Awaited}}, 100 * ms},
		"awaited at the end of the window":  {[]pass{{}, {at: 750 * ms, urgency: plan.Awaited}}, 800 * ms},
		"urgent":                            {[]pass{{urgency: plan.Urgent}}, 0},
		"urgent beside other writes":        {[]pass{{urgency: plan.Urgent, busy: true}}, 100 * ms},
		"urgent once the others are done":   {[]pass{{urgency: plan.Urgent, busy: true}, {at: 10 * ms, urgency: plan.Urgent}}, 10 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			timer := statusTimer{window: defaultStatusWindow}
			var due time.Time
			for _, p := range c.passes {
				timer.lastPassTook = p.lastPassTook
				due = timer.schedule(plan.Plan{Status: &plan.Write{}, Urgency: p.urgency}, p.busy, plantest.Now().Add(p.at))
			}
			if got := due.Sub(plantest.Now()); got != c.due {
				t.Errorf("it is due after %s, want %s", got, c.due)
			}
		})
	}
}
