// Package placement says which nodes a pod may be on, by its node name, selector, affinity and tolerations.
package placement

import (
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// Fit says what a node may do with a pod.
type Fit int

const (
	// Unfit nodes lose their pods.
	Unfit Fit = iota
	// KeepOnly nodes keep the pod that they have, and get no other.
	KeepOnly
	// Eligible nodes may get a pod.
	Eligible
)

// Rule is the part of a pod's spec that picks nodes. It is not safe for concurrent use.
type Rule struct {
	Tolerations []corev1.Toleration

	nodeName string
	selector map[string]string
	affinity nodeaffinity.RequiredNodeAffinity
	// probe is reused for each node, because the affinity matcher takes a whole Node and we keep only records.
	probe corev1.Node
}

// OfDaemon returns the rule for a DaemonSet's pods, which tolerate more than their template says.
func OfDaemon(spec *corev1.PodSpec) *Rule {
	rule := Of(spec)
	rule.Tolerations = daemonTolerations(spec)
	return rule
}

// Of returns the rule in a pod's spec.
func Of(spec *corev1.PodSpec) *Rule {
	return &Rule{
		Tolerations: spec.Tolerations, nodeName: spec.NodeName, selector: spec.NodeSelector,
		affinity: nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity),
	}
}

// Fit says whether the node may get a pod, only keep one, or neither.
func (r *Rule) Fit(node *slim.Node) Fit {
	fit, _ := r.fitAndTaint(node)
	return fit
}

// Obstacle names what keeps a new pod off a node, or is "".
func (r *Rule) Obstacle(node *slim.Node) string {
	switch fit, taint := r.fitAndTaint(node); {
	case fit == Eligible:
		return ""
	case taint != nil:
		return "the untolerated taint " + taint.ToString()
	case r.namesAnother(node):
		return "the nodeName " + r.nodeName
	case !labels.SelectorFromSet(r.selector).Matches(labels.Set(node.Labels)):
		return "the nodeSelector " + labels.FormatLabels(r.selector)
	default:
		return "the required node affinity"
	}
}

func (r *Rule) namesAnother(node *slim.Node) bool { return r.nodeName != "" && r.nodeName != node.Name }

// fitAndTaint returns the node's Fit, and the taint that decides it, if one does.
func (r *Rule) fitAndTaint(node *slim.Node) (fit Fit, deciding *corev1.Taint) {
	r.probe.Name, r.probe.Labels = node.Name, node.Labels
	// A node selector term that cannot be parsed matches no node, as in the scheduler.
	if matches, _ := r.affinity.Match(&r.probe); !matches || r.namesAnother(node) {
		return Unfit, nil
	}
	// The server stores a Gt or Lt toleration only where its feature is on, so any that we see is to be applied.
	const comparisons = true
	fit = Eligible
	for i := range node.Taints {
		switch taint := &node.Taints[i]; {
		case corev1helpers.TolerationsTolerateTaint(logr.Discard(), r.Tolerations, taint, comparisons):
			// A tolerated taint changes nothing.
		case taint.Effect == corev1.TaintEffectNoExecute:
			return Unfit, taint
		case taint.Effect == corev1.TaintEffectNoSchedule && fit == Eligible:
			fit, deciding = KeepOnly, taint
		}
	}
	return fit, deciding
}
