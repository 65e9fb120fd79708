package apimodel

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// Terminal reports whether a pod has succeeded or failed.
func Terminal(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Ready reports whether a pod's Ready condition is True.
func Ready(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue })
}

// NodeOf returns the node that a pod is bound to, or that a DaemonSet has made it for, or "".
func NodeOf(pod *corev1.Pod) string {
	affinity := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return pod.Spec.NodeName
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		if len(term.MatchFields) > 0 {
			return term.MatchFields[0].Values[0]
		}
	}
	return ""
}

func patchStatus(status *corev1.PodStatus, patch *rules.PodStatus) {
	status.Phase, status.ObservedGeneration = cmp.Or(patch.Phase, status.Phase), cmp.Or(patch.ObservedGeneration, status.ObservedGeneration)
	for _, c := range patch.Conditions {
		status.Conditions = slices.DeleteFunc(status.Conditions, func(old corev1.PodCondition) bool { return old.Type == c.Type })
		status.Conditions = append(status.Conditions, corev1.PodCondition{
			Type: c.Type, Status: c.Status, Reason: ptr.Deref(c.Reason, ""), Message: ptr.Deref(c.Message, ""),
			LastTransitionTime: c.LastTransitionTime.Rfc3339Copy(), ObservedGeneration: c.ObservedGeneration,
		})
	}
}
