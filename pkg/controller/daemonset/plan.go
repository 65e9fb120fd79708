package daemonset

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/check"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

// observed is all that the planner knows.
type observed struct {
	set      *appsv1.DaemonSet
	selector labels.Selector
	nodes    []*slim.Node
	// pods are the set's own pods, and the orphans that match its selector.
	pods      []*slim.Pod
	revisions revision.Observed
	feedback  plan.Feedback
	backoffs  backoffs
	readiness rollout.Nodes
	checks    *check.Observed
	// preview is true if the plan is only to be shown.
	preview       bool
	rolloutMemory rollout.Memory
}

// memory is what one pass leaves for the next.
type memory struct {
	revisions revision.Memory
	backoffs  backoffs
	rollout   rollout.Memory
}

// decide plans one pass. Pods are left alone until it is settled which are the set's, and the template is recorded as a revision.
func decide(o observed, now time.Time) (plan.Plan, memory) {
	var p plan.Plan
	next := memory{revisions: o.revisions.Memory, backoffs: o.backoffs, rollout: o.rolloutMemory}
	if _, usable := o.selector.Requirements(); !usable {
		p.Notice(plan.Warning("SelectingAll", "This daemon set is selecting all pods. A non-empty selector is required.").As(plan.Blocking))
		return p, next
	}
	if o.set.DeletionTimestamp != nil {
		return p, next
	}
	adoption := rules.Adopt(o.set, o.pods, cachedByLabels(func(set slim.Labels) bool { return o.selector.Matches(set) }))
	p.Add(adoption.Writes()...)
	history := revision.Record(&p, revision.OfDaemonSet(o.set), o.selector, o.revisions)
	next.revisions = history.Memory
	if history.Collisions != nil {
		status := o.set.Status
		status.CollisionCount = history.Collisions
		p.SetStatus(withStatus(o.set, status), plan.Urgent)
		return p, next
	}
	// A pod must be released before it is replaced, or its node would have two pods of this set.
	if history.Latest == nil || len(adoption.Adopt)+len(adoption.Release) > 0 {
		return p, next
	}

	// The status is about the set's template, whatever the target gives each node.
	latest := newSnapshot(o, adoption.Owned, &history, now)
	verdict := latest.askRollout(&p, &history)
	next.rollout = verdict.Memory
	history.Store(&p, verdict.Notes)
	s := latest.toward(verdict.Target, &history)
	next.backoffs = o.backoffs.after(o.set.Generation, s.hosts, now)
	if delayed := next.backoffs.delayed(s.hosts); len(delayed.Delayed) > 0 {
		delayed.Explain(&p)
	}
	d := s.removeMisplaced()
	d.add(s.removeEnded(next.backoffs))
	d.add(s.planStrategy())
	d.add(waitFor("nodes to have an available pod", s.unavailable()))
	p.Add(s.writes(d)...)
	for _, wait := range d.waits {
		p.Await(wait)
	}
	p.Add(history.Trim(adoption.Owned, verdict.Keep...)...)
	p.Add(verdict.Writes...)
	p.Wake(s.nextAvailableAt())
	if status := latest.status(verdict.Condition); !equality.Semantic.DeepEqual(o.set.Status, status) {
		p.SetStatus(withStatus(o.set, status), plan.UrgentIf(urgent(o.set.Status, status)))
	}
	return p, next
}

// planStrategy picks the rule that the set's update strategy calls for.
func (s *snapshot) planStrategy() decision {
	switch maxSurge, maxUnavailable := s.budgets(); {
	case s.set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateDaemonSetStrategyType:
		return s.planOnDelete()
	case maxSurge > 0:
		return s.planSurge(maxSurge)
	default:
		return s.planRolling(maxUnavailable)
	}
}

// budgets are those of a rolling update. maxUnavailable counts only without surge.
func (s *snapshot) budgets() (maxSurge, maxUnavailable int) {
	limits := ptr.Deref(s.set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
	return int(rules.Budget(limits.MaxSurge, int64(max(s.desired, 1)), rules.RoundUp)),
		max(1, int(rules.Budget(limits.MaxUnavailable, int64(s.desired), rules.RoundUp)))
}
