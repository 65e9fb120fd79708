package object

import "testing"

func TestOwnerIs(t *testing.T) {
	for _, c := range []struct {
		apiVersion string
		kind       Kind
		want       bool
	}{
		{"apps/v1", ReplicaSet, true},
		{"apps/v1beta2", ReplicaSet, true},
		{"apps/v1beta1", StatefulSet, true},
		{"extensions/v1beta1", ReplicaSet, true},
		{"extensions/v1beta1", Deployment, true},
		{"extensions/v1beta1", DaemonSet, true},
		{"extensions/v1beta1", Job, true},
		{"batch/v1beta1", CronJob, true},
		{"batch/v2alpha1", CronJob, true},
		{"v1", ReplicationController, true},
		{"extensions/v1beta1", StatefulSet, false},
		{"apps.kruise.io/v1", StatefulSet, false},
		{"batch.volcano.sh/v1alpha1", Job, false},
		{"example.com/v1", ReplicationController, false},
		{"not/a/version", ReplicationController, false},
	} {
		if got := (Owner{APIVersion: c.apiVersion, Kind: c.kind}).Is(c.kind); got != c.want {
			t.Errorf("%s %s: got %t, want %t", c.apiVersion, c.kind, got, c.want)
		}
	}
	if (Owner{APIVersion: "apps/v1", Kind: DaemonSet}).Is(ReplicaSet) {
		t.Error("a DaemonSet passes for a ReplicaSet")
	}
}
