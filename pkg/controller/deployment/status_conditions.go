package deployment

import (
	"fmt"
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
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

const timedOutSuffix = " has timed out progressing."

func (r *rollout) conditions(status appsv1.DeploymentStatus, rollingOut bool) []appsv1.DeploymentCondition {
	list := conditions(slices.Clone(r.deployment.Status.Conditions))
	deadline := ptr.Deref(r.deployment.Spec.ProgressDeadlineSeconds, math.MaxInt32)
	if deadline != math.MaxInt32 && r.deployment.DeletionTimestamp == nil {
		r.notePause(&list)
		r.noteStart(&list)
	}
	if int64(status.AvailableReplicas) >= r.minAvailable() {
		list.set(r.condition(appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability."))
	} else {
		list.set(r.condition(appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable", "Deployment does not have minimum availability."))
	}
	if !rollingOut {
		return list
	}
	if deadline == math.MaxInt32 {
		list.remove(appsv1.DeploymentProgressing)
	} else {
		r.noteProgress(&list, status, time.Duration(deadline)*time.Second)
	}
	r.noteReplicaFailure(&list)
	return list
}

func (r *rollout) notePause(list *conditions) {
	switch reason, paused := list.progress(), r.deployment.Spec.Paused; {
	case paused && reason != reasonTimedOut:
		list.set(r.progressing(corev1.ConditionUnknown, reasonPaused, "Deployment is paused"))
	case !paused && reason == reasonPaused:
		list.set(r.progressing(corev1.ConditionUnknown, reasonResumed, "Deployment is resumed"))
	}
}

func (r *rollout) noteProgress(list *conditions, status appsv1.DeploymentStatus, deadline time.Duration) {
	subject := r.subject()
	switch failure := r.feedback.Failed(plan.Create, object.ReplicaSet); {
	case r.collided, r.aborted:
		return
	case r.create != nil && failure != nil:
		list.set(r.progressing(corev1.ConditionFalse, reasonCreateError, createErrorPrefix(failure.Target)+failure.Err.Error()))
		return
	case list.progress() == reasonComplete && status.Replicas == status.UpdatedReplicas:
		// Scaling, or the loss of a pod, does not reopen a finished rollout.
	case r.finished(status):
		list.set(r.progressing(corev1.ConditionTrue, reasonComplete, subject+" has successfully progressed."))
	case progressed(r.deployment.Status, status):
		list.renew(r.progressing(corev1.ConditionTrue, reasonProgressing, subject+" is progressing."))
	}
	if reason := list.progress(); reason == "" || reason == reasonComplete || reason == reasonTimedOut {
		return
	}
	if expiry := list.get(appsv1.DeploymentProgressing).LastUpdateTime.Add(deadline); r.now.Before(expiry) {
		r.plan.Wake(expiry)
	} else {
		r.timeOut(list)
	}
}

func (r *rollout) subject() string {
	if r.current == nil {
		return fmt.Sprintf("Deployment %q", r.deployment.Name)
	}
	return fmt.Sprintf("ReplicaSet %q", r.current.Name)
}

func (r *rollout) noteReplicaFailure(list *conditions) {
	sets := r.old
	if r.current != nil {
		sets = slices.Concat([]*replicaSet{r.current}, r.old)
	}
	for _, set := range sets {
		for _, c := range set.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure {
				list.set(appsv1.DeploymentCondition{
					Type: appsv1.DeploymentReplicaFailure, Status: c.Status, Reason: c.Reason, Message: c.Message,
					LastUpdateTime: c.LastTransitionTime, LastTransitionTime: c.LastTransitionTime,
				})
				return
			}
		}
	}
	list.remove(appsv1.DeploymentReplicaFailure)
}

func (r *rollout) progressing(status corev1.ConditionStatus, reason, message string) appsv1.DeploymentCondition {
	return r.condition(appsv1.DeploymentProgressing, status, reason, message)
}

func (r *rollout) condition(kind appsv1.DeploymentConditionType, status corev1.ConditionStatus, reason, message string) appsv1.DeploymentCondition {
	now := metav1.NewTime(r.now)
	return appsv1.DeploymentCondition{Type: kind, Status: status, Reason: reason, Message: message, LastUpdateTime: now, LastTransitionTime: now}
}

type conditions []appsv1.DeploymentCondition

func (l conditions) get(kind appsv1.DeploymentConditionType) *appsv1.DeploymentCondition {
	if at := slices.IndexFunc(l, func(c appsv1.DeploymentCondition) bool { return c.Type == kind }); at >= 0 {
		return &l[at]
	}
	return nil
}

// progress is the reason of the Progressing condition, or "".
func (l conditions) progress() string {
	return ptr.Deref(l.get(appsv1.DeploymentProgressing), appsv1.DeploymentCondition{}).Reason
}

// set leaves a condition alone, times and message included, unless its status or reason changes.
func (l *conditions) set(next appsv1.DeploymentCondition) {
	if old := l.get(next.Type); old == nil || old.Status != next.Status || old.Reason != next.Reason {
		l.renew(next)
	}
}

func (l *conditions) renew(next appsv1.DeploymentCondition) {
	if old := l.get(next.Type); old != nil && old.Status == next.Status {
		next.LastTransitionTime = old.LastTransitionTime
	}
	l.remove(next.Type)
	*l = append(*l, next)
}

func (l *conditions) remove(kind appsv1.DeploymentConditionType) {
	*l = slices.DeleteFunc(*l, func(c appsv1.DeploymentCondition) bool { return c.Type == kind })
}
