package rules

import "github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"

// The reasons for which planners delete, resize or release something.
const (
	// ScaleDown: the owner wants fewer. ScaleUp: it wants more.
	ScaleDown plan.ReasonCode = "ScaleDown"
	ScaleUp   plan.ReasonCode = "ScaleUp"
	// Rollout: a newer template takes its place. Abort: an older one does, after a failure.
	Rollout plan.ReasonCode = "Rollout"
	Abort   plan.ReasonCode = "Abort"
	// StuckPod: an outdated pod will never become available, and blocks a rollout.
	StuckPod plan.ReasonCode = "StuckPod"
	// PodEnded: a pod that should keep running has succeeded or failed.
	PodEnded plan.ReasonCode = "PodEnded"
	// Duplicate: another pod has the same node or index.
	Duplicate plan.ReasonCode = "Duplicate"
	// NodeUnfit: the node is gone, or no longer fits the pod.
	NodeUnfit plan.ReasonCode = "NodeUnfit"
	// Suspended: the owner is suspended. Finished: its outcome, or that of the pod's index, is decided.
	Suspended plan.ReasonCode = "Suspended"
	Finished  plan.ReasonCode = "Finished"
	// Replaced: the next run of a CronJob takes its place.
	Replaced plan.ReasonCode = "Replaced"
	// HistoryLimit: the owner keeps no more old revisions or runs. Expired: its time to live has passed.
	HistoryLimit plan.ReasonCode = "HistoryLimit"
	Expired      plan.ReasonCode = "Expired"
	// Unused: no pod needs it any more.
	Unused plan.ReasonCode = "Unused"
	// Terminated: the cluster has too many terminal pods. Unscheduled: the pod is being deleted, and has no node to finish that.
	Terminated  plan.ReasonCode = "Terminated"
	Unscheduled plan.ReasonCode = "Unscheduled"
	// Orphaned: the pod's node no longer exists. OutOfService: the pod is being deleted, and its node is shut down.
	Orphaned     plan.ReasonCode = "Orphaned"
	OutOfService plan.ReasonCode = "OutOfService"
	// DrainSurge: it is a spare for a pod on a draining node. ClaimGrowth: claim-sizes asks for more.
	DrainSurge  plan.ReasonCode = "DrainSurge"
	ClaimGrowth plan.ReasonCode = "ClaimGrowth"
	// NotDisrupted: the disruption that a pod's condition announced has not come.
	NotDisrupted plan.ReasonCode = "NotDisrupted"
)
