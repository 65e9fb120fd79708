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
	// pods are those that the Job controls, and the orphans that its selector matches.
	pods        []*slim.Pod
	feedback    plan.Feedback
	memory      memory
	serverMinor int
}

// memory is what one pass leaves for the next. A restart loses it, so no count of pods depends on it.
type memory struct {
	streak streak
	// startTimeRefused is set if the server has refused a new startTime for the Job that is now being resumed.
	startTimeRefused bool
	// suspendedAt is the time of the last pass that found the Job suspended.
	suspendedAt time.Time
	forMetrics  metricFacts
}

// situation is all that follows from an observation, before any write is planned. Nothing changes it once assess has built it.
type situation struct {
	observed
	now      time.Time
	adoption rules.Adoption[*slim.Pod]
	tally    tally
	streak   streak
	timing   timing
	// outcome is how the Job ends, if decided is true. It may not be in the stored status yet.
	outcome outcome
	decided bool
}

func decide(o observed, now time.Time) (plan.Plan, memory) {
	var p plan.Plan
	if managedElsewhere(o.job.Spec.ManagedBy) || !knownCompletionMode(o.job) {
		explainLeftAlone(&p, o.job)
		return p, memory{forMetrics: metricFacts{firstPass: !o.feedback.Continued}}
	}
	if o.job.Spec.Scheduling != nil {
		p.Notice(plan.Warning("SchedulingIgnored", "spec.scheduling is not acted on: no Workload or PodGroup is made, and pods are scheduled one by one"))
	}
	s := assess(o, now)
	p.Add(s.adoption.Writes()...)
	planActivePods(&p, s)
	doneTracking := s.tally.finalizersToRemove()
	for _, pod := range doneTracking {
		p.Add(removeFinalizer(pod))
	}
	planStatus(&p, s)

	next := memory{
		streak: s.streak, startTimeRefused: startTimeRefused(o), suspendedAt: o.memory.suspendedAt,
		forMetrics: metricFactsOf(s, doneTracking),
	}
	if suspended(o.job) {
		next.suspendedAt = now
	}
	return p, next
}

func assess(o observed, now time.Time) situation {
	adoption := adoptPods(o)
	pods := tallyPods(o.job, adoption.Owned)
	idle := len(pods.active)+len(adoption.Adopt)+len(o.feedback.Reserved) == 0
	times := timingOf(o, idle, now)
	result, decided := outcomeOf(o.job, adoption.Owned, pods, times.deadline(o.job), now)
	if decided || deleting(o.job) {
		// No index will run again, so no failed pod has to be kept for its replacement's sake.
		pods.retries = nil
	}
	return situation{
		observed: o, now: now, adoption: adoption, tally: pods, timing: times, outcome: result, decided: decided,
		streak: o.memory.streak.after(o.job, adoption.Owned, now),
	}
}

// planActivePods creates and deletes pods, as the Job's stage of life demands.
func planActivePods(p *plan.Plan, s situation) {
	_, outcomeStored := storedOutcome(s.job)
	switch {
	case deleting(s.job):
		// The garbage collector deletes or orphans the pods, as the user's delete asked.
	case len(s.adoption.Adopt) > 0:
		// We know how many pods the Job has only once the adoptions have succeeded or failed.
	case outcomeStored:
		stopActivePods(p, s.tally.active, s.outcome)
	case s.decided:
		// The pods that prove the outcome must stay as they are until it is stored.
	default:
		scale(p, s)
		p.Wake(s.timing.deadline(s.job))
	}
}

// explainLeftAlone tells the user why we do not run a Job.
func explainLeftAlone(p *plan.Plan, job *batchv1.Job) {
	if managedElsewhere(job.Spec.ManagedBy) {
		p.Await(plan.Wait{What: "the controller " + *job.Spec.ManagedBy + ", which manages this Job"})
		return
	}
	mode := completionMode(job)
	p.Notice(plan.Warning("UnknownCompletionMode", "The Job is left alone, as its completion mode %q is unknown", mode).As(plan.Blocking))
	p.Await(plan.Wait{What: "a controller that knows the completion mode " + string(mode)})
}

// adoptPods adopts and releases pods by the shared rule. The tracking finalizer is added and removed
// in the same patch as the owner reference.
func adoptPods(o observed) rules.Adoption[*slim.Pod] {
	_, selective := o.selector.Requirements()
	adoption := rules.Adopt(o.job, o.pods, func(pod *slim.Pod) bool {
		// A Job that is being deleted releases no pod. Its relabelled pods count as its own, so that they lose their finalizers.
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

func removeFinalizer(pod *slim.Pod) plan.Write {
	return plan.PatchObject(pod, plan.Changes{RemoveFinalizers: []string{batchv1.JobTrackingFinalizer}})
}
