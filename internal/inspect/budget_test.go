package inspect_test

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// budgetOverSixReplicas has five pods, of which two are healthy. Its stored status still counts four as healthy.
func budgetOverSixReplicas(maxUnavailable int, options ...func(*policyv1.PodDisruptionBudget)) *cluster {
	budget := pt.With(&policyv1.PodDisruptionBudget{
		ObjectMeta: pt.Meta("web"),
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: pt.Selector(), MaxUnavailable: new(intstr.FromInt(maxUnavailable))},
		Status: policyv1.PodDisruptionBudgetStatus{
			ExpectedPods: 6, DesiredHealthy: 3, CurrentHealthy: 4, DisruptionsAllowed: 1, DisruptedPods: map[string]metav1.Time{"web-c": pt.Ago(time.Second)},
		},
	}, options...)
	set := &appsv1.ReplicaSet{ObjectMeta: pt.Meta("web"), Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(6))}}
	c := (&cluster{}).add(budget, set)
	for i, option := range []pt.PodOption{pt.On("n1"), pt.On("n1"), pt.On("n1"), pt.Deleting, pt.Unready} {
		pod := &corev1.Pod{ObjectMeta: pt.Meta("web-" + string(rune('a'+i))), Spec: corev1.PodSpec{NodeName: "n2"}, Status: corev1.PodStatus{Phase: corev1.PodRunning}}
		pod.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(set)}
		c.add(pt.With(pod, pt.ReadyFor(time.Hour), option))
	}
	return c
}

func TestExplainBudget(t *testing.T) {
	for name, c := range map[string]*cluster{
		"used-up":        budgetOverSixReplicas(3),
		"no-room":        budgetOverSixReplicas(0),
		"without-owners": budgetOverSixReplicas(3).forbid(object.ReplicaSet),
		"no-pods":        budgetOverSixReplicas(3, func(b *policyv1.PodDisruptionBudget) { b.Spec.Selector.MatchLabels["app"] = "wbe" }),
		"failing":        budgetOverSixReplicas(3, func(b *policyv1.PodDisruptionBudget) { b.Spec.MaxUnavailable = new(intstr.FromString("half")) }),
	} {
		t.Run(name, func(t *testing.T) {
			checkGolden(t, "budget-"+name+".txt", c.explain(t, queryFor(c.objects[0])).Text(pt.Now(), false))
		})
	}
}

func TestPlanCoversBudgetsAndGarbagePods(t *testing.T) {
	controllers, err := catalog.Select([]string{"disruption", "podgc"})
	if err != nil {
		t.Fatal(err)
	}
	c := budgetOverSixReplicas(3).add(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n1"}})
	changes, err := takeover(t.Context(), c, controllers, "", pt.Now())
	if err != nil {
		t.Fatal(err)
	}
	checkGolden(t, "budget-plan.txt", changes.Text(pt.Now(), false))
	if _, err := takeover(t.Context(), c.forbid(object.Node), controllers, "", pt.Now()); err == nil || !strings.Contains(err.Error(), "nodes") {
		t.Errorf("without the nodes: got %v", err)
	}
}
