package job

import (
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// orphaned reports whether nobody is left to count a pod. job is the one with its controller's name, or nil.
func orphaned(pod *slim.Pod, job *batchv1.Job) bool {
	switch owner := pod.Owner(); {
	case owner.UID == "":
		return true
	case !owner.Is(object.Job):
		return false
	case job == nil || job.UID != owner.UID:
		return true
	default:
		return finished(job) && !managedElsewhere(job)
	}
}

// sweep frees an orphaned pod of its finalizer, which would keep it, and its namespace, from ever being deleted.
// It remembers the Job that the server has confirmed to be gone, so that a failed patch waits out its back-off.
func sweep(pod *slim.Pod, job *batchv1.Job, feedback plan.Feedback, goneJob types.UID) (plan.Plan, types.UID) {
	var p plan.Plan
	if !orphaned(pod, job) {
		return p, goneJob
	}
	owner := pod.Owner()
	if missing := owner.UID != "" && (job == nil || job.UID != owner.UID); missing && goneJob != owner.UID {
		if !feedback.JustRead(object.Job, owner.Name) {
			// The pod watch may be ahead of the Job watch.
			p.Add(plan.ReadObject(object.Job, owner.Name))
			return p, goneJob
		}
		goneJob = owner.UID
	}
	// A Job may be adopting the pod at this moment.
	p.Add(untrack(pod).Unchanged())
	return p, goneJob
}
