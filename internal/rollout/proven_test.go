package rollout

import (
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// ahead makes a pod turn ready by a clock that is ten minutes fast.
func ahead(pod *slim.Pod, now slim.Time) { ready(pod, now+600) }

func TestAFastClockHidesNoOutageOfTheBase(t *testing.T) {
	for name, tc := range map[string]struct{ fast, kept int }{
		"the pod on that node stays":      {fast: 1, kept: 10},
		"the pod on that node is removed": {fast: 1, kept: 9},
		"only pods on such nodes stay":    {fast: 10, kept: 9},
	} {
		t.Run(name, func(t *testing.T) {
			s := newInstall(t, "1:manual").aborting().updated(10-tc.fast).updated(10, ahead).settle().apply("v2").held()
			s.has("v1", tc.kept).settle().after(minute)
			s.withNewManager().base(restarts, ready).change(s.revision("v1").pods[10-tc.fast:], ahead)
			s.canary(restarts, ready).wants("Held: 1 beside v1")
		})
	}
}

func TestFastClocksHideNoCrash(t *testing.T) {
	s := newInstall(t, "1:manual").updated(10, ahead).settle().apply("v2").held()
	s.later(minute).withNewManager().canary(restarts, ready).wants("Failed: 1 beside v1")
}
