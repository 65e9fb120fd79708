package integration

import (
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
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
