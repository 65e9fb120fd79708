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
	// siblings are all the ReplicaSets with the same controller, and relatedPods their pods, which are listed only for a scale-down.
	siblings    []*slim.ReplicaSet
	relatedPods []*slim.Pod
	// nodes is called only for a balanced scale-down. It is nil for a ReplicationController, whose scale-downs are not balanced.
	nodes func() []*slim.Node
	// labelUnused, if set, reports whether it is known that no node has a label.
	labelUnused func(label string) bool
	// drain is nil unless the set's Deployment has the annotation surge-on-drain.
	drain    *drainFacts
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

type podGroups struct {
	active, terminating, terminal []*slim.Pod
}

// groupPods groups the owner's pods. Only active pods are adopted or released.
func groupPods(o observed) (podGroups, rules.Adoption[*slim.Pod]) {
	var pods podGroups
	var candidates []*slim.Pod
	for _, pod := range o.pods {
		switch {
		case pod.Active():
			candidates = append(candidates, pod)
		case pod.Owner().UID != o.set.UID || !o.selector.Matches(pod.Labels):
			// An inactive pod that is an orphan, or no longer matches, counts for nothing.
		case pod.Terminating():
			pods.terminating = append(pods.terminating, pod)
		default:
			pods.terminal = append(pods.terminal, pod)
		}
	}
	adoption := rules.Adopt(o.owner, candidates, rules.Matching[*slim.Pod](o.selector))
	pods.active = adoption.Owned
	return pods, adoption
}

func decide(o observed, now time.Time) (plan.Plan, rules.Cooldown) {
	if _, usable := o.selector.Requirements(); !usable {
		return plan.Plan{}, o.cooldown
	}
	pods, adoption := groupPods(o)
	p := plan.Plan{Writes: adoption.Writes()}

	var balanceLabel string
	if o.nodes != nil {
		balanceLabel = optin.LabelKey(&p, o.owner, optin.BalanceScaleDown)
		checkBalanceLabel(&p, o, balanceLabel)
	}
	cooldown := o.cooldown.After(slices.Concat(pods.active, pods.terminal), now)
	spare := planSpares(&p, o, pods.active, now)
	switch missing := o.size() + spare.Wanted - len(pods.active); {
	case o.set.DeletionTimestamp != nil, len(adoption.Adopt) > 0:
		// A set that is being deleted keeps its pods as they are, and one that is adopting does not know its count yet.
	case missing > 0:
		if len(cooldown.Delayed) > 0 {
			cooldown.Explain(&p)
		}
		p.Add(creates(o, max(0, missing-len(cooldown.Delayed)))...)
	case missing < 0:
		for _, victim := range victims(o, pods.active, spare.Leaving, -missing, balanceLabel, now) {
			p.Add(rules.DeletePod(victim.pod).Because(shrinkReason(o), victim.why))
		}
	}
	planStatus(&p, o, pods, spare, conditions(p.Writes, o, now), now)
	return p, cooldown
}

func creates(o observed, n int) []plan.Write {
	create := rules.CreatePod(rules.NewPod(o.owner, &o.set.Spec.Template), "").Expecting(rules.Adoptable, rules.SelectedBy(o.selector))
	return slices.Repeat([]plan.Write{create}, min(n, plan.MaxListed))
}
