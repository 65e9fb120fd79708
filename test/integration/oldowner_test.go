package integration

import (
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestPodWithAnOldOwnerVersionWakesItsOwner(t *testing.T) {
	t.Parallel()
	for kind, apiVersion := range map[string]string{
		"ReplicaSet": "extensions/v1beta1", "DaemonSet": "extensions/v1beta1", "StatefulSet": "apps/v1beta2",
	} {
		t.Run(kind, func(t *testing.T) {
			s := harness.New(t)
			owner := onePodOwner(s, kind)
			s.Create(owner)
			old := s.AwaitReadyPods(1)[0]
			s.Edit(old, func() { old.OwnerReferences[0].APIVersion = apiVersion })
			s.Settle(owner)

			s.Delete(old)

			s.AwaitGone(old)
			s.AwaitReadyPods(1)
			harness.Equal(t, "pods created", len(s.History().Created), 2)
		})
	}
}
