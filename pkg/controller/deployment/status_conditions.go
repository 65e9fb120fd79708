package deployment

import (
	"fmt"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
)

// The reasons of the Progressing condition.
const (
	reasonCreated     = "NewReplicaSetCreated"
	reasonCreateError = "ReplicaSetCreateError"
	reasonFound       = "FoundNewReplicaSet"
	reasonProgressing = "ReplicaSetUpdated"
	reasonComplete    = "NewReplicaSetAvailable"
	reasonTimedOut    = "ProgressDeadlineExceeded"
	reasonPaused      = "DeploymentPaused"
	reasonResumed     = "DeploymentResumed"
)

// conditions returns the conditions that go with the counts in status. Progress is checked only while the strategy is rolling out.
func (r *snapshot) conditions(status appsv1.DeploymentStatus, s setPlan) (conditions, deadlineCheck) {
	list := conditions(rollout.WithCondition(r.deployment.Status.Conditions, s.verdict.Condition, asRolloutCondition, ofRolloutCondition))
	hasDeadline := ptr.Deref(r.deployment.Spec.ProgressDeadlineSeconds, math.MaxInt32) != math.MaxInt32
	if hasDeadline && r.deployment.DeletionTimestamp == nil {
		list = r.withStart(r.withPause(list), s)
	}
	list = list.with(r.availability(status))
	var check deadlineCheck
	switch {
	case !s.rollingOut:
		return list, check
	case s.verdict.Failure != "":
		// ProgressDeadlineExceeded is the only failure that "kubectl rollout status", Helm, Argo CD and Flux know, so every failure uses it.
		failure := r.progressing(corev1.ConditionFalse, reasonTimedOut, r.subject()+" "+s.verdict.Failure+".")
		if list = list.with(failure); list.get(appsv1.DeploymentProgressing).Message != failure.Message {
			list = list.renewed(failure)
		}
	case !hasDeadline:
		list = list.without(appsv1.DeploymentProgressing)
	default:
		list, check = r.withProgress(list, status, s)
	}
	return r.withReplicaFailure(list), check
}

