package rules

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// LeastUsefulFirst orders pods for deletion by how far they have come: unbound, pending, unknown, unready, ready.
func LeastUsefulFirst(a, b *slim.Pod) int {
	return cmp.Or(FalseFirst(a.Bound, b.Bound), cmp.Compare(phaseRank(a), phaseRank(b)), FalseFirst(a.Ready, b.Ready))
}

// MostRestartedFirst orders pods for deletion by the restarts of their containers, then of their sidecars.
func MostRestartedFirst(a, b *slim.Pod) int {
	return cmp.Or(cmp.Compare(b.Restarts, a.Restarts), cmp.Compare(b.SidecarRestarts, a.SidecarRestarts))
}

// FalseFirst orders false before true.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

func phaseRank(pod *slim.Pod) int {
	switch pod.Phase {
	case corev1.PodRunning:
		return 2
	case corev1.PodUnknown:
		return 1
	default:
		return 0
	}
}
