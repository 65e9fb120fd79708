package replicaset

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/spares"
)

// planStatus plans the status, and a pass for when the next pod becomes available.
func planStatus(p *plan.Plan, o observed, pods podGroups, spare spares.Report, conditions []appsv1.ReplicaSetCondition, now time.Time) {
	stored := o.set.Status
	status := appsv1.ReplicaSetStatus{
		Replicas:            rules.Int32(len(pods.active)),
		TerminatingReplicas: new(rules.Int32(len(pods.terminating))),
		ObservedGeneration:  o.set.Generation,
		Conditions:          conditions,
	}
	// Once observedGeneration acknowledges a smaller size, a Deployment gives the room to another ReplicaSet.
	// So observedGeneration stays behind while a create with an unknown outcome could still add a pod beyond this size.
	if unknown := len(o.feedback.Reserved); unknown > 0 && len(pods.active)+unknown > o.size()+spare.Wanted {
		status.ObservedGeneration = stored.ObservedGeneration
	}
	templateLabels := labels.ValidatedSetSelector(o.set.Spec.Template.Labels)
	var unavailable []*slim.Pod
	for _, pod := range pods.active {
		if templateLabels.Matches(pod.Labels) {
			status.FullyLabeledReplicas++
		}
		if pod.Ready {
			status.ReadyReplicas++
		}
		if pod.Available(o.set.Spec.MinReadySeconds, now) {
			status.AvailableReplicas++
		} else {
			unavailable = append(unavailable, pod)
			p.Wake(pod.AvailableAt(o.set.Spec.MinReadySeconds))
		}
	}
	status = withoutSpares(status, spare.Present)
	if len(unavailable) > 0 {
		p.Await(plan.Wait{What: "pods to become available", Pods: plan.FirstNames(unavailable)})
	}
	if rules.SameIfKept(stored.TerminatingReplicas, status.TerminatingReplicas) {
		stored.TerminatingReplicas = status.TerminatingReplicas
	}
	if !equality.Semantic.DeepEqual(stored, status) {
		p.SetStatus(withStatus(o.owner, status), urgency(o, stored, status))
	}
}

// urgency picks out the changes that a Deployment, or a person, acts on.
func urgency(o observed, old, next appsv1.ReplicaSetStatus) plan.Urgency {
	size := rules.Int32(o.size())
	reaches := func(before, after int32) bool { return after == size && before != size }
	acknowledges := next.ObservedGeneration != old.ObservedGeneration || reaches(old.Replicas, next.Replicas)
	// New pods are of use to a Deployment only once they are available, which often follows soon.
	growsForDeployment := old.Replicas < size && object.OwnerOf(o.owner).Is(object.Deployment)
	// A rollout goes on when one set has given up a pod, or another has one more available.
	advancesRollout := next.Replicas < old.Replicas || next.AvailableReplicas > old.AvailableReplicas
	switch {
	case reaches(old.AvailableReplicas, next.AvailableReplicas), next.AvailableReplicas < old.AvailableReplicas:
		return plan.Urgent
	case acknowledges && !growsForDeployment, len(next.Conditions) != len(old.Conditions):
		return plan.Urgent
	case reaches(old.Replicas, next.Replicas), (acknowledges || advancesRollout) && o.sharesReplicas():
		return plan.Awaited
	default:
		return plan.Routine
	}
}

// sharesReplicas reports whether another ReplicaSet of the same controller wants pods too, as during a rollout.
func (o observed) sharesReplicas() bool {
	return slices.ContainsFunc(o.siblings, func(set *slim.ReplicaSet) bool { return set.UID != o.set.UID && ptr.Deref(set.Spec.Replicas, 1) > 0 })
}

// conditions has ReplicaFailure for as long as the creates or deletes among writes keep failing.
// The first pass after a restart has no feedback yet, so it keeps what is stored.
func conditions(writes []plan.Write, o observed, now time.Time) []appsv1.ReplicaSetCondition {
	isFailure := func(c appsv1.ReplicaSetCondition) bool { return c.Type == appsv1.ReplicaSetReplicaFailure }
	stored := o.set.Status.Conditions
	verb, reason := plan.Create, "FailedCreate"
	if hasVerb(writes, plan.Delete) {
		verb, reason = plan.Delete, "FailedDelete"
	}
	failure := o.feedback.Failed(verb, object.Pod)
	switch {
	case !hasVerb(writes, verb), failure == nil && o.feedback.Continued:
		return slices.DeleteFunc(slices.Clone(stored), isFailure)
	case failure == nil, slices.ContainsFunc(stored, isFailure):
		return stored
	default:
		return append(slices.Clone(stored), appsv1.ReplicaSetCondition{
			Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue,
			Reason: reason, Message: failure.Err.Error(), LastTransitionTime: metav1.NewTime(now),
		})
	}
}

func hasVerb(writes []plan.Write, verb plan.Verb) bool {
	return slices.ContainsFunc(writes, func(write plan.Write) bool { return write.Verb == verb })
}

func withStatus(owner object.API, status appsv1.ReplicaSetStatus) object.API {
	if rc, ok := owner.(*corev1.ReplicationController); ok {
		updated := *rc
		updated.Status = asControllerStatus(status)
		return &updated
	}
	updated := *owner.(*appsv1.ReplicaSet)
	updated.Status = status
	return &updated
}
