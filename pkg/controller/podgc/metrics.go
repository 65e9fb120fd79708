package podgc

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// meters are stock's metrics.
type meters struct {
	attempts, failures *metrics.CounterVec
	// reasons has stock's label for each of our reasons.
	reasons map[plan.ReasonCode]string
}

func newMeters(env reconcile.Env) meters {
	counter := func(name, help string) *metrics.CounterVec {
		return metrics.NewCounterVec(&metrics.CounterOpts{Subsystem: "pod_gc_collector", Name: name, Help: help}, []string{"namespace", "reason"})
	}
	m := meters{
		attempts: counter("force_delete_pods_total", "Attempts to force delete a pod."),
		failures: counter("force_delete_pod_errors_total", "Attempts to force delete a pod that failed."),
		reasons: map[plan.ReasonCode]string{
			rules.Terminated: "terminated", rules.OutOfService: "out-of-service", rules.Orphaned: "orphaned", rules.Unscheduled: "unscheduled",
		},
	}
	env.Register(m.attempts, m.failures)
	return m
}

// countAttempts counts the patch and the delete of a pod as one attempt.
func (m meters) countAttempts(pod *slim.Pod, _ memory, report reconcile.Report) {
	for _, result := range report.Results {
		cacheWasBehind := apierrors.IsNotFound(result.Err) || apierrors.IsConflict(result.Err)
		deleteFollows := result.Write.Verb == plan.Patch && result.Err == nil && !pod.OnlyFinalizersLeft()
		if cacheWasBehind || deleteFollows {
			continue
		}
		reason := m.reasons[result.Write.Reason.Code]
		m.attempts.WithLabelValues(pod.Namespace, reason).Inc()
		if result.Err != nil {
			m.failures.WithLabelValues(pod.Namespace, reason).Inc()
		}
	}
}
