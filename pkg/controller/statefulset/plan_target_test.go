package statefulset

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/steps"
)

func TestMovingTowardATarget(t *testing.T) {
	step := func(updated int64) steps.Target { return steps.Target{Old: "v1", Updated: updated} }
	abort := steps.Target{Old: "v1", Aborted: true}
	for name, tc := range map[string]struct {
		set        *appsv1.StatefulSet
		target     steps.Target
		pods, want string
	}{
		"the highest ordinals, and no more":         {newSet(4, maxUnavailable("3")), step(2), "v1 v1 v1 v1", "-3:Rollout -2:Rollout"},
		"a partition holds":                         {newSet(4, partition(3)), step(2), "v1 v1 v1 v2", ""},
		"an evicted pod comes back as it was":       {newSet(4, parallel), step(1), "v1 v1 _ _", "+2:v1 +3:v2"},
		"a scale-up leaves the updated pod":         {newSet(6, parallel), step(1), "v1 v1 v1 v2", "+4:v1 +5:v1"},
		"and fills a larger step from the top":      {newSet(6, parallel), step(2), "v1 v1 v1 v2", "+4:v1 +5:v2"},
		"an abandoned revision goes back":           {newSet(4), step(1), "v1 v1 v0 v2", "-2:Rollout"},
		"replace-stuck-pods does not exceed a step": {newSet(4, replacingStuckPods), step(1), "v1 v1,unready v1 v2", ""},
		"a retry takes the lowest back":             {newSet(4), step(1), "v1 v1 v2 v2", "-2:Rollout"},
		"an abort gets past OrderedReady":           {newSet(4), abort, "v1,unready v1 v2,unready v2", "-2:Abort"},
		"unavailable pods go first":                 {newSet(4, parallel), abort, "v1 v1 v2,unready v2", "-2:Abort"},
		"and the next waits for them":               {newSet(4, parallel), abort, "v1 v1 v1,unready v2", ""},
		"but not below the partition":               {newSet(4, partition(3)), abort, "v1 v1 v2,unready v1", ""},
		"Recreate goes back by its own rule":        {newSet(2, strategy(appsv1.RecreateStatefulSetStrategyType)), abort, "v2 v2", "-0:Abort -1:Abort"},
	} {
		t.Run(name, func(t *testing.T) {
			var p plan.Plan
			o := observe(tc.set, tc.pods)
			history := revision.Record(&p, revision.OfStatefulSet(tc.set), o.selector, o.revisions)
			d := newSnapshot(o, o.pods, &history, len(tc.set.Annotations) > 0, plantest.Now()).toward(tc.target).planPods(o.cooldown)
			if d.addTo(&p, tc.set, o.cooldown); brief(p) != tc.want {
				t.Errorf("got %q, want %q", brief(p), tc.want)
			}
		})
	}
}
