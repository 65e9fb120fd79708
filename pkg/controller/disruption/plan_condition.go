package disruption

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// mayGoStale reports whether a DisruptionTarget may need a reset. One that a kubelet set never does: the kubelet stops the pod itself, however slowly.
func mayGoStale(pod *slim.PodDisruption) bool { return pod.Targeted && pod.Active && !pod.ByKubelet }

// decideStaleCondition resets a DisruptionTarget that no deletion has followed. A Job's podFailurePolicy would otherwise
// blame a later failure on a disruption that never happened.
func decideStaleCondition(pod *slim.PodDisruption, now time.Time) (p plan.Plan) {
	if staleAt := pod.Since.Time().Add(deletionTimeout); now.Before(staleAt) {
		p.Await(plan.Wait{What: "the deletion that the condition DisruptionTarget announces", Until: staleAt})
		return p
	}
	p.Add(rules.PatchPodStatus(pod, rules.PodStatus{Conditions: []rules.PodCondition{{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(now), ObservedGeneration: pod.Generation,
	}}}).Because(rules.NotDisrupted, "no deletion has followed the condition DisruptionTarget"))
	return p
}
