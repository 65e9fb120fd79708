package simulation

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
)

// No seed restores etcd under watches that stay open: the first write after that is made blind, and can break any rule.
// This test checks that the manager learns of the restore from the reply to that write.
func TestRestoreThatEndsNoWatch(t *testing.T) {
	for seed := range uint64(20) {
		w := newEmptyWorld(seed, true)
		w.calm = true
		set := newReplicaSet(named{w, "a", "app0"}).(replicaSet)
		change(w, set.get(), func(obj *appsv1.ReplicaSet) { obj.Spec.Replicas = new(int32(3)) })
		backup := w.server.Version
		w.manager = startManager(w)
		w.runToRest(everywhere)
		for range 20 {
			w.server.Remove(w.pods()[0], true)
			w.runToRest(everywhere)
		}
		w.server.Remove(w.pods()[0], true)
		w.manager.DeliverAll()

		w.server.Restore(backup)
		w.workloads = []workload{set}
		w.await(time.Minute, "three pods", func() bool { return len(w.pods()) == 3 })
		w.runToRest(everywhere)
		set.checkAtRest()
		if w.manager.stop(); w.broken != "" {
			t.Fatalf("%s\n\nSeed %d: %s", w.story(), seed, w.broken)
		}
	}
}
