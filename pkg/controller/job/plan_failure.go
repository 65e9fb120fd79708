package job

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// failure is a failed pod, and what the podFailurePolicy makes of it.
type failure struct {
	pod *slim.Pod
	// action and message are empty if no rule matches.
	action  batchv1.PodFailurePolicyAction
	message string
}

func (f failure) ignored() bool { return f.action == batchv1.PodFailurePolicyActionIgnore }

// index and attempt are for a pod of an Indexed Job. The first attempt is 1.
func (f failure) index() int { return int(f.pod.Index.Completion) }
func (f failure) attempt() int {
	return int(f.pod.Index.Failures) + int(f.pod.Index.IgnoredFailures) + 1
}

// applyFailurePolicy applies the first rule that matches a failed pod.
func applyFailurePolicy(job *batchv1.Job, pod *slim.Pod) failure {
	for i, rule := range ptr.Deref(job.Spec.PodFailurePolicy, batchv1.PodFailurePolicy{}).Rules {
		if evidence := describeMatch(rule, pod); evidence != "" && knownAction(rule.Action) {
			return failure{pod: pod, action: rule.Action, message: fmt.Sprintf("%s matching %s rule at index %d", evidence, rule.Action, i)}
		}
	}
	return failure{pod: pod}
}

func knownAction(action batchv1.PodFailurePolicyAction) bool {
	return slices.Contains([]batchv1.PodFailurePolicyAction{
		batchv1.PodFailurePolicyActionFailJob, batchv1.PodFailurePolicyActionFailIndex,
		batchv1.PodFailurePolicyActionIgnore, batchv1.PodFailurePolicyActionCount,
	}, action)
}

// describeMatch says which exit code or condition of a pod matches a rule, or returns "" if none does.
func describeMatch(rule batchv1.PodFailurePolicyRule, pod *slim.Pod) string {
	for _, exit := range pod.End.Exits {
		if rule.OnExitCodes != nil && exitMatches(exit, rule.OnExitCodes) {
			return fmt.Sprintf("Container %s for pod %s/%s failed with exit code %d", exit.Container, pod.Namespace, pod.Name, exit.Code)
		}
	}
	for _, condition := range pod.End.Conditions {
		if slices.Contains(rule.OnPodConditions, batchv1.PodFailurePolicyOnPodConditionsPattern(condition)) {
			return fmt.Sprintf("Pod %s/%s has condition %s", pod.Namespace, pod.Name, condition.Type)
		}
	}
	return ""
}

func exitMatches(exit slim.Exit, requirement *batchv1.PodFailurePolicyOnExitCodesRequirement) bool {
	if exit.Code == 0 || ptr.Deref(requirement.ContainerName, exit.Container) != exit.Container {
		return false
	}
	if slices.Contains(requirement.Values, exit.Code) {
		return requirement.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn
	}
	return requirement.Operator == batchv1.PodFailurePolicyOnExitCodesOpNotIn
}
