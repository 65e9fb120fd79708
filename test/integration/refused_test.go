package integration

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/faultproxy"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestRefusedFinalizerRemovalIsReported(t *testing.T) {
	if harness.NotForStock(t, "stock only logs a refused removal of a Job's finalizer") {
		return
	}
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := harness.Job("once", 1, 1)
	s.Create(job)
	pod := s.AwaitReadyPods(1)[0]
	policy := &registrationv1.ValidatingAdmissionPolicy{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}, Spec: registrationv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &registrationv1.MatchResources{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.Namespace}},
			ResourceRules: []registrationv1.NamedRuleWithOperations{{RuleWithOperations: registrationv1.RuleWithOperations{
				Operations: []registrationv1.OperationType{registrationv1.Update},
				Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}}},
		},
		Validations: []registrationv1.Validation{{
			Expression: "has(object.metadata.finalizers) || !has(oldObject.metadata.finalizers)", Message: "finalizers must stay",
		}},
	}}
	binding := &registrationv1.ValidatingAdmissionPolicyBinding{ObjectMeta: policy.ObjectMeta, Spec: registrationv1.ValidatingAdmissionPolicyBindingSpec{
		PolicyName: policy.Name, ValidationActions: []registrationv1.ValidationAction{registrationv1.Deny},
	}}
	s.Create(policy, binding)
	s.Eventually("the policy to be enforced", func() bool {
		_, err := s.Client.CoreV1().Pods(s.Namespace).Patch(s.Context(), pod.Name, types.MergePatchType,
			[]byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}})
		return err != nil && strings.Contains(err.Error(), "finalizers must stay")
	})

	s.SetFate(simnode.Fate{})

	harness.Equal(t, "event type", s.AwaitEvent(job, "FailedUpdate", "finalizers must stay").Type, corev1.EventTypeWarning)
	s.Delete(binding)
	s.Delete(policy)
	s.Await(job, "complete", func() bool { return job.Status.CompletionTime != nil })
}

// protectFirstPods has a webhook refuse an operation on the first protectedPods pods by inOrder, which are more than one batch takes.
func protectFirstPods(t *testing.T, s *harness.Scenario, operation registrationv1.OperationType, inOrder func(a, b *corev1.Pod) int) (lift func()) {
	pods := s.AwaitPods("all", func(pods harness.Pods) bool { return len(pods) == protectedPods+otherPods })
	slices.SortFunc(pods, inOrder)
	protected := pods[:protectedPods].Names()
	var lifted atomic.Bool
	validatePodsOn(t, s, operation, func(pod *corev1.Pod) int {
		if slices.Contains(protected, pod.Name) && !lifted.Load() {
			return http.StatusForbidden
		}
		return http.StatusOK
	})
	return func() { lifted.Store(true) }
}

const protectedPods, otherPods = 130, 20

func byName(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) }

func TestRefusedDeletesSpareNoOtherPod(t *testing.T) {
	t.Parallel()
	for kind, c := range map[string]struct {
		owner   client.Object
		inOrder func(a, b *corev1.Pod) int
	}{
		"ReplicaSet": {harness.ReplicaSet("web", protectedPods+otherPods), func(a, b *corev1.Pod) int { return cmp.Compare(a.UID, b.UID) }},
		"StatefulSet": {harness.StatefulSet("web", protectedPods+otherPods), func(a, b *corev1.Pod) int {
			return cmp.Or(cmp.Compare(len(b.Name), len(a.Name)), byName(b, a))
		}},
	} {
		t.Run(kind, func(t *testing.T) {
			if kind == "StatefulSet" && harness.NotForStock(t, "stock stops at the first refused batch") {
				return
			}
			s := harness.New(t)
			s.SetFate(simnode.Unschedulable())
			if set, stateful := c.owner.(*appsv1.StatefulSet); stateful {
				set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
			}
			s.Create(c.owner)
			defer protectFirstPods(t, s, registrationv1.Delete, c.inOrder)()

			s.Kubectl("scale", kind, "web", "--replicas=0")

			s.AwaitPods("only the protected pods", func(pods harness.Pods) bool { return len(pods.Active()) == protectedPods })
		})
	}
}

func TestRefusedFinalizerRemovalsHideNoOtherResult(t *testing.T) {
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	job := harness.Job("work", protectedPods+otherPods, protectedPods+otherPods)
	s.Create(job)
	s.AwaitReadyPods(protectedPods + otherPods)
	defer protectFirstPods(t, s, registrationv1.Update, byName)()
	pods := s.Pods()
	s.SetPodFate(simnode.Exit(0), pods[:protectedPods]...)
	s.Await(job, "the protected pods to be listed", func() bool { return len(job.Status.UncountedTerminatedPods.Succeeded) == protectedPods })

	s.SetPodFate(simnode.Exit(0), pods[protectedPods:]...)

	s.Await(job, "the others to be counted", func() bool { return job.Status.Succeeded == otherPods })
}

func TestFaultOneFailedCreateInFiveSlowsNoOther(t *testing.T) {
	// At a pause of a second for each failure, this many would outlast a scenario's patience.
	const replicas = 600
	s := harness.NewProxied(t)
	s.SetFate(simnode.LeaveAlone())
	creates := 0
	s.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if r.Verb == "create" && r.Resource == "pods" {
			if creates++; creates%5 == 0 {
				return faultproxy.Throttle
			}
		}
		return faultproxy.None
	})
	s.StartManager("--kube-api-qps=1000")
	rs := harness.ReplicaSet("web", replicas)

	s.Create(rs)

	s.Await(rs, "all pods", func() bool { return rs.Status.Replicas == replicas })
	harness.Equal(t, "pods created", len(s.History().Created), replicas)
}
