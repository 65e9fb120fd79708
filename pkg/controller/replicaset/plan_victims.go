package replicaset

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// victims returns the n active pods that will be missed least.
func victims(o observed, active []*slim.Pod, n int, balanceLabel string, now time.Time) []*slim.Pod {
	neighbours := map[string]int{}
	for _, pod := range o.family {
		if pod.Active() {
			neighbours[pod.Node]++
		}
	}
	minReady := o.set.Spec.MinReadySeconds
	worth := func(a, b *slim.Pod) int {
		return cmp.Or(
			rules.LeastUsefulFirst(a, b),
			// A Deployment that takes away unavailable replicas counts on those being the ones to go.
			rules.FalseFirst(a.Available(minReady, now), b.Available(minReady, now)),
			cmp.Compare(a.DeletionCost, b.DeletionCost),
		)
	}
	ranked := slices.Clone(active)
	slices.SortFunc(ranked, func(a, b *slim.Pod) int {
		return cmp.Or(
			worth(a, b),
			cmp.Compare(neighbours[b.Node], neighbours[a.Node]),
			briefestReadyFirst(a, b, now),
			rules.MostRestartedFirst(a, b),
			youngestFirst(a, b, a.Created, b.Created, now),
			cmp.Compare(a.UID, b.UID),
		)
	})
	if balanceLabel != "" {
		return balanced(o, balanceLabel, ranked, n, worth)
	}
	return ranked[:n]
}

func briefestReadyFirst(a, b *slim.Pod, now time.Time) int {
	if !a.Ready || !b.Ready {
		return 0
	}
	return youngestFirst(a, b, a.ReadyChanged, b.ReadyChanged, now)
}

// youngestFirst compares ages by their order of magnitude, and within one by UID, which is as good as chance.
// Always taking the very youngest would undo each scale-up exactly, and keep an old imbalance for ever.
func youngestFirst(a, b *slim.Pod, aSince, bSince slim.Time, now time.Time) int {
	if aSince == bSince {
		return 0
	}
	return cmp.Or(cmp.Compare(magnitude(aSince, now), magnitude(bSince, now)), cmp.Compare(a.UID, b.UID))
}

func magnitude(since slim.Time, now time.Time) int {
	if since == 0 {
		return -1
	}
	return bits.Len64(uint64(max(0, now.Sub(since.Time()))))
}
