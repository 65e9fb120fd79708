package job

import (
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// orphaned reports whether no Job will ever count a pod. job is the Job that the pod's controller reference names, or nil.
func orphaned(pod *slim.Pod, job *slim.Job) bool {
	switch owner := pod.Owner(); {
	case owner.UID == "":
		return true
	case !owner.Is(object.Job):
		return false
	case job == nil || job.UID != owner.UID:
		return true
	default:
		return finished(job) && !managedElsewhere(job.Spec.ManagedBy)
	}
}

// decideOrphan removes the finalizer from an orphaned pod, as it would keep the pod and its namespace from ever being deleted.
// knownGone says that the pod's Job is already known to be gone from the server, and gone that this is known after the pass.
func decideOrphan(pod *slim.Pod, job *slim.Job, feedback plan.Feedback, knownGone bool) (p plan.Plan, gone bool) {
	if !orphaned(pod, job) {
		return p, false
	}
	owner := pod.Owner()
	missing := owner.UID != "" && (job == nil || job.UID != owner.UID)
	if confirmed := knownGone || feedback.JustRead(object.Job, owner.Name); missing && !confirmed {
		// The Job may be so new that its watch has not shown it yet, so ask the server.
		p.Add(plan.ReadObject(object.Job, owner.Name))
		return p, false
	}
	// A Job may be adopting the pod at this moment, and then the patch must fail.
	p.Add(removeFinalizer(pod).Unchanged())
	return p, missing
}
