package informer_test

import (
	"fmt"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

func anySelector(t *rapid.T) *metav1.LabelSelector {
	keys, values := rapid.SampledFrom([]string{"app", "tier", "absent"}), rapid.SampledFrom([]string{"web", "db", "front", "back", ""})
	expression := rapid.Custom(func(t *rapid.T) metav1.LabelSelectorRequirement {
		e := metav1.LabelSelectorRequirement{Key: keys.Draw(t, "key"), Operator: rapid.SampledFrom([]metav1.LabelSelectorOperator{
			metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn, metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist,
		}).Draw(t, "operator")}
		if e.Operator == metav1.LabelSelectorOpIn || e.Operator == metav1.LabelSelectorOpNotIn {
			e.Values = rapid.SliceOfN(values, 1, 4).Draw(t, "values")
		}
		return e
	})
	selector := &metav1.LabelSelector{
		MatchLabels: rapid.MapOfN(keys, values, 0, 2).Draw(t, "labels"), MatchExpressions: rapid.SliceOfN(expression, 0, 3).Draw(t, "expressions"),
	}
	// Many keys are matched in another way than a few.
	for i := range rapid.SampledFrom([]int{0, 20}).Draw(t, "further keys") {
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: fmt.Sprint("k", i), Operator: metav1.LabelSelectorOpDoesNotExist})
	}
	return rapid.SampledFrom([]*metav1.LabelSelector{selector, {MatchExpressions: selector.MatchExpressions}, nil}).Draw(t, "selector")
}

func selectorOf(d *appsv1.Deployment) *metav1.LabelSelector { return d.Spec.Selector }

func expectSame[T object.Object](t *rapid.T, what string, got, all []T, wanted func(T) bool) {
	want := slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !wanted(item) })
	if !slices.EqualFunc(got, want, func(a, b T) bool { return object.KeyOf(a) == object.KeyOf(b) }) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestIndexesFindWhatAScanFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var caches informer.Caches
		pods, owners := caches.Pods(), informer.Whole[*appsv1.Deployment](&caches)
		byLabel, byNode, bySelector := informer.IndexByLabel(pods), informer.IndexByNode(pods), informer.IndexBySelector(owners, selectorOf)
		anyOwner := func(t *rapid.T) *appsv1.Deployment {
			return &appsv1.Deployment{ObjectMeta: anyPod(t).ObjectMeta, Spec: appsv1.DeploymentSpec{Selector: anySelector(t)}}
		}
		t.Repeat(map[string]func(*rapid.T){
			"put pod": func(t *rapid.T) {
				pod := anyPod(t)
				pod.Spec.NodeName = rapid.SampledFrom([]string{"", "n1", "n2"}).Draw(t, "node")
				pods.Put(pod)
			},
			"remove pod":   func(t *rapid.T) { pods.Remove(anyPod(t)) },
			"put owner":    func(t *rapid.T) { owners.Put(anyOwner(t)) },
			"remove owner": func(t *rapid.T) { owners.Remove(anyOwner(t)) },
			"": func(t *rapid.T) {
				expectSame(t, "by node", byNode.Lookup("n1"), pods.All(), func(pod *slim.Pod) bool { return pod.Node == "n1" })
				matches := func(owner *appsv1.Deployment, pod *slim.Pod) bool {
					selector, _ := metav1.LabelSelectorAsSelector(owner.Spec.Selector)
					return owner.Namespace == pod.Namespace && selector.Matches(pod.Labels)
				}
				for _, pod := range pods.All() {
					expectSame(t, "owners", bySelector.Selecting(pod), owners.All(), func(owner *appsv1.Deployment) bool { return matches(owner, pod) })
				}
				for _, owner := range owners.All() {
					selector, _ := bySelector.Of(owner)
					selected := byLabel.Select(caches.NewView(owner.Namespace), selector)
					expectSame(t, "pods", selected, pods.All(), func(pod *slim.Pod) bool { return matches(owner, pod) })
				}
			},
		})
	})
}

func TestFindingAPodsOwnersLooksAtFewAmongThousands(t *testing.T) {
	var caches informer.Caches
	deployments, looks := informer.Whole[*appsv1.Deployment](&caches), 0
	owners := informer.IndexBySelector(deployments, func(d *appsv1.Deployment) *metav1.LabelSelector {
		looks++
		return d.Spec.Selector
	})
	labelsOf := func(i int) labels.Set { return labels.Set{"tier": "web", "team": "a", "app": fmt.Sprint(i)} }
	for i := range 10000 {
		deployments.Put(&appsv1.Deployment{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%05d", i)}, Spec: appsv1.DeploymentSpec{Selector: metav1.SetAsLabelSelector(labelsOf(i))},
		})
	}
	looks = 0

	found := owners.Selecting(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: labelsOf(7000)}})

	if len(found) != 1 || found[0].Name != "07000" || looks > 5 {
		t.Errorf("found %d owners by looking at %d, want 1 by looking at a few", len(found), looks)
	}
}

func TestSelectorIsConvertedOnceForAllVersionsThatHaveIt(t *testing.T) {
	var caches informer.Caches
	deployments := informer.Whole[*appsv1.Deployment](&caches)
	owners := informer.IndexBySelector(deployments, selectorOf)
	notIn := func(values ...string) *appsv1.Deployment {
		return &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{
			MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "tier", Operator: metav1.LabelSelectorOpNotIn, Values: values}},
		}}}
	}
	requirementOf := func(owner *appsv1.Deployment) *labels.Requirement {
		selector, _ := owners.Of(owner)
		requirements, _ := selector.Requirements()
		return &requirements[0]
	}
	deployments.Put(notIn("a"))
	first := requirementOf(notIn("a"))

	deployments.Put(notIn("a"))

	if requirementOf(notIn("a")) != first {
		t.Error("a new version had its selector converted again")
	}
	if got := requirementOf(notIn("b")).String(); got != "tier notin (b)" {
		t.Errorf("an owner that is ahead of the store has the selector %s", got)
	}
}
