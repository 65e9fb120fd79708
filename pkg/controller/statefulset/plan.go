package statefulset

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/check"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

// observed is all that the planner knows.
type observed struct {
	set      *appsv1.StatefulSet
	selector labels.Selector
	// pods are the set's own pods, and the orphans that match its selector.
	pods []*slim.Pod
	// podNamed and claimNamed find an object whoever owns it. They are functions because a set
	// may ask for two billion replicas, which is too many names to look up in advance.
	podNamed   func(name string) (*slim.Pod, bool)
	claimNamed func(name string) (*corev1.PersistentVolumeClaim, bool)
	// ownedClaims are the claims that name the set as their controller.
	ownedClaims []*corev1.PersistentVolumeClaim
	revisions   revision.Observed
	feedback    plan.Feedback
	cooldown    rules.Cooldown
	readiness   rollout.Nodes
	checks      *check.Observed
	// preview is true if the plan is only to be shown.
	preview       bool
	rolloutMemory rollout.Memory
}

// memory is what one pass leaves for the next.
type memory struct {
	revisions revision.Memory
	cooldown  rules.Cooldown
	rollout   rollout.Memory
}

// decide plans one pass. Pods are left alone until all orphans are adopted and the template is recorded as a revision.
func decide(o observed, now time.Time) (plan.Plan, memory) {
	var p plan.Plan
	if _, usable := o.selector.Requirements(); !usable {
		return p, memory{}
	}
	adoption := rules.Adopt(o.set, o.pods, func(pod *slim.Pod) bool {
		_, hasOrdinal := ordinalOf(o.set, pod.Name)
		return hasOrdinal && o.selector.Matches(pod.Labels)
	})
	p.Add(adoption.Writes()...)
	history := revision.Record(&p, revision.OfStatefulSet(o.set), o.selector, o.revisions)
	next := memory{revisions: history.Memory, cooldown: o.cooldown, rollout: o.rolloutMemory}
	if history.Collisions != nil {
		// observedGeneration stays, or the status would say that the old updateRevision has the present template.
		status := o.set.Status
		status.CollisionCount = history.Collisions
		p.SetStatus(withStatus(o.set, status), plan.Urgent)
		return p, next
	}
	if history.Latest == nil || len(adoption.Adopt) > 0 {
		return p, next
	}

	deleting, replacesStuck, sizes := o.set.DeletionTimestamp != nil, false, claimSizes(nil)
	if !deleting {
		next.cooldown = o.cooldown.After(adoption.Owned, now)
		replacesStuck, sizes = optin.Switch(&p, o.set, optin.ReplaceStuckPods), readClaimSizes(&p, o.set)
	}
	s := newSnapshot(o, adoption.Owned, &history, replacesStuck, now)
	s.sizes = sizes
	var verdict rollout.Verdict
	if !deleting {
		verdict = s.askRollout(&p)
		next.rollout = verdict.Memory
		history.Store(&p, verdict.Notes)
		s = s.toward(verdict.Target)
		d := s.applyRetention()
		d.add(s.planPods(next.cooldown))
		d.addTo(&p, o.set, next.cooldown)
		p.Add(history.Trim(adoption.Owned, append(verdict.Keep, s.currentRevision.Name)...)...)
		p.Add(verdict.Writes...)
	}
	if unavailable := s.unavailable(); len(unavailable) > 0 && len(p.WaitingFor) == 0 {
		p.Await(plan.Wait{What: "pods to become available", Pods: plan.FirstNames(unavailable)})
	}
	s.growClaims(&p)
	p.Wake(s.nextAvailableAt())
	if status := s.status(verdict.Condition); !equality.Semantic.DeepEqual(o.set.Status, status) {
		p.SetStatus(withStatus(o.set, status), plan.UrgentIf(urgent(o.set.Status, status) || s.rolloutComplete()))
	}
	return p, next
}

// planPods picks the rule that the set's update strategy and pod management policy call for.
func (s *snapshot) planPods(cooldown rules.Cooldown) decision {
	switch {
	case s.recreates() && slices.ContainsFunc(s.members, s.outdated):
		return s.planRecreate()
	case s.parallel():
		return s.planParallel(cooldown)
	default:
		return s.planOrdered(cooldown)
	}
}
