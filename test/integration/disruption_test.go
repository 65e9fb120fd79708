package integration

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// budgetOf selects the pods of the workload of that name.
func budgetOf(app string) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Name: app},
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: harness.Template(app).Labels}},
	}
}

func minAvailable(app, value string) *policyv1.PodDisruptionBudget {
	budget := budgetOf(app)
	budget.Spec.MinAvailable = new(intstr.Parse(value))
	return budget
}

func maxUnavailable(app, value string) *policyv1.PodDisruptionBudget {
	budget := budgetOf(app)
	budget.Spec.MaxUnavailable = new(intstr.Parse(value))
	return budget
}

// budgetCounts reads "healthy/desired/expected allows n: reason".
func budgetCounts(budget *policyv1.PodDisruptionBudget) string {
	status, reason := budget.Status, "no condition"
	if condition := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition); condition != nil {
		reason = condition.Reason
	}
	return fmt.Sprintf("%d/%d/%d allows %d: %s", status.CurrentHealthy, status.DesiredHealthy, status.ExpectedPods, status.DisruptionsAllowed, reason)
}

func awaitBudget(s *harness.Scenario, budget *policyv1.PodDisruptionBudget, want string) {
	s.Await(budget, want, func() bool { return budgetCounts(budget) == want })
}

// evict returns the server's code. It does not wait out a refusal, as client-go would.
func evict(s *harness.Scenario, pod *corev1.Pod) (code int) {
	err := s.Client.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
		Body(&policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}}).MaxRetries(0).Do(s.Context()).StatusCode(&code).Error()
	if !apierrors.IsTooManyRequests(err) {
		s.Must(err)
	}
	return code
}

// createBarePods creates pods of the app "web" with no owner, and waits until they are ready.
func createBarePods(s *harness.Scenario, names ...string) harness.Pods {
	for _, name := range names {
		s.Create(harness.Pod(name, "web"))
	}
	return s.AwaitReadyPods(len(names))
}

// keepNewPodsUnready leaves the present pods as they are.
func keepNewPodsUnready(s *harness.Scenario) {
	s.SetPodFate(simnode.Ready(), s.Pods()...)
	s.SetFate(simnode.NeverReady())
}

func TestBudgetGrantsEachEvictionOnce(t *testing.T) {
	s := harness.New(t)
	web, budget := harness.Deployment("web", 5), maxUnavailable("web", "30%")
	s.Create(web, budget)
	pods := s.AwaitReadyPods(5)
	awaitBudget(s, budget, "5/3/5 allows 2: SufficientPods")
	keepNewPodsUnready(s)
	s.Always("at least 3 ready", func(pods harness.Pods) bool { return len(pods.Ready()) >= 3 })

	var codes []int
	for _, pod := range pods[:4] {
		codes = append(codes, evict(s, pod))
	}
	harness.Equal(t, "answers", codes, []int{http.StatusCreated, http.StatusCreated, http.StatusTooManyRequests, http.StatusTooManyRequests})
	awaitBudget(s, budget, "3/3/5 allows 0: InsufficientPods")
	s.Await(budget, "no entries", func() bool { return len(budget.Status.DisruptedPods) == 0 })

	s.SetFate(simnode.Ready())
	awaitBudget(s, budget, "5/3/5 allows 2: SufficientPods")
	s.Edit(budget, func() { budget.Spec = minAvailable("web", "70%").Spec })
	awaitBudget(s, budget, "5/4/5 allows 1: SufficientPods")
	harness.Equal(t, "observed generations", []int64{budget.Status.ObservedGeneration, budget.Status.Conditions[0].ObservedGeneration}, []int64{2, 2})
}

func TestBudgetNoticesARelabelledPod(t *testing.T) {
	s := harness.New(t)
	pods, budget := createBarePods(s, "a", "b", "c"), minAvailable("web", "2")
	s.Create(budget)
	awaitBudget(s, budget, "3/2/3 allows 1: SufficientPods")
	s.Edit(pods[0], func() { pods[0].Labels = nil })
	if harness.NotForStock(t, "stock wakes a budget only by a pod's new labels, and lets the stale allowance be spent") {
		return
	}
	awaitBudget(s, budget, "2/2/2 allows 0: InsufficientPods")
	harness.Equal(t, "answer", evict(s, pods[1]), http.StatusTooManyRequests)
}

