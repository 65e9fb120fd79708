package slim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/podwire"
)

// PodDisruption is the record of a pod that has the condition DisruptionTarget.
type PodDisruption struct {
	Identity
	Generation int64
	// Targeted is true while the condition is True. Since is its last transition.
	Targeted bool
	Since    Time
	// ByKubelet is true if the pod's own kubelet set it.
	ByKubelet bool
	// Active is true of a pod that is neither terminal nor being deleted.
	Active bool
}

// DisruptionSelection is what a PodDisruption is made from.
func DisruptionSelection() podwire.Selection {
	return podwire.Selection{Name: "PodDisruption", Fields: func() podwire.Fields {
		return podwire.Fields{3: { // status
			1: nil,                              // phase
			2: {1: nil, 2: nil, 4: nil, 5: nil}, // conditions: type, status, lastTransitionTime, reason
		}}
	}}
}

// DisruptionOf returns the record of a pod, or nil if it lacks the condition.
func DisruptionOf(pod object.API) *PodDisruption {
	return podwire.Read(pod, DisruptionSelection(), newPodDisruption)
}

func newPodDisruption(pod *corev1.Pod) *PodDisruption {
	at := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.DisruptionTarget })
	if at < 0 {
		return nil
	}
	condition, phase := &pod.Status.Conditions[at], pod.Status.Phase
	return &PodDisruption{
		Identity: identityOf(pod), Generation: pod.Generation,
		Targeted: condition.Status == corev1.ConditionTrue, Since: TimeOf(condition.LastTransitionTime.Time),
		ByKubelet: condition.Reason == corev1.PodReasonTerminationByKubelet,
		Active:    pod.DeletionTimestamp == nil && phase != corev1.PodSucceeded && phase != corev1.PodFailed,
	}
}

// Kind implements object.Record.
func (*PodDisruption) Kind() object.Kind { return object.Pod }

// Meta implements object.Record. Nothing selects a pod by this record, so it has no labels.
func (*PodDisruption) Meta() object.Meta { return object.Meta{Labels: Labels{}} }

// Same reports whether the two states differ in their version only.
func (p *PodDisruption) Same(other *PodDisruption) bool {
	a, b := *p, *other
	a.Version, b.Version = "", ""
	return a == b
}