func (r *snapshot) availability(status appsv1.DeploymentStatus) appsv1.DeploymentCondition {
	if int64(status.AvailableReplicas) >= r.minAvailable() {
		return r.condition(appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability.")
	}
	return r.condition(appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
}

func (r *snapshot) withPause(list conditions) conditions {
	switch reason, paused := list.progressingReason(), r.deployment.Spec.Paused; {
	case paused && reason != reasonTimedOut:
		return list.with(r.progressing(corev1.ConditionUnknown, reasonPaused, "Deployment is paused"))
	case !paused && reason == reasonPaused:
		return list.with(r.progressing(corev1.ConditionUnknown, reasonResumed, "Deployment is resumed"))
	default:
		return list
	}
}

// withProgress brings the Progressing condition up to date: the rollout has finished, advanced, or run out of time.
func (r *snapshot) withProgress(list conditions, status appsv1.DeploymentStatus, s setPlan) (conditions, deadlineCheck) {
	switch failure := r.feedback.Failed(plan.Create, object.ReplicaSet); {
	case s.collided:
		return list, deadlineCheck{}
	case s.create != nil && failure != nil:
		return list.with(r.progressing(corev1.ConditionFalse, reasonCreateError, createErrorPrefix(failure.Target)+failure.Err.Error())), deadlineCheck{}
	case s.verdict.DecidesFailure && progressed(r.deployment.Status, status):
		return list.renewed(r.underWay()), deadlineCheck{}
	case s.verdict.DecidesFailure:
		// Package rollout has a clock of its own, which a hold or a block stops.
		return list.with(r.underWay()), deadlineCheck{}
	case list.progressingReason() == reasonComplete && status.Replicas == status.UpdatedReplicas:
		// Scaling, or the loss of a pod, does not reopen a finished rollout.
	case r.finished(status):
		list = list.with(r.progressing(corev1.ConditionTrue, reasonComplete, r.subject()+" has successfully progressed."))
	case progressed(r.deployment.Status, status), r.ourRolloutJustEnded(s.verdict):
		list = list.renewed(r.underWay())
	}
	if reason := list.progressingReason(); reason == "" || reason == reasonComplete || reason == reasonTimedOut {
		return list, deadlineCheck{}
	}
	check := r.checkDeadline(list.get(appsv1.DeploymentProgressing), s.sizing)
	if check.exceeded {
		list = list.with(r.progressing(corev1.ConditionFalse, reasonTimedOut, r.subject()+" has timed out progressing."))
	}
	return list, check
}

// subject is how the messages of the Progressing condition name this rollout.
func (r *snapshot) subject() string {
	if r.current == nil {
		return fmt.Sprintf("Deployment %q", r.deployment.Name)
	}
	return fmt.Sprintf("ReplicaSet %q", r.current.Name)
}

// withReplicaFailure mirrors the ReplicaFailure condition of a ReplicaSet, the current one's before any other.
func (r *snapshot) withReplicaFailure(list conditions) conditions {
	sets := r.old
	if r.current != nil {
		sets = slices.Concat([]*replicaSet{r.current}, r.old)
	}
	for _, set := range sets {
		for _, c := range set.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure {
				return list.with(appsv1.DeploymentCondition{
					Type: appsv1.DeploymentReplicaFailure, Status: c.Status, Reason: c.Reason, Message: c.Message,
					LastUpdateTime: c.LastTransitionTime, LastTransitionTime: c.LastTransitionTime,
				})
			}
		}
	}
	return list.without(appsv1.DeploymentReplicaFailure)
}

func (r *snapshot) underWay() appsv1.DeploymentCondition {
	return r.progressing(corev1.ConditionTrue, reasonProgressing, r.subject()+" is progressing.")
}

func (r *snapshot) progressing(status corev1.ConditionStatus, reason, message string) appsv1.DeploymentCondition {
	return r.condition(appsv1.DeploymentProgressing, status, reason, message)
}

func (r *snapshot) condition(kind appsv1.DeploymentConditionType, status corev1.ConditionStatus, reason, message string) appsv1.DeploymentCondition {
	now := metav1.NewTime(r.now)
	return appsv1.DeploymentCondition{Type: kind, Status: status, Reason: reason, Message: message, LastUpdateTime: now, LastTransitionTime: now}
}

func asRolloutCondition(c appsv1.DeploymentCondition) rollout.Condition {
	return rollout.Condition{Type: string(c.Type), Reason: c.Reason, Message: c.Message, Since: c.LastTransitionTime}
}

func ofRolloutCondition(c rollout.Condition) appsv1.DeploymentCondition {
	return appsv1.DeploymentCondition{
		Type: appsv1.DeploymentConditionType(c.Type), Status: corev1.ConditionTrue, Reason: c.Reason, Message: c.Message,
		LastUpdateTime: c.Since, LastTransitionTime: c.Since,
	}
}

// conditions is a Deployment's list of conditions. Its methods return a new list, and never change the one they are called on.
type conditions []appsv1.DeploymentCondition

func (l conditions) get(kind appsv1.DeploymentConditionType) *appsv1.DeploymentCondition {
	if at := slices.IndexFunc(l, func(c appsv1.DeploymentCondition) bool { return c.Type == kind }); at >= 0 {
		return &l[at]
	}
	return nil
}

func (l conditions) progressingReason() string {
	return ptr.Deref(l.get(appsv1.DeploymentProgressing), appsv1.DeploymentCondition{}).Reason
}

// with puts next into the list, unless the list has its status and reason already. Then the times and the message stay too.
func (l conditions) with(next appsv1.DeploymentCondition) conditions {
	if old := l.get(next.Type); old != nil && old.Status == next.Status && old.Reason == next.Reason {
		return l
	}
	return l.renewed(next)
}

// renewed puts next into the list in any case, which for Progressing restarts the deadline.
func (l conditions) renewed(next appsv1.DeploymentCondition) conditions {
	if old := l.get(next.Type); old != nil && old.Status == next.Status {
		next.LastTransitionTime = old.LastTransitionTime
	}
	return append(l.without(next.Type), next)
}

func (l conditions) without(kind appsv1.DeploymentConditionType) conditions {
	return slices.DeleteFunc(slices.Clone(l), func(c appsv1.DeploymentCondition) bool { return c.Type == kind })
}
