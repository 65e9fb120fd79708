package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// daemonTolerations returns a DaemonSet's own tolerations, and those that keep a daemon on a node in trouble.
func daemonTolerations(spec *corev1.PodSpec) []corev1.Toleration {
	all := slices.Clone(spec.Tolerations)
	tolerate := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			added := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
			present := false
			for i := range all {
				if added.MatchToleration(&all[i]) {
					all[i], present = added, true
				}
			}
			if !present {
				all = append(all, added)
			}
		}
	}
	tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate(corev1.TaintEffectNoSchedule,
		corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if spec.HostNetwork {
		tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return all
}
