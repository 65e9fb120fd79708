package statefulset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/steps"
)

// target says which revision each ordinal should have. The zero target gives all of them the update revision.
type target struct {
	// old is the revision of the ordinals that are not to be updated: those below boundary that are not in updated.
	old      *slim.Revision
	boundary int64
	updated  map[int64]bool
	aborted  bool
}

// judge asks package steps how far the rollout may go. A first pass always does, since that is all that explain and the commands see.
func (s *snapshot) judge(p *plan.Plan) steps.Verdict {
	if s.feedback.Continued && !s.history.MayHaveSteps() {
		return steps.Verdict{}
	}
	f := &steps.Facts{
		Kind: object.StatefulSet, Workload: s.set, Strategy: string(s.set.Spec.UpdateStrategy.Type),
		Wanted: s.replicas(), Partitioned: s.partition() - s.start, Room: func(*steps.Revision) int64 { return max(0, s.replicas()-1) },
		Current:         s.history.Current(int64(count(s.wanted, s.updated))),
		MinReadySeconds: s.set.Spec.MinReadySeconds, Refusal: steps.Refusal(s.feedback), WatchedSince: s.watchedSince,
		Queued: s.queuedBehindOldPod(), Complete: s.allReadyOn(s.updateRevision.Name) && len(s.unavailable()) == 0,
	}
	var outdated []*slim.Pod
	for _, m := range s.members {
		if !s.updated(m) {
			outdated = append(outdated, m.Pod)
		} else if s.wants(m) && m.Active() {
			f.Pods = append(f.Pods, steps.Pod{Pod: m.Pod, Serving: s.serving(m)})
		}
	}
	f.Old = s.history.Old(outdated, func(pod *slim.Pod) bool { return s.available(member{Pod: pod}) })
	return steps.Decide(p, f, s.now)
}

func (s *snapshot) queuedBehindOldPod() bool {
	first := slices.IndexFunc(s.wanted, func(m member) bool { return !s.serving(m) })
	ordered := s.set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	return ordered && int64(len(s.wanted)) < s.replicas() && first >= 0 && s.wanted[first].Active() && !s.updated(s.wanted[first])
}

// toward returns the snapshot with a target. The pods that are updated already stay so, as far as the target allows,
// and the highest of the other ordinals make up the number. So a scale-up does not move the update to other pods.
func (s *snapshot) toward(t steps.Target) *snapshot {
	if t.Old == "" {
		return s
	}
	aimed := *s
	aimed.target = target{old: s.history.Named(t.Old), updated: map[int64]bool{}, aborted: t.Aborted}
	updated := slices.DeleteFunc(slices.Clone(s.wanted), func(m member) bool { return !s.updated(m) })
	slices.Reverse(updated)
	// A pod below the partition cannot be taken back. Of the others, those that do not serve go first.
	slices.SortStableFunc(updated, func(a, b member) int {
		if order := rules.FalseFirst(a.ordinal >= s.partition(), b.ordinal >= s.partition()); order != 0 {
			return order
		}
		return rules.FalseFirst(s.serving(b), s.serving(a))
	})
	for _, m := range updated[:min(int64(len(updated)), t.Updated)] {
		aimed.target.updated[m.ordinal] = true
	}
	aimed.target.boundary = s.end - (t.Updated - int64(len(aimed.target.updated)))
	for _, m := range slices.Backward(s.wanted) {
		if m.ordinal >= aimed.target.boundary && aimed.target.updated[m.ordinal] {
			aimed.target.boundary--
		}
	}
	return &aimed
}

// targetOf returns the revision that the target gives an ordinal. A partition may still keep that from it.
func (s *snapshot) targetOf(ordinal int64) *slim.Revision {
	if t := s.target; t.old != nil && (t.aborted || ordinal < t.boundary && !t.updated[ordinal]) {
		return t.old
	}
	return s.updateRevision
}

// takenBack reports whether a pod has a later revision than it is to have, as after an abort.
func (s *snapshot) takenBack(m member) bool {
	return s.outdated(m) && (s.target.aborted || s.updated(m))
}

// replacementReason is why outdated pods are deleted.
func (s *snapshot) replacementReason() plan.ReasonCode {
	if s.target.aborted {
		return rules.Abort
	}
	return rules.Rollout
}
