package replicaset

import (
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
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

// checkBalanceLabel warns whoever set the annotation. A Deployment's old ReplicaSets keep a copy that it may since have mended.
func checkBalanceLabel(p *plan.Plan, o observed, label string) {
	if label == "" || o.size() == 0 || o.labelUnused == nil || !o.labelUnused(label) {
		return
	}
	warning := optin.UnusedLabel(label)
	if owner := object.OwnerOf(o.set); owner.Is(object.Deployment) {
		warning.About, warning.AboutUID = plan.Ref{Kind: owner.Kind, Name: owner.Name}, owner.UID
	}
	p.Notice(warning)
}

func noneHas(nodes []*slim.Node, label string) bool {
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(node *slim.Node) bool {
		_, has := node.Labels[label]
		return has
	})
}
