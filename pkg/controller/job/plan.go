package job

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// observed is all that the planner knows.
type observed struct {
	job      *batchv1.Job
	selector labels.Selector
	// pods are the Job's, and the orphans that match.
	pods        []*slim.Pod
	feedback    plan.Feedback
	memory      memory
	serverMinor int
}

// memory is what one pass leaves for the next. No count depends on it.
type memory struct {
	streak streak
	// startTimeFixed is set while the server refuses a new startTime for the resuming Job.
	startTimeFixed bool
	// suspendedAt is the time of the last pass that found the Job suspended.
	suspendedAt time.Time
	remarks     remarks
}

// remarks tell the metrics what a plan's writes do not show.
type remarks struct {
	firstPass bool
	// replacing is true if new pods follow failed or terminating ones.
	replacing bool
	// handled has the action of the podFailurePolicy for each failed pod that loses its finalizer, by name.
	handled map[string]batchv1.PodFailurePolicyAction
}

func decide(o observed, now time.Time) (plan.Plan, memory) {
	var p plan.Plan
	job, next := o.job, memory{remarks: remarks{firstPass: !o.feedback.Continued}}
	if !oursToRun(&p, job) {
		return p, next
	}
	adoption := claim(o)
	p.Add(adoption.Writes()...)
	next.streak = o.memory.streak.after(job, adoption.Owned, now)
	next.startTimeFixed, next.suspendedAt = startTimeFixed(o), o.memory.suspendedAt
	if suspended(job) {
		next.suspendedAt = now
	}

	pods := takeTally(job, adoption.Owned)
	status := newDraft(job, now)
	idle := len(pods.active)+len(adoption.Adopt)+len(o.feedback.Reserved) == 0
	status.followSuspension(o.serverMinor, next, idle)
	result, decided := outcomeOf(job, adoption.Owned, pods, status.deadline(), now)
	if decided || deleting(job) {
		pods.retries = nil
	}

	switch _, stored := storedOutcome(job); {
	case deleting(job), len(adoption.Adopt) > 0:
	case stored:
		stop(&p, pods, result)
	case decided:
		// The pods that prove the outcome must stay as they are until it is stored.
	default:
		scale(&p, o, pods, next.streak, now)
		p.Wake(status.deadline())
	}
	next.remarks.handled = free(&p, job, pods)
	next.remarks.replacing = pods.failed > 0 || len(pods.terminating) > 0 && !replacementWaits(job)

	status.count(pods, o.pods)
	if decided {
		status.conclude(result, len(adoption.Adopt) == 0 && drained(&p, o, pods))
	}
	status.report(&p)
	return p, next
}

// oursToRun tells the user of whatever in the spec we do not act on.
func oursToRun(p *plan.Plan, job *batchv1.Job) bool {
	if managedElsewhere(job) {
		p.Await(plan.Wait{What: "the controller " + *job.Spec.ManagedBy + ", which manages this Job"})
		return false
	}
	if mode := completionMode(job); mode != batchv1.NonIndexedCompletion && mode != batchv1.IndexedCompletion {
		p.Notice(plan.Warning("UnknownCompletionMode", "The Job is left alone, as its completion mode %q is unknown", mode))
		p.Await(plan.Wait{What: "a controller that knows the completion mode " + string(mode)})
		return false
	}
	if job.Spec.Scheduling != nil {
		p.Notice(plan.Warning("SchedulingIgnored", "spec.scheduling is not acted on: no Workload or PodGroup is made, and pods are scheduled one by one"))
	}
	return true
}

// claim makes the finalizer come and go with the owner reference.
func claim(o observed) rules.Adoption[*slim.Pod] {
	_, selective := o.selector.Requirements()
	adoption := rules.Adopt(o.job, o.pods, func(pod *slim.Pod) bool {
		// A Job that is being deleted releases no pod, so it must free the relabelled ones too.
		return !selective || deleting(o.job) || o.selector.Matches(pod.Labels)
	})
	for i, adopt := range adoption.Adopt {
		adopt.Changes.AddFinalizers = []string{batchv1.JobTrackingFinalizer}
		// A patch that lands late must not give the finalizer back to a pod that has been counted since.
		adoption.Adopt[i] = adopt.Unchanged()
	}
	for _, release := range adoption.Release {
		release.Changes.RemoveFinalizers = []string{batchv1.JobTrackingFinalizer}
	}
	return adoption
}

// free removes the finalizers that have done their work.
func free(p *plan.Plan, job *batchv1.Job, pods tally) (handled map[string]batchv1.PodFailurePolicyAction) {
	done := pods.settled
	for _, failed := range pods.failures {
		if failed.ignored() && !pods.awaitsRetry(failed) {
			done = append(done, failed.pod)
		}
	}
	for _, pod := range done[:min(len(done), plan.MaxWrites)] {
		p.Add(untrack(pod))
		if !hasFailed(job, pod) {
			continue
		}
		if action := judge(job, pod).action; action != "" {
			if handled == nil {
				handled = map[string]batchv1.PodFailurePolicyAction{}
			}
			handled[pod.Name] = action
		}
	}
	return handled
}

// drained reports whether a Job with an outcome has nothing left to wait for.
func drained(p *plan.Plan, o observed, pods tally) bool {
	switch {
	case len(pods.active) > 0:
		p.Await(plan.Wait{What: "the remaining pods to be deleted", Pods: plan.FirstNames(pods.active)})
	case len(pods.terminating) > 0:
		p.Await(plan.Wait{What: "the remaining pods to terminate", Pods: plan.FirstNames(pods.terminating)})
	case len(pods.tracked) > 0:
		p.Await(plan.Wait{What: "finished pods to be counted", Pods: plan.FirstNames(pods.tracked)})
	case len(o.feedback.Reserved) > 0:
		p.Await(plan.Wait{What: "certainty about a pod whose creation the server did not answer"})
	default:
		return true
	}
	return false
}

func track(pod *slim.Pod) plan.Write {
	return plan.PatchObject(pod, plan.Changes{AddFinalizers: []string{batchv1.JobTrackingFinalizer}})
}

func untrack(pod *slim.Pod) plan.Write {
	return plan.PatchObject(pod, plan.Changes{RemoveFinalizers: []string{batchv1.JobTrackingFinalizer}})
}
