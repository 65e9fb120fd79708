package explain

import (
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

func TestStepThatAwaitsItsCheckIsNoHold(t *testing.T) {
	for _, awaits := range []bool{false, true} {
		e := &Explanation{Health: workload.Held, Rollout: &preview.Rollout{Phase: progress.Held, AwaitsCheck: awaits}}
		if e.AtHold() == awaits {
			t.Errorf("awaiting its check: %t, at a hold: %t", awaits, e.AtHold())
		}
	}
}
