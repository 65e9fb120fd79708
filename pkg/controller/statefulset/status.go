package statefulset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// report plans the status.
func (s *planner) report() {
	stored := s.set.Status
	status := appsv1.StatefulSetStatus{
		ObservedGeneration: s.set.Generation,
		Replicas:           rules.Int32(len(s.members)),
		ReadyReplicas:      count(s.members, member.ready),
		AvailableReplicas:  count(s.members, s.available),
		CurrentReplicas:    count(s.members, func(m member) bool { return !m.Deleting() && m.madeFrom(s.current) }),
		UpdatedReplicas:    count(s.members, func(m member) bool { return !m.Deleting() && m.madeFrom(s.update) }),
		CurrentRevision:    s.current.Name,
		UpdateRevision:     s.update.Name,
		CollisionCount:     new(ptr.Deref(stored.CollisionCount, 0)),
	}
	// With no replicas, a partition still keeps the update from the pods that a scale-up will bring back.
	heldBack := s.replicas() == 0 && s.partition() > s.start
	complete := s.allReadyOn(s.update.Name) && !heldBack
	status.Conditions = s.conditions(complete)
	s.awaitAvailability()

	// Older stock leaves an OnDelete rollout open for good. That alone is no reason to write to a set that it has settled.
	leaveOpen := !s.rolls() && equality.Semantic.DeepEqual(stored, status)
	if complete && !leaveOpen {
		status.CurrentRevision, status.CurrentReplicas = status.UpdateRevision, status.UpdatedReplicas
	}
	if !equality.Semantic.DeepEqual(stored, status) {
		s.setStatus(status, urgent(stored, status) || complete)
	}
}

func (s *planner) awaitAvailability() {
	var unavailable []member
	for _, m := range s.members {
		if !s.available(m) {
			unavailable = append(unavailable, m)
		}
		if m.ready() && !s.available(m) {
			s.plan.Wake(m.AvailableAt(s.set.Spec.MinReadySeconds))
		}
	}
	if len(unavailable) > 0 && len(s.plan.WaitingFor) == 0 {
		s.await("pods to become available", unavailable...)
	}
}

// urgent picks out the changes that a later pass, or a person, acts on.
func urgent(old, next appsv1.StatefulSetStatus) bool {
	return next.ObservedGeneration != old.ObservedGeneration ||
		next.CurrentRevision != old.CurrentRevision || next.UpdateRevision != old.UpdateRevision ||
		next.AvailableReplicas < old.AvailableReplicas ||
		!equality.Semantic.DeepEqual(old.Conditions, next.Conditions)
}

// conditions keeps Progressing, which only Recreate has.
func (s *planner) conditions(complete bool) []appsv1.StatefulSetCondition {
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
	case old.Status != corev1.ConditionTrue && s.current == s.update:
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

func (s *planner) setStatus(status appsv1.StatefulSetStatus, urgent bool) {
	updated := *s.set
	updated.Status = status
	s.plan.SetStatus(&updated, urgent)
}
