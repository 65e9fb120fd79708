package statefulset

import (
	"cmp"
	"iter"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

// snapshot is what was observed, arranged by ordinal. Nothing changes it once newSnapshot has returned,
// so its methods may be called in any order. Those that decide something return a decision.
type snapshot struct {
	observed
	now time.Time
	// replacesStuck is true if the annotation replace-stuck-pods, or the target, has unready outdated pods replaced.
	replacesStuck bool

	history *revision.History
	target  rollout.Target
	// updateRevision has the present template, and currentRevision the one that the last finished rollout left.
	updateRevision, currentRevision *slim.Revision
	// The wanted ordinals run from start up to, but not including, end.
	start, end int64
	// members are all of the set's pods. Each is also in wanted or in surplus. All three are sorted by ordinal.
	members, wanted, surplus []member
	// updateIsFailing is true if a wanted pod has updateRevision, and is not serving.
	updateIsFailing bool
	// sizes is nil unless claims are to grow.
	sizes claimSizes
}

// member is one of the set's ordinals and its pod. Pod is nil if the pod is missing.
type member struct {
	*slim.Pod
	ordinal int64
}

func newSnapshot(o observed, owned []*slim.Pod, history *revision.History, replacesStuck bool, now time.Time) *snapshot {
	s := &snapshot{observed: o, now: now, replacesStuck: replacesStuck, history: history, updateRevision: history.Latest}
	if ordinals := o.set.Spec.Ordinals; ordinals != nil {
		s.start = int64(ordinals.Start)
	}
	s.end = s.start + int64(ptr.Deref(o.set.Spec.Replicas, 1))
	for _, pod := range owned {
		ordinal, _ := ordinalOf(o.set, pod.Name)
		s.members = append(s.members, member{Pod: pod, ordinal: ordinal})
	}
	slices.SortFunc(s.members, func(a, b member) int { return cmp.Compare(a.ordinal, b.ordinal) })
	for _, m := range s.members {
		if s.wants(m) {
			s.wanted = append(s.wanted, m)
		} else {
			s.surplus = append(s.surplus, m)
		}
	}
	s.updateIsFailing = slices.ContainsFunc(s.wanted, func(m member) bool { return s.updated(m) && !s.serving(m) })
	s.currentRevision = cmp.Or(history.Named(s.lastRolledOut()), s.updateRevision)
	return s
}

// lastRolledOut names the revision that the last finished rollout left. That is status.currentRevision,
// except in two cases where the pods know better.
func (s *snapshot) lastRolledOut() string {
	reported := s.set.Status.CurrentRevision
	if len(s.members) == 0 {
		return reported
	}
	lowest := s.members[0].revision()
	// A set that is made again over orphaned pods has no status, and a rollout reaches the lowest ordinal last.
	remade := reported == ""
	// The template may have changed again before any pass saw the end of the rollout.
	endedUnseen := s.rolls() && lowest != s.updateRevision.Name && s.allReadyOn(lowest)
	if remade || endedUnseen {
		return lowest
	}
	return reported
}

// allReadyOn reports whether the set has exactly its wanted pods, all ready and of that revision.
func (s *snapshot) allReadyOn(revision string) bool {
	settled := func(m member) bool { return m.ready() && !m.Deleting() && m.revision() == revision }
	return len(s.surplus) == 0 && int64(count(s.wanted, settled)) == s.replicas()
}

func (s *snapshot) parallel() bool {
	return s.set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement
}

func (s *snapshot) replicas() int64 { return s.end - s.start }

func (s *snapshot) wants(m member) bool { return s.start <= m.ordinal && m.ordinal < s.end }

// serving reports whether a pod is available and is not being deleted.
func (s *snapshot) serving(m member) bool { return s.available(m) && !m.Deleting() }

func (s *snapshot) available(m member) bool {
	return m.ready() && m.Available(s.set.Spec.MinReadySeconds, s.now)
}

func (m member) ready() bool { return m.Ready && m.Phase == corev1.PodRunning }

func (m member) revision() string { return m.Labels.Get(appsv1.StatefulSetRevisionLabel) }

func (m member) madeFrom(revision *slim.Revision) bool { return m.revision() == revision.Name }

func (s *snapshot) updated(m member) bool { return m.madeFrom(s.updateRevision) }

func (m member) missing() bool { return m.Pod == nil }

// wantedOrdinals yields each wanted ordinal, lowest first, whether or not it has a pod.
func (s *snapshot) wantedOrdinals() iter.Seq[member] {
	return func(yield func(member) bool) {
		rest := s.wanted
		for ordinal := s.start; ordinal < s.end; ordinal++ {
			m := member{ordinal: ordinal}
			if len(rest) > 0 && rest[0].ordinal == ordinal {
				m, rest = rest[0], rest[1:]
			}
			if !yield(m) {
				return
			}
		}
	}
}

// firstPodNames names the pods of the first few wanted ordinals for which test is true.
func (s *snapshot) firstPodNames(test func(member) bool) (names []string) {
	for m := range s.wantedOrdinals() {
		if test(m) {
			names = append(names, podName(s.set, m.ordinal))
		}
		if len(names) == plan.MaxNames {
			break
		}
	}
	return names
}

func count(members []member, test func(member) bool) (n int32) {
	for _, m := range members {
		if test(m) {
			n++
		}
	}
	return n
}
