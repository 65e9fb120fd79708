package replicaset

import (
	"cmp"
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
	// A domain's pods go in ranked order, so the number that it has left at each pod's turn is known beforehand.
	leftAtTurn := map[*slim.Pod]int{}
	for _, pod := range ranked {
		leftAtTurn[pod] = left[domainOf[pod.Node]]
		if pod.Bound {
			left[domainOf[pod.Node]]--
		}
	}
	inTurn := slices.SortedStableFunc(slices.Values(ranked), func(a, b *slim.Pod) int {
		return cmp.Or(worth(a, b), cmp.Compare(leftAtTurn[b], leftAtTurn[a]))
	})
	return inTurn[:n], inTurn[n:]
}

// checkBalanceLabel warns the Deployment, or else the set, if no node has the label. Empty sets are skipped, as their annotation may be outdated.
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

func noNodeHas(nodes []*slim.Node, label string) bool {
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(node *slim.Node) bool {
		_, has := node.Labels[label]
		return has
	})
}
