package replicaset

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/spares"
)

// nodesRecheck is how often a set that may have spares looks whether the nodes are known again. A list that changes nothing wakes nobody.
const nodesRecheck = 2 * time.Second

// drainFacts is what a set knows of drains, if its Deployment has the annotation surge-on-drain.
type drainFacts struct {
	// deployment is what counts. An old set's copy of the annotation may be stale, and it has none of maxSurge.
	deployment *slim.Deployment
	// isDraining is nil while the nodes are not known, and budgetsOf while the budgets are not.
	isDraining func(node string) bool
	budgetsOf  func(pod *slim.Pod) []*policyv1.PodDisruptionBudget
}

// planSpares returns the set's spares, and tells of them in p. Their events are about the Deployment, where its owner looks.
func planSpares(p *plan.Plan, o observed, active []*slim.Pod, now time.Time) (r spares.Report) {
	if o.drain == nil || o.size() == 0 {
		return r
	}
	d := o.drain.deployment
	var about plan.Plan
	switch limit := spares.Limit(d.Spec.Strategy, d.Spec.Replicas); {
	case !optin.Switch(&about, d, optin.SurgeOnDrain):
	case limit == 0:
		about.Notice(plan.Warning("SurgeIgnored", "%s has no effect, as the strategy allows no pod beyond the replicas. It needs RollingUpdate with a maxSurge above 0", optin.SurgeOnDrain))
	default:
		r = spares.For(o.size(), limit, active, o.drain.isDraining)
		tellOfDrain(&about, o, r)
		if o.drain.isDraining == nil {
			p.Wake(now.Add(nodesRecheck))
		}
	}
	for _, notice := range about.Notices {
		notice.About, notice.AboutUID = plan.Ref{Kind: object.Deployment, Name: d.Name}, d.UID
		p.Notice(notice)
	}
	if r.Wanted > 0 {
		p.Progress = &r
	}
	return r
}

func tellOfDrain(p *plan.Plan, o observed, r spares.Report) {
	if len(r.Leaving) == 0 {
		return
	}
	surge := plan.Normal(string(rules.DrainSurge), "Replica set %s runs spare pods (%d) for those on draining nodes (%d)", o.set.Name, r.Wanted, len(r.Leaving))
	surge.LogAs = "Running spare pods"
	p.Notice(surge)

	replicas := ptr.Deref(o.drain.deployment.Spec.Replicas, 1)
	holdsBack := func(budget *policyv1.PodDisruptionBudget) bool { return spares.AllowsNoLoss(budget, replicas) }
	if o.drain.budgetsOf != nil && !slices.ContainsFunc(o.drain.budgetsOf(r.Leaving[0]), holdsBack) {
		p.Notice(plan.Warning("DrainUnguarded", "No PodDisruptionBudget makes a drain wait for the spare pods. Give the pods one with maxUnavailable: 0"))
	}
}

// leavingFirst ranks the pods that a drain will take anyway before the others.
func leavingFirst(leaving []*slim.Pod) criterion {
	isLeaving := sets.New(leaving...).Has
	return criterion{"its node is draining", func(a, b *slim.Pod) int { return rules.FalseFirst(!isLeaving(a), !isLeaving(b)) }}
}

// withoutSpares takes a set's spares out of its counts. With the true ones, a rollout would wait for ever
// for a scale-down to show, and an autoscaler would divide by too many replicas.
func withoutSpares(status appsv1.ReplicaSetStatus, present int) appsv1.ReplicaSetStatus {
	status.Replicas -= rules.Int32(present)
	for _, count := range []*int32{&status.FullyLabeledReplicas, &status.ReadyReplicas, &status.AvailableReplicas} {
		*count = min(*count, status.Replicas)
	}
	return status
}
