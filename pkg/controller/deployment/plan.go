package deployment

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/check"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// observed is all that the planner knows.
type observed struct {
	deployment *appsv1.Deployment
	// template is the Deployment's, encoded.
	template slim.Template
	selector labels.Selector
	// sets are the Deployment's, and the orphans that match.
	sets []*slim.ReplicaSet
	// pods are those of the sets. Only Recreate, package rollout and a rollout that is overdue need them.
	pods     []*slim.Pod
	nodes    rollout.Nodes
	checks   *check.Observed
	feedback plan.Feedback
	// preview is true if the plan is only to be shown.
	preview bool
	memory  memory
}

// memory is what one pass leaves for the next.
type memory struct {
	last lastWrite
	// currentSeen is the current ReplicaSet as the last pass saw it, or zero if that set might have been about to lose a pod.
	currentSeen sizeSeen
	// overdueSince is when a timeout was first put off to let a ReplicaSet's status catch up.
	overdueSince time.Time
	// offeredAt is the Deployment's resourceVersion when we last tried to add terminatingReplicas to its status.
	offeredAt string
	rollout   rollout.Memory
}

// setPlan is what a pass has decided about the ReplicaSets. The writes and the status both follow from it.
type setPlan struct {
	sizing
	// rollingOut is true if the strategy chose the sizes, and false if the Deployment is paused, scaled or deleted.
	rollingOut bool
	verdict    rollout.Verdict
	// unselectable is true if no ReplicaSet can be made for the template, because the selector would not match it.
	unselectable bool
	// collided is true if another ReplicaSet has the name of the one to create.
	collided bool
	// alteredFrom is the value of alteredKey that the current ReplicaSet should have, or "".
	alteredFrom string
}

func decide(o observed, now time.Time) (plan.Plan, memory) {
	d := o.deployment
	if _, usable := o.selector.Requirements(); !usable {
		return refuseSelector(d), memory{}
	}
	adoption := rules.Adopt(d, o.sets, rules.Matching[*slim.ReplicaSet](o.selector))
	if len(adoption.Adopt) > 0 {
		return plan.Plan{Writes: adoption.Writes()}, o.memory
	}
	r := newSnapshot(o, adoption.Owned, now)
	mayRollBack := d.DeletionTimestamp == nil && !d.Spec.Paused
	if revision, asked := rollbackRevision(d); asked && mayRollBack {
		return plan.Plan{Writes: []plan.Write{r.rollBack(revision)}}, o.memory
	}

	p := plan.Plan{Writes: adoption.Release}
	optin.LabelKey(&p, d, optin.BalanceScaleDown) // The ReplicaSet controller acts on this annotation, but a bad value deserves a warning here too.
	verdict := r.askRollout(&p)
	if d.DeletionTimestamp != nil {
		status := r.nextStatus(setPlan{verdict: verdict})
		status.addTo(&p)
		return p, memory{offeredAt: status.offeredAt}
	}

	s := r.planSets(verdict)
	status := r.nextStatus(s)
	writes, last := r.setWrites(s)
	deletes, deleteWaits := r.trimHistory(s, writes)
	p.Add(slices.Concat(writes, deletes, verdict.Writes)...)
	for _, wait := range slices.Concat(s.waits, deleteWaits) {
		p.Await(wait)
	}
	if s.alteredFrom != "" {
		p.Notice(plan.Warning("TemplateAltered",
			"An admission webhook or policy changes the template of replica set %q but not that of the deployment. It is used as stored.", r.current.Name))
	}
	if s.unselectable {
		p.Notice(plan.Warning("SelectingHash", "No replica set is created, as the selector would not match its label %s. Create the deployment again without that label in its selector.",
			appsv1.DefaultDeploymentUniqueLabelKey).As(plan.Blocking))
	}
	status.addTo(&p)
	return p, memory{
		last: last, currentSeen: r.currentSeen(), overdueSince: status.deadline.overdueSince, offeredAt: status.offeredAt, rollout: verdict.Memory,
	}
}

// planSets picks the strategy that sizes the ReplicaSets in this pass.
func (r *snapshot) planSets(verdict rollout.Verdict) setPlan {
	t := r.target(verdict.Target)
	s := setPlan{verdict: verdict, alteredFrom: r.alteredFrom()}
	switch {
	case verdict.Target.Provisional:
		s.waits = []plan.Wait{{What: "the beginning of the rollout to be recorded"}}
		return s
	case r.deployment.Spec.Paused:
		s.sizing = r.scale(t)
		s.waits = append(s.waits, plan.Wait{What: "the rollout to be resumed"})
	case r.current == nil && !r.selector.Matches(labels.Set(r.newReplicaSet().Labels)):
		// Each new set would be released at once and made again, so the pods stay as they are.
		s.sizing, s.unselectable = r.scale(t), true
		return s
	case t.split != nil:
		s.sizing, s.rollingOut = r.rollToSplit(t), true
	case r.replicasChanged():
		s.sizing = r.scale(t)
	case recreates(r.deployment):
		s.sizing, s.rollingOut = r.recreate(t), true
	default:
		s.sizing, s.rollingOut = r.roll(t), true
	}
	s.sizing = r.leavingRoomForUnknownCreate(r.withCurrentSet(s.sizing, t))
	s.collided = s.create != nil && r.nameTaken(s.create.Name)
	return s
}

func refuseSelector(d *appsv1.Deployment) plan.Plan {
	var p plan.Plan
	p.Notice(plan.Warning("SelectingAll", "This deployment is selecting all pods. A non-empty selector is required.").As(plan.Blocking))
	if d.Status.ObservedGeneration != d.Generation {
		updated := *d
		updated.Status.ObservedGeneration = d.Generation
		p.SetStatus(&updated, plan.Urgent)
	}
	return p
}

func recreates(d *appsv1.Deployment) bool {
	return d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
}
