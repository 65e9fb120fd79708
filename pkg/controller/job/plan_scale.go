package job

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// scale brings the number of active pods to what a Job with no outcome yet should have.
func scale(p *plan.Plan, s situation) {
	if suspended(s.job) {
		p.Await(plan.Wait{What: "the Job to be resumed"})
	}
	size := wantedActive(s.job, s.tally)
	kept, victims := chooseVictims(s.job, s.tally, size)
	if len(kept) > 0 {
		p.Await(plan.Wait{What: "pods to finish", Pods: plan.FirstNames(kept)})
	}
	restoreFinalizers(p, kept)
	for _, v := range victims {
		p.Add(deleteUncounted(v.pod, v.reason))
	}
	if len(victims) == 0 {
		createPods(p, s, size-len(kept))
	}
}

// victim is an active pod that has to go, and why.
type victim struct {
	pod    *slim.Pod
	reason plan.Reason
}

func wantedActive(job *batchv1.Job, pods tally) int {
	switch {
	case suspended(job):
		return 0
	case job.Spec.Completions != nil:
		return min(parallelismOf(job), int(rules.Int32(int64(completionsOf(job))-pods.succeeded)))
	case pods.succeeded > 0:
		// A Job without completions is a work queue, and one success means that the queue is empty. No pod is added, and the
		// others are left to end by themselves.
		return len(pods.active)
	default:
		return parallelismOf(job)
	}
}

// chooseVictims keeps the most useful active pods: no more than size, and in an Indexed Job at most one for each
// undecided index. The others are the victims, the least useful first.
func chooseVictims(job *batchv1.Job, pods tally, size int) (kept []*slim.Pod, victims []victim) {
	taken := map[int]bool{}
	for _, pod := range slices.Backward(slices.SortedFunc(slices.Values(pods.active), deleteFirst)) {
		index, valid := indexOf(job, pod)
		var reason plan.Reason
		switch {
		case suspended(job):
			reason = plan.Reason{Code: rules.Suspended, Detail: "the Job is suspended"}
		case indexed(job) && !valid:
			reason = plan.Reason{Code: rules.ScaleDown, Detail: "its completion index is not one of the Job's"}
		case indexed(job) && pods.indexDecided(index):
			reason = plan.Reason{Code: rules.Finished, Detail: "its index has already completed or failed"}
		case indexed(job) && taken[index]:
			reason = plan.Reason{Code: rules.Duplicate, Detail: "another pod runs the same index"}
		case len(kept) == size:
			reason = plan.Reason{Code: rules.ScaleDown, Detail: "the Job needs fewer active pods, and this is among the least useful"}
		default:
			kept, taken[index] = append(kept, pod), true
			continue
		}
		victims = append(victims, victim{pod: pod, reason: reason})
	}
	slices.Reverse(victims)
	return kept, victims
}

// deleteFirst orders active pods so that those which the Job would miss least come first.
func deleteFirst(a, b *slim.Pod) int {
	// A pod with no finalizer was made a victim by an earlier pass. It stays one, even if it has become ready since.
	if order := cmp.Or(rules.FalseFirst(a.Tracked, b.Tracked), rules.LeastUsefulFirst(a, b)); order != 0 {
		return order
	}
	if a.Ready && a.ReadyChanged != b.ReadyChanged {
		return cmp.Compare(b.ReadyChanged, a.ReadyChanged)
	}
	return cmp.Or(rules.MostRestartedFirst(a, b), cmp.Compare(b.Created, a.Created), cmp.Compare(b.Name, a.Name))
}

// deleteUncounted returns the next step in deleting a pod without counting it as failed: first the finalizer goes, and in a later pass the pod.
func deleteUncounted(pod *slim.Pod, reason plan.Reason) plan.Write {
	if pod.Tracked {
		// The patch fails if the pod has finished since we saw it, so that its result is not lost.
		return removeFinalizer(pod).Unchanged()
	}
	return rules.DeletePod(pod).Because(reason.Code, reason.Detail)
}

// restoreFinalizers gives the finalizer back to kept pods that lack it. Admission removed it, or deleteUncounted did while the pod was a victim.
func restoreFinalizers(p *plan.Plan, kept []*slim.Pod) {
	for _, pod := range kept {
		if !pod.Tracked {
			// A patch that lands late must not give the finalizer back to a pod that has been counted since.
			patch := plan.PatchObject(pod, plan.Changes{AddFinalizers: []string{batchv1.JobTrackingFinalizer}}).Unchanged().Expecting(stillTracked)
			patch.UndoesAlteration = true
			p.Add(patch)
		}
	}
}

// stopActivePods deletes the active pods of a Job whose outcome is stored. If the Job has failed they keep their
// finalizers, and so count as failed. If it has succeeded they do not count at all.
func stopActivePods(p *plan.Plan, active []*slim.Pod, result outcome) {
	for _, pod := range active {
		if result.success {
			p.Add(deleteUncounted(pod, plan.Reason{Code: rules.Finished, Detail: "the Job has succeeded"}))
		} else {
			p.Add(rules.DeletePod(pod).Because(rules.Finished, "the Job has failed"))
		}
	}
}
