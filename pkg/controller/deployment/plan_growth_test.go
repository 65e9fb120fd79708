package deployment

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestUnreportedAvailabilityIsSpentOnlyIfTheSetHasOnlyGrown(t *testing.T) {
	// resized is v2, with a spec that is changesAhead generations ahead of a status that counts three available pods.
	resized := func(size func(*slim.ReplicaSet), changesAhead int64) *slim.ReplicaSet {
		return rs("v2", size, available(3), hasPods(3), func(set *slim.ReplicaSet) { set.Generation += changesAhead })
	}
	withMinReady := resized(replicas(3), 0)
	withMinReady.Spec.MinReadySeconds = 30
	shrinks := []string{"v1 replicas=5 (Rollout)"}
	for name, c := range map[string]struct {
		// seen is v2 as each earlier pass saw it. In the last pass it has five replicas, and its spec is changes generations ahead.
		seen    []*slim.ReplicaSet
		changes int64
		want    []string
	}{
		"grown once":                    {seen: []*slim.ReplicaSet{resized(replicas(3), 0)}, changes: 1, want: shrinks},
		"grown twice":                   {seen: []*slim.ReplicaSet{resized(replicas(3), 0), resized(replicas(4), 1)}, changes: 2, want: shrinks},
		"after a restart":               {changes: 1},
		"a change that was not seen":    {seen: []*slim.ReplicaSet{resized(replicas(3), 0)}, changes: 2},
		"emptied and refilled":          {seen: []*slim.ReplicaSet{resized(replicas(3), 0), resized(replicas(0), 1)}, changes: 2},
		"another minReadySeconds":       {seen: []*slim.ReplicaSet{withMinReady}, changes: 1},
		"still deleting when last seen": {seen: []*slim.ReplicaSet{resized(replicas(1), 0)}, changes: 1},
	} {
		t.Run(name, func(t *testing.T) {
			var remembered memory
			for _, set := range c.seen {
				o := seeing(web(10), rs("v1", replicas(8)), set)
				o.memory = remembered
				_, remembered = decide(o, pt.Now())
			}
			o := seeing(web(10), rs("v1", replicas(8)), resized(replicas(5), c.changes))
			o.memory = remembered
			if diff := cmp.Diff(c.want, shortWrites(planFor(o))); diff != "" {
				t.Error(diff)
			}
		})
	}
}
