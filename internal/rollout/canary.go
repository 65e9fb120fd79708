package rollout

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// CanaryLabel is on the updated pods of a workload with label-canary, while its rollout is at a step. It goes on pods
// and never into a template, since a changed template is a new revision.
const CanaryLabel = object.AnnotationPrefix + "canary"

func isLabelled(pod Pod) bool { return pod.Labels.Get(CanaryLabel) == "true" }

// ownsCanaryLabel is false if the workload itself uses the label. To change it could then take a pod from its owner, which would make another.
func (m *machine) ownsCanaryLabel() bool {
	if template := m.Current.Template(); template != nil && labels.Set(template.Labels).Has(CanaryLabel) {
		return false
	}
	return m.Selector == nil || !slices.ContainsFunc(m.Selector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return e.Key == CanaryLabel })
}

// labelsCanary reports whether the updated pods should have the label now.
func (m *machine) labelsCanary(r record) bool {
	atAStep := (r.underWay() || r.Phase == failed) && r.Position.Steps != "" && !m.isPastSteps(r)
	return m.labelCanary && atAStep && m.ownsCanaryLabel()
}

// unlabelledCanary returns an available pod that has yet to get the label. No wait begins, and no step is passed, while there is one.
func (m *machine) unlabelledCanary(r record) (Pod, bool) {
	if !m.labelsCanary(r) {
		return Pod{}, false
	}
	return firstByName(m.Current.Pods, func(pod Pod) bool { return m.available(pod) && !isLabelled(pod) })
}

// canaryWrites gives the label to the updated pods if wanted is true, and takes it from all others.
func (m *machine) canaryWrites(wanted bool) (writes []plan.Write) {
	relabel := func(pods []Pod, wanted bool) {
		for _, pod := range pods {
			switch {
			case !pod.Active() || isLabelled(pod) == wanted || !m.ownsCanaryLabel():
			case wanted:
				writes = append(writes, plan.PatchObject(pod.Pod, plan.Changes{Labels: map[string]string{CanaryLabel: "true"}}))
			default:
				writes = append(writes, plan.PatchObject(pod.Pod, plan.Changes{RemoveLabels: []string{CanaryLabel}}))
			}
		}
	}
	relabel(m.Current.Pods, wanted)
	relabel(m.Current.Surplus, wanted)
	for _, old := range m.Old {
		relabel(old.Pods, false)
	}
	return writes
}
