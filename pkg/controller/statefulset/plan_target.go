package statefulset

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// askRollout asks package rollout how far the rollout may go. A preview asks even without our annotations, for explain and the commands.
func (s *snapshot) askRollout(p *plan.Plan) rollout.Verdict {
	if !s.preview && !s.history.MayHaveOurRollout() {
		return rollout.Verdict{}
	}
	var updated, surplus, outdated []rollout.Pod
	for _, m := range s.members {
		pod := rollout.Pod{Pod: m.Pod, Ordinal: int(m.ordinal)}
		switch {
		case !s.updated(m):
			outdated = append(outdated, pod)
		case s.wants(m):
			updated = append(updated, pod)
		default:
			surplus = append(surplus, pod)
		}
	}
	return rollout.Decide(p, rollout.Facts{
		Kind: object.StatefulSet, Workload: s.set, Selector: s.set.Spec.Selector, Strategy: rollout.Strategy(s.set.Spec.UpdateStrategy.Type),
		MinReadySeconds: s.set.Spec.MinReadySeconds,
		Wanted:          s.replicas(), Partitioned: s.partition() - s.start,
		Room:     func(*corev1.PodTemplateSpec) int64 { return max(0, s.replicas()-1) },
		Ordinals: &rollout.Ordinals{Start: int(s.start), End: int(s.end), InOrder: !s.parallel()},
		Current:  s.history.Current(updated, surplus), Old: s.history.Old(outdated),
		Refusal: rollout.Refusal(s.feedback), Nodes: s.readiness, Checks: s.checks, Stored: s.history.Stored, Memory: s.rolloutMemory,
	}, s.now)
}

// toward returns a copy of the snapshot that moves toward t.
func (s *snapshot) toward(t rollout.Target) *snapshot {
	next := *s
	next.target, next.replacesStuck = t, s.replacesStuck || t.ReplacesUnavailable
	looksComplete := s.currentRevision == s.updateRevision && s.replicas() > 0
	if base := s.history.Named(t.Base); base != nil && looksComplete {
		// status.currentRevision moved on at zero replicas, or was lost. A rollout that has a base is not over.
		next.currentRevision = base
	}
	return &next
}

// targetRevision returns the revision that the target gives an ordinal. It does not take the partition into account.
func (s *snapshot) targetRevision(ordinal int64) *slim.Revision {
	if !s.target.Limited() {
		return s.updateRevision
	}
	// If the ordinal's revision is gone, only a later one can be trusted with its data.
	return cmp.Or(s.history.Named(s.target.RevisionOf(int(ordinal))), s.updateRevision)
}

// outdated reports whether a pod has another revision than the target gives its ordinal.
func (s *snapshot) outdated(m member) bool {
	switch {
	case s.target.Provisional:
		return false
	case !s.target.Limited():
		return !s.updated(m)
	}
	given := s.target.RevisionOf(int(m.ordinal))
	isTwinOfBase := given == s.target.Base && slices.Contains(s.target.BaseTwins, m.revision())
	return s.history.Named(given) != nil && m.revision() != given && !isTwinOfBase
}

// goesBack reports whether a pod has a later revision than it is to have, as after an abort or an undo.
func (s *snapshot) goesBack(m member) bool {
	return s.outdated(m) && (s.target.Course == rollout.Return || s.targetRevision(m.ordinal) != s.updateRevision)
}

// replacementReason is why outdated pods are deleted.
func (s *snapshot) replacementReason() plan.ReasonCode {
	if s.target.Course == rollout.Back {
		return rules.Abort
	}
	return rules.Rollout
}
