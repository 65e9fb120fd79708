package deployment

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// observed is all that the planner knows.
type observed struct {
	deployment *appsv1.Deployment
	selector   labels.Selector
	// sets are the Deployment's, and the orphans that match.
	sets []*appsv1.ReplicaSet
	// pods are those of the sets. Only Recreate, and a rollout that is overdue, need them.
	pods     []*slim.Pod
	feedback plan.Feedback
	memory
}

// memory is what one pass leaves for the next.
type memory struct {
	last lastWrite
	// overdueSince is when a timeout was first put off for a ReplicaSet's status.
	overdueSince time.Time
	// offeredAt is the Deployment's resourceVersion when terminatingReplicas was last offered to the server.
	offeredAt string
}

func decide(o observed, now time.Time) (plan.Plan, memory) {
	d := o.deployment
	if _, usable := o.selector.Requirements(); !usable {
		return refuseSelector(d), memory{}
	}
	adoption := rules.Adopt(d, o.sets, rules.Matching[*appsv1.ReplicaSet](o.selector))
	if len(adoption.Adopt) > 0 {
		return plan.Plan{Writes: adoption.Writes()}, o.memory
	}
	r := newRollout(o, adoption.Owned, now)
	r.plan.Add(adoption.Release...)
	optin.LabelKey(r.plan, d, optin.BalanceScaleDown) // The ReplicaSet acts on it, but a warning belongs here too.

	steering, rollingOut := r.steering(), false
	switch revision, rollBack := rollbackRevision(d); {
	case d.DeletionTimestamp != nil:
		r.report(false)
		return *r.plan, r.remember
	case d.Spec.Paused:
		steering.scale()
		r.plan.Await(plan.Wait{What: "the rollout to be resumed"})
	case rollBack:
		return plan.Plan{Writes: []plan.Write{r.rollBack(revision)}}, o.memory
	case r.replicasChanged():
		steering.scale()
	case recreates(d):
		rollingOut = true
		steering.recreate()
	default:
		rollingOut = true
		steering.roll()
	}
	r.remember.last = r.writeSets()
	if d.Spec.Paused || rollingOut && r.complete(r.counts()) {
		r.trimHistory()
	}
	r.report(rollingOut)
	return *r.plan, r.remember
}

func refuseSelector(d *appsv1.Deployment) plan.Plan {
	var p plan.Plan
	p.Notice(plan.Warning("SelectingAll", "This deployment is selecting all pods. A non-empty selector is required."))
	if d.Status.ObservedGeneration != d.Generation {
		updated := *d
		updated.Status.ObservedGeneration = d.Generation
		p.SetStatus(&updated, true)
	}
	return p
}

func recreates(d *appsv1.Deployment) bool {
	return d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
}
