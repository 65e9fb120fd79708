package inspect_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestAListIsAtAHoldWhenNothingInItMoves(t *testing.T) {
	manual := func() *cluster { return steppedDeployment("manual", map[string]string{optin.Steps: "1:manual"}) }
	timed := func() *cluster { return steppedDeployment("timed", map[string]string{optin.Steps: "1:10m"}) }
	for name, tc := range map[string]struct {
		*cluster
		want bool
	}{
		"a manual step":        {manual(), true},
		"a pause":              {pausedDeployment(), true},
		"a timed step":         {timed(), false},
		"no rollout":           {healthyDeployment("fine", 1), false},
		"beside a healthy one": {merged(manual(), healthyDeployment("fine", 1)), true},
		"beside a timed step":  {merged(manual(), timed()), false},
		"beside a Job at work": {merged(manual(), runningJob()), false},
	} {
		overview, err := unhealthy(t.Context(), tc.cluster, explain.Query{}, pt.Now())
		if err != nil {
			t.Fatal(err)
		}
		if overview.AtHold() != tc.want {
			t.Errorf("%s: want %t for\n%s", name, tc.want, overview.Text(pt.Now(), false))
		}
	}
}

func TestAPromotedStepIsNoHold(t *testing.T) {
	if e := (&explain.Explanation{Health: workload.Held, Rollout: &preview.Rollout{Pending: "promote"}}); e.AtHold() {
		t.Error("a watch would end at the step that was promoted")
	}
}

func TestAnOldPodThatKeepsRestartingHidesNoHold(t *testing.T) {
	for steps, want := range map[string]bool{"1:manual": true, "1:10m": false} {
		c := steppedDeployment("web", map[string]string{optin.Steps: steps})
		// The last object is the canary.
		c.objects[len(c.objects)-2].(*corev1.Pod).Status.ContainerStatuses = restartsEveryMinute().statuses()
		if e := c.explain(t, queryFor(c.objects[0])); e.Health != workload.Degraded || e.AtHold() != want {
			t.Errorf("%s: want %t for\n%s", steps, want, e.Text(pt.Now(), false))
		}
	}
}
