package replicaset

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// observed is all that the planner knows.
type observed struct {
	// owner is the ReplicaSet, or the ReplicationController that set stands for.
	owner    object.API
	set      *appsv1.ReplicaSet
	selector labels.Selector
	// pods are the owner's, and the orphans that match.
	pods []*slim.Pod
	// family are the pods of all ReplicaSets with the same controller. They are needed only for a scale-down.
	family []*slim.Pod
	// nodes is called only for a balanced scale-down, and is nil for a ReplicationController, which has none.
	nodes    func() []*slim.Node
	feedback plan.Feedback
	cooldown rules.Cooldown
}

func (o observed) size() int { return int(ptr.Deref(o.set.Spec.Replicas, 1)) }

func (o observed) mayShrink() bool {
	active := 0
	for _, pod := range o.pods {
		if pod.Active() {
			active++
		}
	}
	return active > o.size()
}

// census is the owner's pods, by what they count for.
type census struct {
	active, terminating, terminal []*slim.Pod
}

func decide(o observed, now time.Time) (plan.Plan, rules.Cooldown) {
	var p plan.Plan
	var pods census
	var candidates []*slim.Pod
	for _, pod := range o.pods {
		switch {
		case pod.Active():
			candidates = append(candidates, pod)
		case pod.Owner().UID != o.set.UID || !o.selector.Matches(pod.Labels):
		case pod.Terminating():
			pods.terminating = append(pods.terminating, pod)
		default:
			pods.terminal = append(pods.terminal, pod)
		}
	}
	if _, usable := o.selector.Requirements(); !usable {
		return p, o.cooldown
	}
	adoption := rules.Adopt(o.owner, candidates, rules.Matching[*slim.Pod](o.selector))
	pods.active = adoption.Owned
	p.Add(adoption.Writes()...)

	var balanceLabel string
	if o.nodes != nil {
		balanceLabel = optin.LabelKey(&p, o.owner, optin.BalanceScaleDown)
	}
	cooldown := o.cooldown.After(slices.Concat(pods.active, pods.terminal), now)
	switch missing := o.size() - len(pods.active); {
	case o.set.DeletionTimestamp != nil, len(adoption.Adopt) > 0:
	case missing > 0:
		grow(&p, o, missing, cooldown)
	case missing < 0:
		for _, victim := range victims(o, pods.active, min(-missing, plan.MaxWrites), balanceLabel, now) {
			p.Add(rules.DeletePod(victim))
		}
	}
	report(&p, o, pods, now)
	return p, cooldown
}

func grow(p *plan.Plan, o observed, missing int, cooldown rules.Cooldown) {
	if len(cooldown.Held) > 0 {
		cooldown.Explain(p)
		missing = max(0, missing-len(cooldown.Held))
	}
	create := rules.CreatePod(rules.NewPod(o.owner, &o.set.Spec.Template), "").Expecting(rules.Adoptable, rules.SelectedBy(o.selector))
	p.Add(slices.Repeat([]plan.Write{create}, min(missing, plan.MaxWrites))...)
}
