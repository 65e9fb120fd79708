package daemonset

import (
	"cmp"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// host is a node and the set's pods on it.
type host struct {
	name string
	fit  fit
	// pods are ranked: bound before unbound, then oldest first.
	pods []*slim.Pod
}

// survey sorts pods to their nodes. It runs on every pod event, and so allocates nothing for a node with one pod.
func (d *planner) survey(pods []*slim.Pod) {
	d.placement = newPlacement(&d.set.Spec.Template.Spec)
	d.hosts = make([]host, len(d.nodes))
	byName := make(map[string]*host, len(d.nodes))
	for i, node := range d.nodes {
		d.hosts[i] = host{name: node.Name, fit: d.placement.fit(node)}
		byName[node.Name] = &d.hosts[i]
		if d.hosts[i].fit == eligible {
			d.desired++
		}
	}
	for i, pod := range pods {
		switch h := byName[pod.Node]; {
		case pod.Node == "", pod.Terminal() && pod.Deleting():
		case h == nil && pod.Bound:
			// The node is gone, and its pods are the pod garbage collector's.
		case h == nil:
			d.remove(pod)
		case h.pods == nil:
			h.pods = pods[i : i+1 : i+1]
		default:
			h.pods = append(h.pods, pod)
		}
	}
	for _, h := range d.hosts {
		if len(h.pods) > 1 {
			slices.SortFunc(h.pods, byRank)
		}
	}
}

func byRank(a, b *slim.Pod) int {
	return cmp.Or(rules.FalseFirst(b.Bound, a.Bound), cmp.Compare(a.Created, b.Created), cmp.Compare(a.Name, b.Name))
}

// where returns the host's pods that pass test. The result must not be changed.
func (h *host) where(test func(*slim.Pod) bool) []*slim.Pod {
	fails := func(pod *slim.Pod) bool { return !test(pod) }
	switch {
	case !slices.ContainsFunc(h.pods, fails):
		return h.pods
	case len(h.pods) == 1:
		return nil
	default:
		return slices.DeleteFunc(slices.Clone(h.pods), fails)
	}
}

// keepBest plans to delete all but one of pods, and returns that one or nil. Rank decides only
// between pods that serve equally well, so that removing a duplicate never takes a node's daemon down.
func (d *planner) keepBest(pods []*slim.Pod) *slim.Pod {
	if len(pods) == 0 {
		return nil
	}
	best := slices.MinFunc(pods, func(a, b *slim.Pod) int {
		return cmp.Or(rules.FalseFirst(d.available(b), d.available(a)), rules.FalseFirst(b.Ready, a.Ready))
	})
	for _, pod := range pods {
		if pod != best {
			d.remove(pod)
		}
	}
	return best
}

// await records a wait for hosts, if there are any, and names the first few and their pods.
func (d *planner) await(what string, hosts []*host) {
	if len(hosts) == 0 {
		return
	}
	wait := plan.Wait{What: what}
	for _, h := range hosts[:min(len(hosts), plan.MaxNames)] {
		wait.Nodes = append(wait.Nodes, h.name)
		wait.Pods = append(wait.Pods, plan.FirstNames(h.pods)...)
	}
	d.plan.Await(wait)
}
