package replicaset

import (
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// balanced picks n victims from ranked, each from the domain that has most pods left. worth orders pods by what
// counts for more than balance. A domain is the nodes with one value of a label, or those without the label.
func balanced(o observed, label string, ranked []*slim.Pod, n int, worth func(a, b *slim.Pod) int) (victims, kept []*slim.Pod) {
	domainOf := map[string]string{}
	for _, node := range o.nodes() {
		domainOf[node.Name] = node.Labels[label]
	}
	counted := o.relatedPods
	if len(counted) == 0 {
		counted = ranked
	}
	left := map[string]int{}
	for _, pod := range counted {
		if pod.Active() && pod.Bound {
			left[domainOf[pod.Node]]++
		}
	}
	kept = slices.Clone(ranked)
	for range n {
		chosen := 0
		for i := 1; i < len(kept) && worth(kept[0], kept[i]) == 0; i++ {
			if left[domainOf[kept[i].Node]] > left[domainOf[kept[chosen].Node]] {
				chosen = i
			}
		}
		victim := kept[chosen]
		if victim.Bound {
			left[domainOf[victim.Node]]--
		}
		victims, kept = append(victims, victim), slices.Delete(kept, chosen, chosen+1)
	}
	return victims, kept
}
