package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
)

// unfitNodes says why a DaemonSet fits no node. No pod is created then, so the scheduler has nothing to report.
func unfitNodes(w snapshot.Workload, set *appsv1.DaemonSet, shell words.Shell) findings {
	noNodeFits := func(message string, try ...words.Suggestion) findings {
		return found(Cause{Object: words.NameOf(set), Reason: "NoNodeFits", Message: message, rank: underlying}, try...)
	}
	switch {
	case !w.NodesListed && set.Status.DesiredNumberScheduled == 0 && !w.Unobserved:
		return noNodeFits("no node fits it, and the nodes may not be listed to tell why")
	case !w.NodesListed:
		return findings{}
	case len(w.Nodes) == 0:
		return noNodeFits("the cluster has no nodes")
	}
	rule, obstacles := placement.OfDaemon(w.PodSpec), map[string]int{}
	for _, node := range w.Nodes {
		obstacle := rule.Obstacle(node.Node)
		if obstacle == "" {
			return findings{}
		}
		obstacles[obstacle]++
	}
	var parts []string
	for _, obstacle := range slices.SortedFunc(maps.Keys(obstacles), func(a, b string) int { return cmp.Or(obstacles[b]-obstacles[a], cmp.Compare(a, b)) }) {
		parts = append(parts, fmt.Sprintf("%d for %s", obstacles[obstacle], obstacle))
	}
	return noNodeFits(fmt.Sprintf("0 of %s fit: %s", words.Counted(len(w.Nodes), "node"), strings.Join(parts, ", ")),
		shell.In("").Kubectl("see their labels and taints", "describe", "nodes"))
}

// cordonedFor returns the cordoned nodes that would otherwise fit an unschedulable pod. only is true if no other node does.
func cordonedFor(pod podstate.Pod, nodes []snapshot.Node) (cordoned []string, only bool) {
	if pod.Unschedulable == nil {
		return nil, false
	}
	rule, othersFit := placement.Of(pod.Unschedulable), false
	rule.Tolerations = append(slices.Clip(rule.Tolerations), corev1.Toleration{Key: corev1.TaintNodeUnschedulable, Operator: corev1.TolerationOpExists})
	for _, node := range nodes {
		switch {
		case rule.Fit(node.Node) != placement.Eligible:
		case node.Cordoned:
			cordoned = append(cordoned, node.Name)
		default:
			othersFit = true
		}
	}
	return cordoned, len(cordoned) > 0 && !othersFit
}

// cordons names the cordoned nodes that the first unschedulable pod may be waiting for, because its volume is there or the other nodes are full.
func cordons(pods []podstate.Pod, nodes []snapshot.Node, shell words.Shell) findings {
	at := slices.IndexFunc(pods, func(pod podstate.Pod) bool { return pod.Unschedulable != nil })
	if at < 0 {
		return findings{}
	}
	cordoned, only := cordonedFor(pods[at], nodes)
	if len(cordoned) == 0 {
		return findings{}
	}
	cause := Cause{Object: string(object.Node) + "/" + cordoned[0], Reason: "Cordoned", Message: "it might otherwise take pod " + pods[at].Name}
	if only {
		cause.Message, cause.rank = "pod "+pods[at].Name+" fits no node that is not cordoned", underlying
	}
	if others := len(cordoned) - 1; others > 0 {
		cause.Message += "; " + words.Counted(others, "other node") + " with a cordon would fit too"
	}
	return found(cause, shell.In("").Kubectl("once its maintenance is over", "uncordon", words.Quote(cordoned[0])))
}

// deadNodes names the unready nodes that have some of the pods. Such pods may look ready for a while yet, or terminate for ever.
func deadNodes(pods []podstate.Pod, standing workload.Health, shell words.Shell) (f findings) {
	cause := Cause{Reason: "NodeNotReady", rank: underlying, forces: workload.Degraded}
	if standing == workload.Healthy {
		// The workload has all the pods that it wants, and a pipeline that waits for its health must not wait for the node.
		cause.rank, cause.forces = aside, ""
	}
	names := map[string][]string{}
	for _, pod := range podstate.Matching(pods, func(pod podstate.Pod) bool { return pod.OnDeadNode }) {
		names[pod.Node] = append(names[pod.Node], pod.Name)
	}
	for i, node := range slices.Sorted(maps.Keys(names)) {
		cause.Object = string(object.Node) + "/" + node
		cause.Message = "it is not ready, and has " + words.Counted(len(names[node]), "pod") + " of this: " + strings.Join(names[node], ", ")
		f.causes = append(f.causes, cause)
		if i == 0 {
			f.try = append(f.try, shell.In("").Kubectl("see since when, and why", "describe", words.Quote("node/"+node)))
		}
	}
	return f
}
