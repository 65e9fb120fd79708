package rules_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestExpecting(t *testing.T) {
	sent := rules.NewPod(&appsv1.ReplicaSet{ObjectMeta: pt.Meta("web")}, new(pt.Template("v1")))
	sent.Name, sent.Spec.NodeName, sent.Finalizers = "web-0", "node", []string{batchv1.JobTrackingFinalizer}
	sent.Labels = rules.Merged(sent.Labels, map[string]string{"hash": "a", "generation": "1", "team": "a"})
	sent.Annotations = map[string]string{batchv1.JobCompletionIndexAnnotation: "0", batchv1.JobIndexFailureCountAnnotation: "1"}
	selector := rules.OrNothing(metav1.LabelSelectorAsSelector(pt.Selector()))
	write := plan.CreateObject(sent).Expecting(
		rules.Adoptable, rules.SelectedBy(selector), rules.SameLabelAmong("hash", "generation"), rules.SameNode, rules.SameIndex)

	for name, c := range map[string]struct {
		alter pt.PodOption
		want  string
	}{
		"a new label":             {pt.Labelled("mesh", "on"), ""},
		"a label of no account":   {pt.Labelled("team", "b"), ""},
		"a label with a stand-in": {pt.Labelled("hash", "b"), ""},
		"an old API version":      {func(p *corev1.Pod) { p.OwnerReferences[0].APIVersion = "apps/v1beta2" }, ""},
		"a selected label":        {pt.Labelled("app", "db"), "do not match the selector {app=web}"},
		"only selected labels":    {func(p *corev1.Pod) { p.Labels = pt.Selector().MatchLabels }, "Pod web-0 has lost the label hash=a"},
		"no owner":                {func(p *corev1.Pod) { p.OwnerReferences = nil }, ""},
		"another owner":           {func(p *corev1.Pod) { p.OwnerReferences[0].UID = "other" }, "owner reference to ReplicaSet web"},
		"another name":            {func(p *corev1.Pod) { p.Name = "other" }, "was to be named web-0"},
		"another node":            {pt.On("other"), "to node node"},
		"no index":                {func(p *corev1.Pod) { p.Annotations = nil }, "job-completion-index=0"},
		"another index":           {pt.Annotated(batchv1.JobCompletionIndexAnnotation, "1"), "job-completion-index=0"},
		"no failure count":        {pt.Annotated(batchv1.JobIndexFailureCountAnnotation, ""), "count the failures"},
		"no finalizer":            {func(p *corev1.Pod) { p.Finalizers = nil }, ""},
	} {
		stored := sent.DeepCopy()
		c.alter(stored)
		if err := write.Verify(stored); (err == nil) != (c.want == "") || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
