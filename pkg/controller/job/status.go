package job

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// maxListed bounds the uncounted lists, and with them the size of a Job.
const maxListed = 500

// draft is a Job's next status. It follows from what was observed, and never from the writes beside it.
type draft struct {
	batchv1.JobStatus
	job    *batchv1.Job
	now    metav1.Time
	events []plan.Event
	urgent bool
}

func newDraft(job *batchv1.Job, now time.Time) *draft {
	return &draft{JobStatus: *job.Status.DeepCopy(), job: job, now: metav1.NewTime(now.Truncate(time.Second))}
}

// count takes in the pods. visible has orphans too: a listed pod that lost its owner may be adopted again.
func (d *draft) count(pods tally, visible []*slim.Pod) {
	var ready int32
	for _, pod := range pods.active {
		if pod.Ready {
			ready++
		}
	}
	d.Active, d.Ready, d.Terminating = rules.Int32(len(pods.active)), &ready, new(rules.Int32(len(pods.terminating)))
	// A queueing system gives a suspended Job's place away once it has no active pod.
	d.urgent = d.urgent || suspended(d.job) && d.Active == 0 && d.job.Status.Active > 0

	d.countFreed(visible)
	d.list(pods)
	if indexed(d.job) {
		d.countIndexes(pods)
	}
}

// countFreed moves the listed pods that have lost their finalizer, or are gone, to the counters.
func (d *draft) countFreed(visible []*slim.Pod) {
	tracked := sets.New[types.UID]()
	for _, pod := range visible {
		if pod.Tracked {
			tracked.Insert(pod.UID)
		}
	}
	move := func(listed []types.UID, counter *int32) (left []types.UID) {
		for _, uid := range listed {
			if tracked.Has(uid) {
				left = append(left, uid)
			}
		}
		*counter = rules.Int32(int64(*counter) + int64(len(listed)-len(left)))
		return left
	}
	stored := ptr.Deref(d.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	d.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{
		Succeeded: move(stored.Succeeded, &d.Succeeded), Failed: move(stored.Failed, &d.Failed),
	}
}

// list enters newly finished pods into the uncounted lists.
func (d *draft) list(pods tally) {
	lists := d.UncountedTerminatedPods
	full := func() bool { return len(lists.Succeeded)+len(lists.Failed) >= maxListed }
	for _, failed := range pods.failures {
		if !failed.ignored() && !pods.awaitsRetry(failed) && !full() {
			// A deleted pod's verdict is final only once it is stored: it may yet exit with 0.
			lists.Failed, d.urgent = append(lists.Failed, failed.pod.UID), true
		}
	}
	for _, pod := range pods.successes {
		if !full() {
			lists.Succeeded = append(lists.Succeeded, pod.UID)
		}
	}
	d.urgent = d.urgent || full()
}

func (d *draft) countIndexes(pods tally) {
	d.CompletedIndexes, d.Succeeded = pods.completedIndexes.String(), rules.Int32(pods.succeeded)
	if completions(d.job) != parallelism(d.job) {
		// The server lets the count fall only in a Job that looks elastic.
		d.Succeeded = max(d.Succeeded, d.job.Status.Succeeded)
	}
	if limitedPerIndex(d.job) {
		d.FailedIndexes = new(pods.failedIndexes.String())
	}
}

// conclude records the outcome, and finishes the Job if its pods are drained.
func (d *draft) conclude(result outcome, drained bool) {
	d.urgent = true
	interim, final := result.stages()
	d.setCondition(interim, corev1.ConditionTrue, result.reason, result.message)
	if lists := d.UncountedTerminatedPods; !drained || len(lists.Succeeded)+len(lists.Failed) > 0 {
		return
	}
	d.setCondition(final, corev1.ConditionTrue, result.reason, result.message)
	if d.StartTime == nil {
		// A suspended Job can finish without having started, which not every server allows.
		d.StartTime = &d.now
	}
	if !result.success {
		d.events = append(d.events, plan.Warning(result.reason, "%s", result.message))
		return
	}
	d.CompletionTime = &d.now
	if d.now.Before(d.StartTime) {
		// Another manager, with another clock, may have started it.
		d.CompletionTime = d.StartTime
	}
	if d.job.Spec.Completions != nil && int(d.Succeeded) > completions(d.job) {
		d.events = append(d.events, plan.Warning("TooManySucceededPods", "%d pods succeeded, and only %d had to", d.Succeeded, completions(d.job)))
	}
	d.events = append(d.events, plan.Normal("Completed", "Job completed"))
}

// setCondition leaves a condition alone that has that status already.
func (d *draft) setCondition(kind batchv1.JobConditionType, status corev1.ConditionStatus, reason, message string) {
	condition := batchv1.JobCondition{
		Type: kind, Status: status, Reason: reason, Message: message, LastProbeTime: d.now, LastTransitionTime: d.now,
	}
	switch at := conditionIndex(&d.JobStatus, kind); {
	case at < 0:
		d.Conditions = append(d.Conditions, condition)
	case d.Conditions[at].Status != status:
		d.Conditions[at] = condition
	}
}

// report plans the write, if the draft differs from what is stored.
func (d *draft) report(p *plan.Plan) {
	stored := d.job.Status
	if rules.SameIfKept(stored.Terminating, d.Terminating) {
		stored.Terminating = d.Terminating
	}
	if equality.Semantic.DeepEqual(stored, d.JobStatus) {
		return
	}
	updated := *d.job
	updated.Status = d.JobStatus
	urgent := d.urgent || len(d.events) > 0 || deleting(d.job) || !stored.StartTime.Equal(d.StartTime)
	p.SetStatus(&updated, urgent, d.events...)
}
