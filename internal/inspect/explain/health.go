package explain

import (
	"cmp"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

func healthOf(f snapshot.Family, statusIsBehind bool, causes []Cause) workload.Health {
	forced := func(health workload.Health) bool {
		return slices.ContainsFunc(causes, func(cause Cause) bool { return cause.forces == health })
	}
	standing := duringRollout(standingOf(f), progress.In(f.Plan))
	switch {
	case f.Unobserved:
		// The status describes an earlier spec, whose failure the new spec may fix.
		standing = workload.Progressing
	case standing == workload.Failed, forced(workload.Failed):
		return workload.Failed
	case forced(workload.Degraded):
		return workload.Degraded
	case standing == workload.Healthy && f.Kind != object.CronJob && !hasRankUpTo(causes, underlying):
		if !statusIsBehind || f.Finished {
			return workload.Healthy
		}
		standing = workload.Progressing
	}
	if hasRankUpTo(causes, unexplained) {
		return workload.Degraded
	}
	return standing
}

// standingOf goes by the stored status alone. A CronJob is as good as its last run.
func standingOf(f snapshot.Family) workload.Health {
	run, _ := lastFinishedRun(f)
	return cmp.Or(f.Standing, run.Standing, workload.Healthy)
}

// duringRollout corrects a standing by the rollout's report, which may be nil. The counts in a status show no hold, block or failure.
func duringRollout(standing workload.Health, r *progress.Report) workload.Health {
	if r == nil || !r.Notable() {
		return standing
	}
	// A rollout has no condition where the spec itself stops it, as at zero replicas or at a partition.
	restsBySpec := standing == workload.Healthy && r.Condition == ""
	switch {
	case r.Phase == progress.Failed, r.Phase == progress.Aborted:
		return workload.Failed
	case r.Phase == progress.Blocked && standing != workload.Failed:
		return workload.Degraded
	case restsBySpec:
		return standing
	case r.Phase == progress.Held && r.Until.IsZero():
		return workload.Held
	case standing == workload.Healthy:
		return workload.Progressing // At the step "all", the status looks like that of a rollout that is over.
	default:
		return standing
	}
}
