package integration

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// These scenarios repeat a costly change so often that they would time out if it held up the watch of pods.
const hugeCount = 50_000

// awaitWorkElsewhere returns once a ReplicaSet in another namespace has made a pod, and seen it change through the shared watch.
func awaitWorkElsewhere(s *harness.Scenario) {
	namespace, err := s.Client.CoreV1().Namespaces().Create(s.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "bystander-"}}, metav1.CreateOptions{})
	s.Must(err)
	_, err = s.Client.CoreV1().ServiceAccounts(namespace.Name).Create(s.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, metav1.CreateOptions{})
	s.Must(client.IgnoreAlreadyExists(err))
	sets, pods := s.Client.AppsV1().ReplicaSets(namespace.Name), s.Client.CoreV1().Pods(namespace.Name)
	_, err = sets.Create(s.Context(), harness.ReplicaSet("web", 1, harness.NodeSelector("no", "node")), metav1.CreateOptions{})
	s.Must(err)
	deletePods := func() { s.Must(pods.DeleteCollection(s.Context(), metav1.DeleteOptions{}, metav1.ListOptions{})) }
	hasPod := func() bool {
		list, err := pods.List(s.Context(), metav1.ListOptions{})
		return err == nil && len(list.Items) > 0
	}
	s.Eventually("a pod in another namespace", hasPod)
	deletePods()
	s.Eventually("that pod to be replaced", hasPod)
	s.Must(sets.Delete(s.Context(), "web", metav1.DeleteOptions{}))
	deletePods()
}

func relabel(s *harness.Scenario, pod *corev1.Pod, times int) {
	for i := range times {
		patch := fmt.Appendf(nil, `{"metadata":{"labels":{"round":"%d"}}}`, i)
		_, err := s.Client.CoreV1().Pods(s.Namespace).Patch(s.Context(), pod.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		s.Must(err)
	}
}

func logWaitElsewhere(t *testing.T, s *harness.Scenario) {
	began := time.Now()
	awaitWorkElsewhere(s)
	t.Logf("the other namespace was served in %s", time.Since(began).Round(time.Millisecond))
}

func TestHostileLabelsHoldUpNoOtherNamespace(t *testing.T) {
	s := harness.NewPrivate(t)
	s.SetFate(simnode.LeaveAlone())
	s.StartManager("--controllers=*,disruption")
	awaitWorkElsewhere(s.Scenario)
	pod := harness.Pod("huge", "huge")
	for i := range hugeCount {
		pod.Labels[fmt.Sprint("k", i)] = ""
	}
	s.Create(pod)

	relabel(s.Scenario, pod, 6)

	logWaitElsewhere(t, s.Scenario)
}

func TestHostileSelectorsHoldUpNoOtherNamespace(t *testing.T) {
	s := harness.NewPrivate(t)
	s.SetFate(simnode.LeaveAlone())
	s.StartManager("--controllers=*,disruption")
	notIn := metav1.LabelSelectorRequirement{Key: "round", Operator: metav1.LabelSelectorOpNotIn}
	for i := range hugeCount {
		notIn.Values = append(notIn.Values, fmt.Sprint("v", i))
	}
	for i := range 3 {
		budget := minAvailable(fmt.Sprint("huge", i), "1")
		budget.Spec.Selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{notIn}}
		s.Create(budget)
		s.Await(budget, "a status", func() bool { return budget.Status.ObservedGeneration > 0 })
	}
	pod := harness.Pod("beside", "beside")
	s.Create(pod)

	relabel(s.Scenario, pod, 600)

	logWaitElsewhere(t, s.Scenario)
}
