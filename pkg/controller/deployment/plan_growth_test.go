package deployment

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestOldSetShrinksBeforeTheNewOneReportsOnlyIfThatHasOnlyGrown(t *testing.T) {
	// resized is v2, whose status still counts three available pods.
	resized := func(size int32, times int64) *slim.ReplicaSet {
		return rs(2, size, 3, stillHas(3), func(set *slim.ReplicaSet) { set.Generation += times })
	}
	withMinReady := resized(3, 0)
	withMinReady.Spec.MinReadySeconds = 30
	shrinks := []string{"v1 replicas=5 (Rollout)"}
	for name, c := range map[string]struct {
		// seen are the states of v2 in the passes before the last, in which it has grown to five in that many changes.
		seen    []*slim.ReplicaSet
		changes int64
		want    []string
	}{
		"grown once":                    {seen: []*slim.ReplicaSet{resized(3, 0)}, changes: 1, want: shrinks},
		"grown twice":                   {seen: []*slim.ReplicaSet{resized(3, 0), resized(4, 1)}, changes: 2, want: shrinks},
		"after a restart":               {changes: 1},
		"a change that was not seen":    {seen: []*slim.ReplicaSet{resized(3, 0)}, changes: 2},
		"emptied and refilled":          {seen: []*slim.ReplicaSet{resized(3, 0), resized(0, 1)}, changes: 2},
		"another minReadySeconds":       {seen: []*slim.ReplicaSet{withMinReady}, changes: 1},
		"still deleting when last seen": {seen: []*slim.ReplicaSet{resized(1, 0)}, changes: 1},
	} {
		t.Run(name, func(t *testing.T) {
			var remembered memory
			for _, set := range c.seen {
				o := seeing(web(10), rs(1, 8, 8), set)
				o.memory = remembered
				_, remembered = decide(o, pt.Now())
			}
			o := seeing(web(10), rs(1, 8, 8), resized(5, c.changes))
			o.memory = remembered
			if diff := cmp.Diff(c.want, shortWrites(planFor(o))); diff != "" {
				t.Error(diff)
			}
		})
	}
}
