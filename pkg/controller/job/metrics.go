package job

import (
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/component-base/metrics"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/job/internal/intervals"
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
	if managedElsewhere(job) {
		if remembered.remarks.firstPass {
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
			m.podsCreated.WithLabelValues(creationReason(job, remembered.remarks), status).Inc()
		case write.Verb == plan.Delete:
			action = "pods_deleted"
		case sent.Err != nil:
		case write.Verb == plan.UpdateStatus:
			m.countProgress(job, &write.Body.(*batchv1.Job).Status)
		case remembered.remarks.handled[write.Name] != "":
			m.failuresHandled.WithLabelValues(string(remembered.remarks.handled[write.Name])).Inc()
		}
	}
	labels := []string{string(completionMode(job)), result, action}
	m.syncs.WithLabelValues(labels...).Inc()
	m.syncDuration.WithLabelValues(labels...).Observe(report.Ended.Sub(report.Began).Seconds())
}

func creationReason(job *batchv1.Job, remarks remarks) string {
	switch {
	case !remarks.replacing:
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
			failed := added(ptr.Deref(previous.FailedIndexes, ""), ptr.Deref(next.FailedIndexes, ""))
			m.indexesFinished.WithLabelValues(labelFailed, limit).Add(float64(failed))
		}
		// The counter of an elastic Job can fall.
		succeeded = added(previous.CompletedIndexes, next.CompletedIndexes)
		m.indexesFinished.WithLabelValues(labelSucceeded, limit).Add(float64(succeeded))
	}
	m.podsFinished.WithLabelValues(mode, labelSucceeded).Add(float64(succeeded))
	m.podsFinished.WithLabelValues(mode, labelFailed).Add(float64(next.Failed - previous.Failed))
	switch {
	case holds(next, batchv1.JobComplete):
		m.jobsFinished.WithLabelValues(mode, labelSucceeded, conditionOf(next, batchv1.JobComplete).Reason).Inc()
	case holds(next, batchv1.JobFailed):
		m.jobsFinished.WithLabelValues(mode, labelFailed, conditionOf(next, batchv1.JobFailed).Reason).Inc()
	}
}

func added(before, after string) int {
	return intervals.Parse(after).Minus(intervals.Parse(before)).Len()
}

// countFinalizer counts so that "add" less "delete" is the number of terminal pods that wait for us.
func (m *meters) countFinalizer(change informer.Change[*slim.Pod]) {
	waits := func(pod *slim.Pod) bool { return pod != nil && pod.Tracked && pod.Terminal() }
	switch before, after := waits(change.Old), waits(change.New); {
	case after && !before:
		m.finalizers.WithLabelValues("add").Inc()
	case before && !after:
		m.finalizers.WithLabelValues("delete").Inc()
	}
}
