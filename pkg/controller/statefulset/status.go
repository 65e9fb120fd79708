package statefulset

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

func (s *snapshot) status(ofRollout rollout.Condition) appsv1.StatefulSetStatus {
	stored := s.set.Status
	status := appsv1.StatefulSetStatus{
		ObservedGeneration: s.set.Generation,
		Replicas:           rules.Int32(len(s.members)),
		ReadyReplicas:      count(s.members, member.ready),
		AvailableReplicas:  count(s.members, s.available),
		CurrentReplicas:    count(s.members, func(m member) bool { return !m.Deleting() && m.madeFrom(s.currentRevision) }),
		UpdatedReplicas:    count(s.members, func(m member) bool { return !m.Deleting() && m.madeFrom(s.updateRevision) }),
		CurrentRevision:    s.currentRevision.Name,
		UpdateRevision:     s.updateRevision.Name,
		CollisionCount:     new(ptr.Deref(stored.CollisionCount, 0)),
	}
	complete := s.rolloutComplete()
	status.Conditions = withRolloutCondition(s.conditions(complete), ofRollout)

	// Older releases of stock never move currentRevision on after an OnDelete rollout.
	// If nothing else in the status has changed, we leave it so, and taking over from stock writes nothing.
	leaveOpen := !s.rolls() && equality.Semantic.DeepEqual(stored, status)
	if complete && !leaveOpen {
		status.CurrentRevision, status.CurrentReplicas = status.UpdateRevision, status.UpdatedReplicas
	}
	return status
}

func (s *snapshot) rolloutComplete() bool {
	// With no replicas, a partition still keeps the update from the pods that a scale-up will bring back.
	partitioned := s.replicas() == 0 && s.partition() > s.start
	// A rollout of ours can still go back for as long as it has a base.
	underWay := s.target.Base != "" && s.replicas() > 0
	return s.allReadyOn(s.updateRevision.Name) && len(s.unavailable()) == 0 && !partitioned && !underWay
}

func (s *snapshot) unavailable() []member {
	return slices.DeleteFunc(slices.Clone(s.members), s.available)
}

// nextAvailableAt is when the next ready pod will have been ready for minReadySeconds, or zero if none is waiting for that.
func (s *snapshot) nextAvailableAt() (at time.Time) {
	for _, m := range s.members {
		if m.ready() && !s.available(m) {
			at = plan.Earliest(at, m.AvailableAt(s.set.Spec.MinReadySeconds))
		}
	}
	return at
}

// urgent picks out the changes that a later pass, or a person, acts on.
func urgent(old, next appsv1.StatefulSetStatus) bool {
	return next.ObservedGeneration != old.ObservedGeneration ||
		next.CurrentRevision != old.CurrentRevision || next.UpdateRevision != old.UpdateRevision ||
		next.AvailableReplicas < old.AvailableReplicas ||
		!equality.Semantic.DeepEqual(old.Conditions, next.Conditions)
}

// conditions returns the stored conditions with Progressing brought up to date. Only the Recreate strategy has that condition.
func (s *snapshot) conditions(complete bool) []appsv1.StatefulSetCondition {
	isProgressing := func(c appsv1.StatefulSetCondition) bool { return c.Type == appsv1.StatefulSetProgressing }
	stored := s.set.Status.Conditions
	others := slices.DeleteFunc(slices.Clone(stored), isProgressing)
	var old appsv1.StatefulSetCondition
	if at := slices.IndexFunc(stored, isProgressing); at >= 0 {
		old = stored[at]
	}
	next := appsv1.StatefulSetCondition{
		Type: appsv1.StatefulSetProgressing, Status: corev1.ConditionTrue, Reason: "RecreateInProgress", LastTransitionTime: metav1.NewTime(s.now),
	}
	switch {
	case !s.recreates():
		return others
	case slices.ContainsFunc(s.members, s.outdated):
		next.Message = "Deleting old revision pods"
	case old.Status != corev1.ConditionTrue && s.currentRevision == s.updateRevision:
		// No rollout is under way, so pods that come and go are no progress to report.
		return stored
	case !complete:
		next.Message = "Waiting for new-revision pods to be created"
	default:
		next.Status, next.Reason, next.Message = corev1.ConditionFalse, "RecreateComplete", "All pods recreated successfully"
	}
	if next.Status == old.Status {
		if next.Message == old.Message {
			return stored
		}
		next.LastTransitionTime = old.LastTransitionTime
	}
	return append(others, next)
}

func withStatus(set *appsv1.StatefulSet, status appsv1.StatefulSetStatus) *appsv1.StatefulSet {
	updated := *set
	updated.Status = status
	return &updated
}

// withRolloutCondition returns stored with the condition that package rollout asks for.
func withRolloutCondition(stored []appsv1.StatefulSetCondition, wanted rollout.Condition) []appsv1.StatefulSetCondition {
	read := func(c appsv1.StatefulSetCondition) rollout.Condition {
		return rollout.Condition{Type: string(c.Type), Reason: c.Reason, Message: c.Message, Since: c.LastTransitionTime}
	}
	return rollout.WithCondition(stored, wanted, read, func(c rollout.Condition) appsv1.StatefulSetCondition {
		return appsv1.StatefulSetCondition{
			Type: appsv1.StatefulSetConditionType(c.Type), Status: corev1.ConditionTrue, Reason: c.Reason, Message: c.Message, LastTransitionTime: c.Since,
		}
	})
}
