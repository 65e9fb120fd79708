package daemonset

import (
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision/revisiontest"
)

// newSet has the template v2, after v1. maxSurge and maxUnavailable are 0 unless an option sets them.
func newSet(options ...func(*appsv1.DaemonSet)) *appsv1.DaemonSet {
	set := &appsv1.DaemonSet{ObjectMeta: plantest.Meta("web"), Spec: appsv1.DaemonSetSpec{
		Selector: plantest.Selector(), Template: plantest.Template("v2"), MinReadySeconds: 10,
		UpdateStrategy: appsv1.DaemonSetUpdateStrategy{
			Type:          appsv1.RollingUpdateDaemonSetStrategyType,
			RollingUpdate: &appsv1.RollingUpdateDaemonSet{MaxSurge: new(intstr.FromInt32(0)), MaxUnavailable: new(intstr.FromInt32(0))},
		},
	}}
	set.Annotations = map[string]string{appsv1.DeprecatedTemplateGeneration: "2"}
	return plantest.With(set, options...)
}

func maxSurge(value string) func(*appsv1.DaemonSet) {
	return func(set *appsv1.DaemonSet) { set.Spec.UpdateStrategy.RollingUpdate.MaxSurge = new(intstr.Parse(value)) }
}

func maxUnavailable(value string) func(*appsv1.DaemonSet) {
	return func(set *appsv1.DaemonSet) {
		set.Spec.UpdateStrategy.RollingUpdate.MaxUnavailable = new(intstr.Parse(value))
	}
}

func deleting(set *appsv1.DaemonSet) { set.DeletionTimestamp = new(plantest.Ago(0)) }

func onDelete(set *appsv1.DaemonSet) {
	set.Spec.UpdateStrategy = appsv1.DaemonSetUpdateStrategy{Type: appsv1.OnDeleteDaemonSetStrategyType}
}

// observe builds nodes n0, n1 and so on, each from words. "NoSchedule" and "NoExecute" taint the node, and "gone"
// removes it. Any other word is a pod, oldest first: its revision, then traits after commas. The pods of n0 are n0a, n0b and so on.
func observe(set *appsv1.DaemonSet, nodes ...string) observed {
	selector := rules.OrNothing(metav1.LabelSelectorAsSelector(set.Spec.Selector))
	o := observed{set: set, selector: selector, revisions: revisiontest.Observed(revisiontest.Of(set, "v1", 1), revisiontest.Of(set, "v2", 2))}
	for i, words := range nodes {
		node, letter := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("n", i)}}, 'a'
		for word := range strings.FieldsSeq(words) {
			if strings.HasPrefix(word, "No") {
				node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: "taint", Effect: corev1.TaintEffect(word)})
			} else if word != "gone" {
				o.pods = append(o.pods, newPod(set, node.Name, letter, word))
				letter++
			}
		}
		if !strings.Contains(words, "gone") {
			o.nodes = append(o.nodes, slim.NewNode(node))
		}
	}
	return o
}

func newPod(set *appsv1.DaemonSet, node string, letter rune, word string) *slim.Pod {
	traits := map[string]plantest.PodOption{
		"unready": plantest.Unready, "warming": plantest.ReadyFor(time.Second), "deleting": plantest.Deleting,
		"failed": plantest.In(corev1.PodFailed), "succeeded": plantest.In(corev1.PodSucceeded),
		"generation2": plantest.Labelled(revision.TemplateGenerationLabel, "2"),
		"veteran":     plantest.RanBetween(time.Hour, 0),
		"skewed":      plantest.RanBetween(time.Hour, time.Hour), "rejected": plantest.RejectedAt(24 * time.Hour),
		"unbound":    func(pod *corev1.Pod) { pod.Spec.NodeName, pod.Spec.Affinity = "", pinned(nil, node) },
		"orphan":     func(pod *corev1.Pod) { pod.OwnerReferences = nil },
		"relabelled": plantest.Labelled("app", "other"),
	}
	parts := strings.Split(word, ",")
	options := []plantest.PodOption{
		plantest.On(node), plantest.Aged(time.Duration('z'-letter) * time.Minute), plantest.Labelled(appsv1.ControllerRevisionHashLabelKey, parts[0]),
	}
	for _, trait := range parts[1:] {
		options = append(options, traits[trait])
	}
	return plantest.Pod(set, node+string(letter), options...)
}

// brief writes a create as +node and a delete as -pod:reason.
func brief(p plan.Plan) string {
	lines := plantest.Writes(p)
	for i, write := range p.Writes {
		if write.Verb == plan.Delete {
			lines[i] += ":" + string(write.Reason.Code)
		}
	}
	return strings.NewReplacer("create Pod web-* for ", "+", "delete Pod ", "-").Replace(strings.Join(lines, " "))
}
