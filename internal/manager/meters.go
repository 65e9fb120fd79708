package manager

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// writeMeters count the writes of all controllers.
type writeMeters struct {
	writes, podDeletions *metrics.CounterVec
}

func newWriteMeters(register func(...metrics.Registerable)) *writeMeters {
	m := &writeMeters{
		writes: metrics.NewCounterVec(&metrics.CounterOpts{
			Subsystem: object.MetricsPrefix, Name: "writes_total",
			Help: "Writes other than events. The result is stored, outdated (the object had changed) or failed.",
		}, []string{"controller", "result"}),
		podDeletions: metrics.NewCounterVec(&metrics.CounterOpts{
			Subsystem: object.MetricsPrefix, Name: "pod_deletions_total", Help: "Pods that were deleted, by the reason that the log gives too.",
		}, []string{"controller", "reason"}),
	}
	register(m.writes, m.podDeletions)
	return m
}

func (m *writeMeters) count(controller string, write plan.Write, err error) {
	result := "failed"
	switch {
	case err == nil:
		result = "stored"
	case apierrors.IsConflict(err), apierrors.IsNotFound(err), apierrors.IsAlreadyExists(err):
		result = "outdated"
	}
	m.writes.WithLabelValues(controller, result).Inc()
	if err == nil && write.Verb == plan.Delete && write.Kind == object.Pod {
		m.countPodDeletion(controller, string(write.Reason.Code))
	}
}

func (m *writeMeters) countPodDeletion(controller, reason string) {
	m.podDeletions.WithLabelValues(controller, reason).Inc()
}
