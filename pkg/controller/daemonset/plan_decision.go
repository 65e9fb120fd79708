package daemonset

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

// decision is what a rule wants to be done. Rules return decisions and add up those of the rules that they call.
type decision struct {
	// createOn has the nodes that get a new pod.
	createOn  []*host
	deletions []deletion
	waits     []plan.Wait
}

type deletion struct {
	pod    *slim.Pod
	code   plan.ReasonCode
	detail string
}

func (d *decision) add(other decision) {
	d.createOn = append(d.createOn, other.createOn...)
	d.deletions = append(d.deletions, other.deletions...)
	d.waits = append(d.waits, other.waits...)
}

// remove deletes those of pods that are not being deleted already.
func remove(code plan.ReasonCode, detail string, pods ...*slim.Pod) (d decision) {
	for _, pod := range pods {
		if !pod.Deleting() {
			d.deletions = append(d.deletions, deletion{pod: pod, code: code, detail: detail})
		}
	}
	return d
}

// waitFor waits for hosts, if there are any, and names the first few and their pods.
func waitFor(what string, hosts []*host) decision {
	if len(hosts) == 0 {
		return decision{}
	}
	wait := plan.Wait{What: what}
	for _, h := range firstN(hosts, plan.MaxNames) {
		wait.Nodes = append(wait.Nodes, h.name)
		wait.Pods = append(wait.Pods, plan.FirstNames(h.pods)...)
	}
	return decision{waits: []plan.Wait{wait}}
}

// firstN returns at most n items, and none if n is negative.
func firstN[T any](items []T, n int) []T { return items[:max(0, min(len(items), n))] }

// writes returns the decision's deletes, and as many of its creates as one pass should make.
func (s *snapshot) writes(d decision) (writes []plan.Write) {
	for _, victim := range d.deletions {
		writes = append(writes, victim.write())
	}
	for _, h := range firstN(d.createOn, s.feedback.MaxCreates()) {
		writes = append(writes, s.createPod(h.name, h.source))
	}
	return writes
}

func (d deletion) write() plan.Write {
	write := rules.DeletePod(d.pod).Because(d.code, d.detail)
	if d.code == rules.PodEnded {
		return write.Announce(append([]plan.Event{foundEnded(d.pod)}, write.Success...)...)
	}
	return write
}

// foundEnded is stock's event for a pod that has failed or succeeded.
func foundEnded(pod *slim.Pod) plan.Event {
	if pod.Phase == corev1.PodSucceeded {
		return plan.Normal("SucceededDaemonPod", "Found succeeded daemon pod %s/%s on node %s, will try to delete it", pod.Namespace, pod.Name, pod.Node)
	}
	return plan.Warning("FailedDaemonPod", "Found failed daemon pod %s/%s on node %s, will try to kill it", pod.Namespace, pod.Name, pod.Node)
}

func (s *snapshot) createPod(node string, from *source) plan.Write {
	pod := rules.NewPod(s.set, from.template)
	pod.Labels[appsv1.ControllerRevisionHashLabelKey] = from.hash
	if from.generation != "" {
		pod.Labels[revision.TemplateGenerationLabel] = from.generation
	}
	pod.Spec.Tolerations = from.placement.Tolerations
	pod.Spec.Affinity = pinned(pod.Spec.Affinity, node)
	checks := []plan.Check{rules.Adoptable, rules.SelectedBy(s.selector), rules.SameNode}
	if s.set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		checks = append(checks, rules.SameLabelAmong(appsv1.ControllerRevisionHashLabelKey, revision.TemplateGenerationLabel))
	}
	return rules.CreatePod(pod, node).Expecting(checks...)
}

// pinned returns a copy of affinity that leaves the scheduler one node to choose from.
func pinned(affinity *corev1.Affinity, node string) *corev1.Affinity {
	result := ptr.Deref(affinity, corev1.Affinity{})
	nodeAffinity := ptr.Deref(result.NodeAffinity, corev1.NodeAffinity{})
	nodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchFields: []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}},
	}}}
	result.NodeAffinity = &nodeAffinity
	return &result
}