func TestBudgetNoticesAScaledOwner(t *testing.T) {
	if harness.NotForStock(t, "stock wakes no budget when an owner is scaled") {
		return
	}
	s := harness.New(t)
	web, budget := harness.Deployment("web", 2), maxUnavailable("web", "1")
	s.Create(web, budget)
	awaitBudget(s, budget, "2/1/2 allows 1: SufficientPods")
	s.SetPodQuota(2) // No pod event will tell.
	s.Edit(web, func() { web.Spec.Replicas = new(int32(4)) })
	awaitBudget(s, budget, "2/3/4 allows 0: InsufficientPods")
}

func TestBudgetFailsSafeAndSaysWhy(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	budget := minAvailable("web", "1")
	s.Create(budget)
	harness.Equal(t, "source", s.AwaitEvent(budget, "NoPods", "").Source.Component, "controllermanager")
	s.Create(harness.Job("web", 2, 2))
	awaitBudget(s, budget, "2/1/2 allows 1: SufficientPods")

	s.Edit(budget, func() { budget.Spec = maxUnavailable("web", "1").Spec })
	awaitBudget(s, budget, "2/1/2 allows 0: SyncFailed")
	harness.Equal(t, "observed generation", budget.Status.ObservedGeneration, 1)
	s.AwaitEvent(budget, "CalculateExpectedPodCountFailed", "scale subresource")

	s.Edit(budget, func() { budget.Spec = minAvailable("web", "0").Spec })
	awaitBudget(s, budget, "2/0/2 allows 2: SufficientPods")
}

func TestBudgetWarnsOfBareAndSharedPods(t *testing.T) {
	s := harness.New(t)
	budget, everything := maxUnavailable("web", "1"), minAvailable("everything", "1")
	everything.Spec.Selector = &metav1.LabelSelector{}
	s.Create(budget, everything)
	awaitBudget(s, everything, "0/1/0 allows 0: InsufficientPods")
	pod := createBarePods(s, "a")[0]
	s.AwaitEvent(pod, "MultiplePodDisruptionBudgets", "")
	s.Delete(everything)
	s.Edit(budget, func() { budget.Spec.MaxUnavailable = new(intstr.FromInt(2)) })
	s.AwaitEvent(budget, "UnmanagedPods", "")
	awaitBudget(s, budget, "1/0/0 allows 0: InsufficientPods")
}

const herdDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: herds.budgets.example.com}
spec:
  group: budgets.example.com
  scope: Namespaced
  names: {kind: Herd, plural: herds}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    subresources: {scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}`

// createHerd creates a custom owner called web, with a scale of two and as many pods.
func createHerd(t *testing.T, s *harness.Scenario) {
	create := func(manifest string) (uid types.UID) {
		file := filepath.Join(t.TempDir(), "manifest.yaml")
		s.Must(os.WriteFile(file, []byte(manifest), 0o600))
		return types.UID(s.Kubectl("create", "--validate=false", "-f", file, "-o", "jsonpath={.metadata.uid}"))
	}
	create(herdDefinition)
	s.Eventually("the kind to be served", func() bool {
		_, err := s.TryKubectl("get", "herds.budgets.example.com")
		return err == nil
	})
	uid := create("apiVersion: budgets.example.com/v1\nkind: Herd\nmetadata: {name: web}\nspec: {replicas: 2}")
	for _, name := range []string{"a", "b"} {
		pod := harness.Pod(name, "web")
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "budgets.example.com/v1", Kind: "Herd", Name: "web", UID: uid, Controller: new(true)}}
		s.Create(pod)
	}
}

func TestBudgetReadsTheScaleOfACustomOwner(t *testing.T) {
	s := harness.New(t)
	createHerd(t, s)
	budget := maxUnavailable("web", "1")
	s.Create(budget)
	stock := harness.Differs(t, "stock neither retries a failed read of a scale nor polls it", false, true)
	await := func(want string) {
		s.Await(budget, want, func() bool {
			if stock {
				s.Edit(budget, func() { budget.Annotations = map[string]string{"nudge": budget.ResourceVersion} })
			}
			return budgetCounts(budget) == want
		})
	}
	await("2/1/2 allows 1: SufficientPods")
	s.Kubectl("scale", "herds.budgets.example.com/web", "--replicas=3")
	await("2/2/3 allows 0: InsufficientPods")
}

func TestBudgetGivesUpOnAnEvictionThatNoDeletionFollows(t *testing.T) {
	s := harness.New(t)
	pods, budget := createBarePods(s, "a", "b", "c"), minAvailable("web", "1")
	s.Create(budget)
	awaitBudget(s, budget, "3/1/3 allows 2: SufficientPods")
	s.EditStatus(budget, func() {
		budget.Status.DisruptionsAllowed = 0
		budget.Status.DisruptedPods = map[string]metav1.Time{"a": metav1.NewTime(time.Now().Add(-117 * time.Second)), "b": metav1.Now(), "gone": metav1.Now()}
	})
	s.AwaitEvent(pods[0], "NotDeleted", "")
	awaitBudget(s, budget, "2/1/3 allows 1: SufficientPods")
	_, kept := budget.Status.DisruptedPods["b"]
	harness.Equal(t, "only b is listed", kept && len(budget.Status.DisruptedPods) == 1, true)
}

func disruptionTarget(pod *corev1.Pod) (target corev1.PodCondition) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.DisruptionTarget {
			target = condition
		}
	}
	return target
}

func TestStaleDisruptionTargetIsReset(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.LeaveAlone())
	targeted := func(name, reason string, age time.Duration) *corev1.Pod {
		pod := harness.Pod(name, "web")
		s.Create(pod)
		s.EditStatus(pod, func() {
			pod.Status.Conditions = []corev1.PodCondition{
				{Type: corev1.PodReady, Status: corev1.ConditionTrue},
				{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reason, Message: "why", LastTransitionTime: metav1.NewTime(time.Now().Add(-age))},
			}
		})
		return pod
	}
	spared := harness.Pods{targeted("kubelets", corev1.PodReasonTerminationByKubelet, time.Hour), targeted("young", "PreemptionByScheduler", -time.Hour)}
	stale := targeted("stale", "PreemptionByScheduler", 118*time.Second)
	s.Await(stale, "the reset", func() bool { return disruptionTarget(stale).Status == corev1.ConditionFalse })
	reset := disruptionTarget(stale)
	harness.Equal(t, "reason and message", reset.Reason+reset.Message, "")
	harness.Equal(t, "a new transition time", time.Since(reset.LastTransitionTime.Time) < 118*time.Second, true)
	harness.Equal(t, "ready pods", len(s.Pods().Ready()), 3)
	for _, pod := range spared {
		s.Get(pod)
		harness.Equal(t, pod.Name, disruptionTarget(pod).Status, corev1.ConditionTrue)
	}
}

func TestKubectlDrainKeepsWithinTheBudget(t *testing.T) {
	s := harness.New(t)
	drained := s.AddNode(nil)
	budget := maxUnavailable("db", "1")
	db := harness.StatefulSet("db", 2, s.OnOwnNodes())
	s.Create(db, budget)
	awaitBudget(s, budget, "2/1/2 allows 1: SufficientPods")
	spare := s.AddNode(nil)
	s.Always("one ready", func(pods harness.Pods) bool { return len(pods.Ready()) >= 1 })
	s.SetPodFate(simnode.Ready().HoldTermination(), s.Pods()...)
	first := s.Pods()

	// One eviction is granted and its pod lingers, so the other must be refused.
	text, err := s.TryKubectl("drain", drained.Name, "--timeout=3s")
	if err == nil || !strings.Contains(text, "would violate the pod's disruption budget") {
		t.Errorf("got %v:\n%s", err, text)
	}
	s.SetPodFate(simnode.Ready(), first...)
	s.Await(budget, "the replacement", func() bool {
		return len(s.Pods().OnNode(spare.Name).Ready()) == 1 && budget.Status.DisruptionsAllowed == 1
	})
	s.Kubectl("drain", drained.Name)
	harness.Equal(t, "pods on the spare node", len(s.AwaitReadyPods(2).OnNode(spare.Name)), 2)
}
