package job

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// scale brings the number of active pods to what a Job with no outcome yet should have.
func scale(p *plan.Plan, o observed, pods tally, failures streak, now time.Time) {
	job, size := o.job, wanted(o.job, pods)
	if suspended(job) {
		p.Await(plan.Wait{What: "the Job to be resumed"})
	}
	kept, victims := choose(job, pods, size)
	if len(kept) > 0 {
		p.Await(plan.Wait{What: "pods to finish", Pods: plan.FirstNames(kept)})
	}
	retrack(p, kept)
	if len(victims) > 0 {
		dismiss(p, victims)
		return
	}
	room := size - len(kept)
	if room > 0 && replacementWaits(job) && len(pods.terminating) > 0 {
		p.Await(plan.Wait{What: "deleted pods to terminate before they are replaced", Pods: plan.FirstNames(pods.terminating)})
		room -= len(pods.terminating)
	}
	switch {
	case room <= 0:
	case !limitedPerIndex(job) && now.Before(failures.until()):
		p.Await(plan.Wait{What: "the back-off after failed pods", Pods: plan.FirstNames(failures.failed), Until: failures.until()})
	case indexed(job):
		startIndexes(p, o, pods, failures, room, now)
	default:
		p.Add(slices.Repeat([]plan.Write{createPod(o, newPod(job), "")}, min(room, plan.MaxWrites))...)
	}
}

func wanted(job *batchv1.Job, pods tally) int {
	switch {
	case suspended(job):
		return 0
	case job.Spec.Completions != nil:
		return min(parallelism(job), int(rules.Int32(int64(completions(job))-pods.succeeded)))
	case pods.succeeded > 0:
		// In a work queue, one success says that the queue is empty. The other pods end by themselves.
		return len(pods.active)
	default:
		return parallelism(job)
	}
}

// choose keeps the most useful active pods: no more than size, and one for each index that has yet to be decided.
func choose(job *batchv1.Job, pods tally, size int) (kept, victims []*slim.Pod) {
	taken := map[int]bool{}
	for _, pod := range slices.Backward(slices.SortedFunc(slices.Values(pods.active), leastMissedFirst)) {
		index, valid := indexOf(job, pod)
		if len(kept) == size || indexed(job) && (!valid || taken[index] || pods.indexDecided(index)) {
			victims = append(victims, pod)
			continue
		}
		kept, taken[index] = append(kept, pod), true
	}
	slices.Reverse(victims)
	return kept, victims
}

func leastMissedFirst(a, b *slim.Pod) int {
	// A pod with no finalizer was chosen by an earlier pass, and stays chosen whatever it has done since.
	if order := cmp.Or(rules.FalseFirst(a.Tracked, b.Tracked), rules.LeastUsefulFirst(a, b)); order != 0 {
		return order
	}
	if a.Ready && a.ReadyChanged != b.ReadyChanged {
		return cmp.Compare(b.ReadyChanged, a.ReadyChanged)
	}
	return cmp.Or(rules.MostRestartedFirst(a, b), cmp.Compare(b.Created, a.Created), cmp.Compare(b.Name, a.Name))
}

// dismiss removes pods without counting them as failures: first the finalizer, and in the next pass the pod.
func dismiss(p *plan.Plan, victims []*slim.Pod) {
	for _, pod := range victims[:min(len(victims), plan.MaxWrites)] {
		if pod.Tracked {
			// If the pod has just finished, its result must not be lost.
			p.Add(untrack(pod).Unchanged())
		} else {
			p.Add(rules.DeletePod(pod))
		}
	}
}

// retrack gives the finalizer back to pods that are wanted again halfway through their dismissal.
func retrack(p *plan.Plan, kept []*slim.Pod) {
	for _, pod := range kept {
		if !pod.Tracked && len(p.Writes) < plan.MaxWrites {
			// A patch that lands late must not give the finalizer back to a pod that has been counted since.
			p.Add(track(pod).Unchanged())
		}
	}
}

// stop removes the active pods of a Job whose outcome is stored. Those that a failure cuts short count as failed.
func stop(p *plan.Plan, pods tally, result outcome) {
	if result.success {
		dismiss(p, pods.active)
		return
	}
	for _, pod := range pods.active[:min(len(pods.active), plan.MaxWrites)] {
		p.Add(rules.DeletePod(pod))
	}
}
