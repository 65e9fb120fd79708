package statefulset

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

// observed is all that the planner knows.
type observed struct {
	set      *appsv1.StatefulSet
	selector labels.Selector
	// pods are the set's, and the orphans that match.
	pods []*slim.Pod
	// podNamed and claimNamed find an object whoever owns it. Two billion replicas have too many names to look up ahead.
	podNamed   func(name string) (*slim.Pod, bool)
	claimNamed func(name string) (*corev1.PersistentVolumeClaim, bool)
	// ownedClaims are those that the set controls.
	ownedClaims []*corev1.PersistentVolumeClaim
	revisions   revision.Observed
	cooldown    rules.Cooldown
}

type memory struct {
	revisions revision.Memory
	cooldown  rules.Cooldown
}

// member is one of the set's pods.
type member struct {
	*slim.Pod
	ordinal int64
}

// planner is one plan in the making.
type planner struct {
	observed
	plan plan.Plan
	now  time.Time

	// update holds the present template, and current the one that the last finished rollout left.
	update, current *appsv1.ControllerRevision
	// The wanted ordinals run from start up to, but not including, end.
	start, end int64
	// members are all of them, by ordinal. So are their two parts, wanted and surplus.
	members, wanted, surplus []member

	// misowned has the pods with a claim whose owner is not what the retention policy says.
	misowned map[types.UID]bool
	// corrected has the names of those claims.
	corrected map[string]bool
	deleted   map[types.UID]bool
	// replacesStuck is the annotation replace-stuck-pods.
	replacesStuck bool
	// explained is set once the plan tells of the cooldown.
	explained bool
}

func decide(o observed, now time.Time) (plan.Plan, memory) {
	s := &planner{observed: o, now: now, misowned: map[types.UID]bool{}, corrected: map[string]bool{}, deleted: map[types.UID]bool{}}
	if _, usable := o.selector.Requirements(); !usable {
		return s.plan, memory{}
	}
	adoption := rules.Adopt(o.set, o.pods, func(pod *slim.Pod) bool {
		_, named := s.ordinalOf(pod.Name)
		return named && o.selector.Matches(pod.Labels)
	})
	s.plan.Add(adoption.Writes()...)
	history := revision.Record(&s.plan, revision.OfStatefulSet(o.set), o.selector, o.revisions)
	switch {
	case history.Collisions != nil:
		// observedGeneration stays behind: it would vouch for the old updateRevision.
		status := o.set.Status
		status.CollisionCount = history.Collisions
		s.setStatus(status, true)
	case history.Latest != nil && len(adoption.Adopt) == 0:
		s.survey(adoption.Owned)
		s.update = history.Latest
		s.current = cmp.Or(history.Named(s.lastRolledOut()), s.update)
		if o.set.DeletionTimestamp == nil {
			s.cooldown = o.cooldown.After(adoption.Owned, now)
			s.tend()
			history.Trim(&s.plan, adoption.Owned, s.current)
		}
		s.report()
	}
	return s.plan, memory{revisions: history.Memory, cooldown: s.cooldown}
}

func (s *planner) survey(pods []*slim.Pod) {
	if ordinals := s.set.Spec.Ordinals; ordinals != nil {
		s.start = int64(ordinals.Start)
	}
	s.end = s.start + int64(ptr.Deref(s.set.Spec.Replicas, 1))
	for _, pod := range pods {
		ordinal, _ := s.ordinalOf(pod.Name)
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
}

// lastRolledOut names the revision that the last finished rollout left. The status does not always know it.
func (s *planner) lastRolledOut() string {
	reported := s.set.Status.CurrentRevision
	if len(s.members) == 0 {
		return reported
	}
	lowest := s.members[0].revision()
	// A set that is made again over orphaned pods has no status, and a rollout reaches the lowest ordinal last.
	remade := reported == ""
	// The template may have changed again before any pass saw the end of the rollout.
	endedUnseen := s.rolls() && lowest != s.update.Name && s.allReadyOn(lowest)
	if remade || endedUnseen {
		return lowest
	}
	return reported
}

// allReadyOn reports whether the set has exactly its wanted pods, all ready and of that revision.
func (s *planner) allReadyOn(revision string) bool {
	settled := func(m member) bool { return m.ready() && !m.Deleting() && m.revision() == revision }
	return len(s.surplus) == 0 && int64(count(s.wanted, settled)) == s.replicas()
}

// tend plans the pods and their claims.
func (s *planner) tend() {
	s.replacesStuck = optin.Switch(&s.plan, s.set, optin.ReplaceStuckPods)
	s.applyRetention()
	switch {
	case s.recreates() && s.removeOutdated():
	case s.parallel():
		s.scaleAtOnce()
		s.updatePods()
	case s.fillInOrder() && s.shrinkInOrder():
		s.updatePods()
	}
}

func (s *planner) parallel() bool {
	return s.set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement
}

func (s *planner) replicas() int64     { return s.end - s.start }
func (s *planner) wants(m member) bool { return s.start <= m.ordinal && m.ordinal < s.end }

// serving reports whether a pod is available and will stay so.
func (s *planner) serving(m member) bool { return s.available(m) && !m.Deleting() }

func (s *planner) available(m member) bool {
	return m.ready() && m.Available(s.set.Spec.MinReadySeconds, s.now)
}

func (m member) ready() bool { return m.Ready && m.Phase == corev1.PodRunning }

func (m member) revision() string { return m.Labels.Get(appsv1.StatefulSetRevisionLabel) }

func (m member) madeFrom(revision *appsv1.ControllerRevision) bool {
	return m.revision() == revision.Name
}

// full reports whether the plan has as many writes as one pass should make.
func (s *planner) full() bool { return len(s.plan.Writes) >= plan.MaxWrites }

// remove plans to delete a pod. Its claims' owners must be right first, since they decide whether its data goes with it.
func (s *planner) remove(m member) {
	switch {
	case m.Deleting(), s.deleted[m.UID], len(s.deleted) >= plan.MaxWrites:
	case s.misowned[m.UID]:
		s.await("the pod's claims to get the owners that the retention policy asks for", m)
	default:
		s.deleted[m.UID] = true
		write := plan.DeleteObject(m.Pod)
		// A pod that has turned ready since we looked is not stuck after all.
		write.IfUnchanged = s.stuck(m)
		s.plan.Add(s.announced(write, "Delete", m.Name))
	}
}

// await records a wait for pods. Waits for the same thing are one.
func (s *planner) await(what string, members ...member) {
	s.awaitNames(what, plan.FirstNames(members)...)
}

func (s *planner) awaitNames(what string, pods ...string) {
	at := slices.IndexFunc(s.plan.WaitingFor, func(wait plan.Wait) bool { return wait.What == what })
	if at < 0 {
		s.plan.Await(plan.Wait{What: what, Pods: pods})
	} else if wait := &s.plan.WaitingFor[at]; len(wait.Pods) < plan.MaxNames {
		wait.Pods = append(wait.Pods, pods...)
	}
}
