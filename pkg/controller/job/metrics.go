package job

import (
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/component-base/metrics"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/intervals"
)

const (
	subsystem = "job_controller"

	labelSucceeded = "succeeded"
	labelFailed    = "failed"
)

// meters are the Job metrics, with stock's names and labels, so that dashboards keep working.
type meters struct {
	syncDuration                                       *metrics.HistogramVec
	syncs, jobsFinished, podsFinished, indexesFinished *metrics.CounterVec
	podsCreated, failuresHandled, finalizers, external *metrics.CounterVec
}

// metricFacts is what the metrics need to know of a pass, and cannot tell from its writes.
type metricFacts struct {
	firstPass bool
	// replacing is true if new pods take the place of failed or terminating ones.
	replacing bool
	// handled has the action of the podFailurePolicy for each failed pod that loses its finalizer, by name.
	handled map[string]batchv1.PodFailurePolicyAction
}

func metricFactsOf(s situation, losingFinalizer []*slim.Pod) metricFacts {
	facts := metricFacts{
		firstPass: !s.feedback.Continued,
		replacing: s.tally.failed > 0 || (len(s.tally.terminating) > 0 && !replacementWaits(s.job)),
	}
	for _, pod := range losingFinalizer {
		if !hasFailed(s.job, pod) {
			continue
		}
		if action := applyFailurePolicy(s.job, pod).action; action != "" {
			if facts.handled == nil {
				facts.handled = map[string]batchv1.PodFailurePolicyAction{}
			}
			facts.handled[pod.Name] = action
		}
	}
	return facts
}

func newMeters(env reconcile.Env) *meters {
	counter := func(stability metrics.StabilityLevel, name, help string, labels ...string) *metrics.CounterVec {
		vec := metrics.NewCounterVec(&metrics.CounterOpts{Subsystem: subsystem, Name: name, Help: help, StabilityLevel: stability}, labels)
		env.Register(vec)
		return vec
	}
	syncLabels := []string{"completion_mode", "result", "action"}
	m := &meters{
		syncDuration: metrics.NewHistogramVec(&metrics.HistogramOpts{
			Subsystem: subsystem, Name: "job_sync_duration_seconds", Help: "How long passes over Jobs took.",
			StabilityLevel: metrics.STABLE, Buckets: metrics.ExponentialBuckets(0.004, 2, 15),
		}, syncLabels),
		syncs:           counter(metrics.STABLE, "job_syncs_total", "Passes over Jobs.", syncLabels...),
		jobsFinished:    counter(metrics.STABLE, "jobs_finished_total", "Jobs that finished.", "completion_mode", "result", "reason"),
		podsFinished:    counter(metrics.STABLE, "job_pods_finished_total", "Pods that reached a Job's counters.", "completion_mode", "result"),
		indexesFinished: counter(metrics.ALPHA, "job_finished_indexes_total", "Indexes that were decided.", "status", "backoffLimit"),
		podsCreated:     counter(metrics.ALPHA, "job_pods_creation_total", "Attempts to create a Job's pod.", "reason", "status"),
		failuresHandled: counter(metrics.ALPHA, "pod_failures_handled_by_failure_policy_total", "Failed pods that matched a rule.", "action"),
		finalizers:      counter(metrics.ALPHA, "terminated_pods_tracking_finalizer_total", "Terminal pods seen with the finalizer, and then without.", "event"),
		external:        counter(metrics.ALPHA, "jobs_by_external_controller_total", "Jobs left to another controller.", "controller_name"),
	}
	env.Register(m.syncDuration)
	return m
}

func (m *meters) countPass(job *batchv1.Job, remembered memory, report reconcile.Report) {
	if managedElsewhere(job.Spec.ManagedBy) {
		if remembered.forMetrics.firstPass {
			m.external.WithLabelValues(*job.Spec.ManagedBy).Inc()
		}
		return
	}
	result, action := "success", "tracking"
	for _, sent := range report.Results {
		status := labelSucceeded
		if sent.Err != nil {
			result, status = "error", labelFailed
		}
		switch write := sent.Write; {
		case write.Verb == plan.Create:
			action = "pods_created"
			m.podsCreated.WithLabelValues(creationReason(job, remembered.forMetrics), status).Inc()
		case write.Verb == plan.Delete:
			action = "pods_deleted"
		case sent.Err != nil:
			// The remaining metrics count only what was stored.
		case write.Verb == plan.UpdateStatus:
			m.countProgress(job, &write.Body.(*batchv1.Job).Status)
		case remembered.forMetrics.handled[write.Name] != "":
			m.failuresHandled.WithLabelValues(string(remembered.forMetrics.handled[write.Name])).Inc()
		}
	}
	labels := []string{string(completionMode(job)), result, action}
	m.syncs.WithLabelValues(labels...).Inc()
	m.syncDuration.WithLabelValues(labels...).Observe(report.Ended.Sub(report.Began).Seconds())
}

func creationReason(job *batchv1.Job, facts metricFacts) string {
	switch {
	case !facts.replacing:
		return "new"
	case replacementWaits(job):
		return "recreate_failed"
	default:
		return "recreate_terminating_or_failed"
	}
}

// countProgress counts what a stored status adds to the Job's previous one.
func (m *meters) countProgress(job *batchv1.Job, next *batchv1.JobStatus) {
	previous, mode := &job.Status, string(completionMode(job))
	succeeded := int(next.Succeeded - previous.Succeeded)
	if indexed(job) {
		limit := "global"
		if limitedPerIndex(job) {
			limit = "perIndex"
			failed := countNewIndexes(ptr.Deref(previous.FailedIndexes, ""), ptr.Deref(next.FailedIndexes, ""))
			m.indexesFinished.WithLabelValues(labelFailed, limit).Add(float64(failed))
		}
		// status.succeeded falls when an elastic Job scales down, so the new indexes are counted instead.
		succeeded = countNewIndexes(previous.CompletedIndexes, next.CompletedIndexes)
		m.indexesFinished.WithLabelValues(labelSucceeded, limit).Add(float64(succeeded))
	}
	m.podsFinished.WithLabelValues(mode, labelSucceeded).Add(float64(succeeded))
	m.podsFinished.WithLabelValues(mode, labelFailed).Add(float64(next.Failed - previous.Failed))
	switch {
	case conditionTrue(next, batchv1.JobComplete):
		m.jobsFinished.WithLabelValues(mode, labelSucceeded, conditionOf(next, batchv1.JobComplete).Reason).Inc()
	case conditionTrue(next, batchv1.JobFailed):
		m.jobsFinished.WithLabelValues(mode, labelFailed, conditionOf(next, batchv1.JobFailed).Reason).Inc()
	}
}

func countNewIndexes(before, after string) int {
	return intervals.Parse(after).Minus(intervals.Parse(before)).Len()
}

// countFinalizer counts so that "add" minus "delete" is the number of terminal pods that still have the finalizer.
func (m *meters) countFinalizer(change informer.Change[*slim.Pod]) {
	waits := func(pod *slim.Pod) bool { return pod != nil && pod.Tracked && pod.Terminal() }
	switch before, after := waits(change.Old), waits(change.New); {
	case after && !before:
		m.finalizers.WithLabelValues("add").Inc()
	case before && !after:
		m.finalizers.WithLabelValues("delete").Inc()
	}
}
