package deployment

import (
	"fmt"
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestRollingToASplit(t *testing.T) {
	sized := sizedFor(stamp{desired: "8", max: "10"})
	for name, tc := range map[string]struct {
		observed observed
		updated  int64
		// want has the size of each set, in the order of observed.
		want string
	}{
		"no more than the step":               {observed: seeing(web(8), rs("v1", replicas(8)), rs("v2", replicas(0))), updated: 1, want: "[8 1]"},
		"no more than maxSurge":               {observed: seeing(web(8), rs("v1", replicas(8)), rs("v2", replicas(0))), updated: 4, want: "[8 2]"},
		"the two add up at a hold":            {observed: seeing(web(8), rs("v1", replicas(8)), rs("v2", replicas(1))), updated: 1, want: "[7 1]"},
		"maxUnavailable holds":                {observed: seeing(web(8), rs("v1", replicas(6)), rs("v2", replicas(4), available(0))), updated: 4, want: "[6 4]"},
		"an abandoned set goes first":         {observed: seeing(web(8), rs("v0", replicas(4)), rs("v1", replicas(5)), rs("v2", replicas(1), available(0))), updated: 1, want: "[1 5 1]"},
		"a scale-up adds old pods":            {observed: seeing(web(16), rs("v1", replicas(7), sized), rs("v2", replicas(1), sized)), updated: 1, want: "[15 1]"},
		"a scale-down keeps within maxSurge":  {observed: seeing(web(4), rs("v1", replicas(5), sized), rs("v2", replicas(3), available(0), sized)), updated: 3, want: "[3 2]"},
		"a Deployment of one keeps its pod":   {observed: seeing(web(1), rs("v1", replicas(1)), rs("v2", replicas(1))), updated: 1, want: "[1 1]"},
		"a paused one stays":                  {observed: seeing(web(8, paused), rs("v1", replicas(8), sized), rs("v2", replicas(1), sized)), updated: 1, want: "[8 1]"},
		"unless it is scaled, even from zero": {observed: seeing(web(8, paused), rs("v1", replicas(0)), rs("v2", replicas(0))), updated: 0, want: "[8 0]"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSnapshot(tc.observed, tc.observed.sets, pt.Now())
			target := rollout.Target{Course: rollout.Split, Base: "v1", Updated: tc.updated, Rest: max(r.replicas-tc.updated, 1)}
			s := r.planSets(rollout.Verdict{Target: target})
			var sizes []int64
			for _, set := range r.all {
				sizes = append(sizes, s.wanted(set))
			}
			if got := fmt.Sprint(sizes); got != tc.want {
				t.Errorf("the sizes are %s, want %s", got, tc.want)
			}
		})
	}
}

func TestScalingAPausedReturn(t *testing.T) {
	for name, tc := range map[string]struct {
		observed observed
		want     int64
	}{
		"the new replicas go to the revision that is returned to": {seeing(web(8, paused), rs("v1", replicas(4)), rs("v2", replicas(0))), 4},
		"as far as maxSurge allows":                               {seeing(web(8, paused), rs("v1", replicas(4), hasPods(8)), rs("v2", replicas(0))), 2},
		"and not before the other has reported":                   {seeing(web(8, paused), rs("v1", replicas(4), unreported), rs("v2", replicas(0))), 0},
	} {
		r := newSnapshot(tc.observed, tc.observed.sets, pt.Now())
		s := r.planSets(rollout.Verdict{Target: rollout.Target{Course: rollout.Return}})
		if undone, current := s.wanted(r.all[0]), s.wanted(r.current); undone != 4 || current != tc.want {
			t.Errorf("%s: the sizes are %d and %d, want 4 and %d", name, undone, current, tc.want)
		}
	}
}
