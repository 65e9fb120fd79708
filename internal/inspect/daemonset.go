package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// addUnfitNodes says why a DaemonSet wants no pod at all. The scheduler never sees one, so nothing else would.
func (e *explainer) addUnfitNodes(set *appsv1.DaemonSet) {
	if e.listed[object.Node] != nil {
		if set.Status.DesiredNumberScheduled == 0 && !unobserved(set) {
			e.addCause(Cause{Object: nameOf(set), Reason: "NoNodeFits", Message: "no node fits it, and the nodes may not be listed to tell why", rank: underlying})
		}
		return
	}
	nodes, obstacles := e.caches.Nodes().All(), map[string]int{}
	for _, node := range nodes {
		obstacle := obstacleOn(node, &set.Spec.Template.Spec)
		if obstacle == "" {
			return
		}
		obstacles[obstacle]++
	}
	var parts []string
	for _, obstacle := range slices.SortedFunc(maps.Keys(obstacles), func(a, b string) int { return cmp.Or(obstacles[b]-obstacles[a], cmp.Compare(a, b)) }) {
		parts = append(parts, fmt.Sprintf("%d for %s", obstacles[obstacle], obstacle))
	}
	message := "the cluster has no nodes"
	if len(nodes) > 0 {
		message = fmt.Sprintf("0 of %s fit: %s", counted(len(nodes), "node"), strings.Join(parts, ", "))
		e.result.Try = append(e.result.Try, Query{KubectlFlags: e.query.KubectlFlags}.suggestion("see their labels and taints", "describe", "nodes"))
	}
	e.addCause(Cause{Object: nameOf(set), Reason: "NoNodeFits", Message: message, rank: underlying})
}

// obstacleOn returns the first thing that keeps a daemon's pod off a node, or "".
func obstacleOn(node *slim.Node, spec *corev1.PodSpec) string {
	whole := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}}
	hasAffinity, _ := nodeaffinity.NewRequiredNodeAffinity(nil, spec.Affinity).Match(whole)
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	const comparisons = true
	taint, tainted := corev1helpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Taints, rules.DaemonTolerations(spec), repels, comparisons)
	switch {
	case spec.NodeName != "" && spec.NodeName != node.Name:
		return "the nodeName " + spec.NodeName
	case !labels.SelectorFromSet(spec.NodeSelector).Matches(labels.Set(node.Labels)):
		return "the nodeSelector " + labels.FormatLabels(spec.NodeSelector)
	case !hasAffinity:
		return "the required node affinity"
	case tainted:
		return "the untolerated taint " + taint.ToString()
	default:
		return ""
	}
}
