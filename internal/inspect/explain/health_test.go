package explain

import (
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestHealthOfARolloutWhoseCountsLookWell(t *testing.T) {
	for name, tc := range map[string]struct {
		report progress.Report
		want   workload.Health
	}{
		"all:manual":       {progress.Report{Phase: progress.Held, Step: 1, Condition: "Reconciling"}, workload.Held},
		"all:30m":          {progress.Report{Phase: progress.Held, Step: 1, Condition: "Reconciling", Until: pt.Now()}, workload.Progressing},
		"blocked":          {progress.Report{Phase: progress.Blocked, Condition: "Reconciling"}, workload.Degraded},
		"at a partition":   {progress.Report{Phase: progress.Progressing, Step: 2, Wanted: 4}, workload.Healthy},
		"at zero replicas": {progress.Report{Phase: progress.Held, Step: 1}, workload.Healthy},
	} {
		if got := duringRollout(workload.Healthy, &tc.report); got != tc.want {
			t.Errorf("%s is %s, want %s", name, got, tc.want)
		}
	}
}
