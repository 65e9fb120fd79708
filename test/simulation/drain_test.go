package simulation

import (
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// longestDrain is how many acts a drain may take. Each pod needs a few dozen.
const longestDrain = 5000

// drainWorld is the plain world with cordons, and one Deployment that has spares and a budget. It has three rules:
//
//  1. A ReplicaSet never makes more spares than it may, and at rest it has just that many.
//  2. A drain under a budget that allows no loss ends, and never has fewer ready pods than replicas.
//  3. No spare is left once no node is draining.
type drainWorld struct {
	deployment
	budget *budget
}

func newDrainWorld(seed uint64, tracing bool) *drainWorld {
	w := newEmptyWorld(seed, tracing)
	d := &drainWorld{deployment: deployment{named: named{w, "a", "app0"}, surge: pick(w, 1, 1, 2), unavailable: pick(w, 0, 1)}}
	meta := d.optingIn(optin.Steps, pick(w, "1:manual", "50%:24h"))
	metav1.SetMetaDataAnnotation(&meta, optin.SurgeOnDrain, "true")
	w.server.Create(&appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
		Replicas: new(1 + *d.someReplicas()), Selector: selector(d.name), Template: template(d.name, "v1"),
		RevisionHistoryLimit: new(int32(2)), ProgressDeadlineSeconds: new(int32(60)), MinReadySeconds: pick[int32](w, 0, 0, 2),
		Strategy: appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxSurge: new(intstr.FromInt(d.surge)), MaxUnavailable: new(intstr.FromInt(d.unavailable)),
		}},
	}})
	w.workloads = []workload{d}
	w.addBudgets(w.workloads)
	d.budget = w.budgets[0]
	w.backup = backup{w.server.Version, w.round}
	w.manager = startManager(w)
	return d
}

func (d *drainWorld) step() {
	if d.chance(0.08) {
		d.setCordon(pick(d.world, d.nodes()...), d.chance(0.6))
	}
	d.world.step()
}

func (d *drainWorld) setCordon(node *corev1.Node, cordoned bool) {
	change(d.world, node, func(node *corev1.Node) { node.Spec.Unschedulable = cordoned })
	d.note("node %s is cordoned: %t @%d", node.Name, cordoned, d.server.Version)
}

func (d *drainWorld) isLeaving(pod *corev1.Pod) bool {
	node, found := d.server.Get(object.Node, "", pod.Spec.NodeName).(*corev1.Node)
	return active(pod) && pod.Spec.NodeName != "" && (!found || node.Spec.Unschedulable)
}

// checkWrite bounds a create by the largest size, and the most leaving pods, that its pass can have seen.
func (d *drainWorld) checkWrite(l landed) {
	if l.createdPod(d.name) == nil {
		return
	}
	size := maxOf(states[*appsv1.ReplicaSet](d.world, object.ReplicaSet, l.from.UID, l.seen[object.ReplicaSet]), sizeOf)
	cordoned := anyStateSince(d.world, object.Node, l.seen[object.Node], func(node *corev1.Node) bool { return node.Spec.Unschedulable })
	leaving := anyStateSince(d.world, object.Pod, l.seen[object.Pod], func(pod *corev1.Pod) bool {
		isItsNode := func(node *corev1.Node) bool { return node.Name == pod.Spec.NodeName }
		wasListed := slices.ContainsFunc(d.server.Log[object.Node], func(e apimodel.Event) bool {
			return e.Version <= l.seen[object.Node] && e.Object.GetName() == pod.Spec.NodeName
		})
		mayLookGone := pod.Spec.NodeName != "" && (!wasListed || !slices.ContainsFunc(d.nodes(), isItsNode))
		return object.OwnerOf(pod).UID == l.from.UID && active(pod) && (mayLookGone || slices.ContainsFunc(cordoned, isItsNode))
	})
	if pods := len(d.members(l.from.UID)); pods > size+min(len(leaving), d.surge, size) {
		d.fail("ReplicaSet %s has %d pods, with a size of %d, %d leaving and a surge of %d", l.from.Name, pods, size, len(leaving), d.surge)
	}
}

// anyStateSince returns the objects that have passed a test at a version, or later.
func anyStateSince[T object.API](w *world, kind object.Kind, since int, test func(T) bool) []T {
	passed := map[types.UID]T{}
	for _, e := range w.server.Log[kind] {
		if obj := e.Object.(T); !e.Gone && test(obj) {
			passed[obj.GetUID()] = obj
		} else if e.Version <= since {
			delete(passed, obj.GetUID())
		}
	}
	return slices.Collect(maps.Values(passed))
}

// calmDown finishes the drain with any hold still in place, and then ends the cordons and the steps.
func (d *drainWorld) calmDown() {
	d.note("the faults stop, but for lag and crashes, and the cordoned nodes are drained")
	d.calm = true
	d.landLate()
	d.heal()
	d.addNode()
	d.unblock()
	d.budget.unblock()
	change(d.world, d.budget.get(), func(obj *policyv1.PodDisruptionBudget) {
		obj.Spec.MinAvailable, obj.Spec.MaxUnavailable = nil, new(intstr.FromInt(0))
	})
	for _, pod := range d.labelled() {
		change(d.world, pod, func(pod *corev1.Pod) { delete(pod.Labels, excusedLabel) })
	}
	d.runToRest(everywhere)
	for _, set := range apimodel.List[*appsv1.ReplicaSet](d.server, object.ReplicaSet) {
		pods := d.members(set.UID)
		expect(d.world, "spares at rest", len(pods)-sizeOf(set), min(len(where(pods, d.isLeaving)), d.surge, sizeOf(set)))
		expect(d.world, "replicas in the status", int(set.Status.Replicas), sizeOf(set))
	}
	if d.chance(0.7) {
		d.drainAll()
	}
	for _, node := range d.nodes() {
		d.setCordon(node, false)
	}
	change(d.world, d.get(), func(obj *appsv1.Deployment) {
		delete(obj.Annotations, optin.Steps)
		obj.Spec.Replicas = new(max(1, *obj.Spec.Replicas)) // A rollout that has failed stays so until a pod proves otherwise.
	})
	d.world.calmDown()
}

func (d *drainWorld) drainAll() {
	replicas := int(*d.get().Spec.Replicas)
	for range longestDrain {
		leaving := where(d.labelled(), d.isLeaving)
		if len(leaving) == 0 || d.broken != "" {
			return
		}
		d.actOfDrain(leaving)
		if left := len(where(where(d.labelled(), active), ready)); left < replicas {
			d.fail("a drain has left %d of %d replicas ready", left, replicas)
		}
	}
	d.fail("the drain does not end")
}

func (d *drainWorld) actOfDrain(leaving []*corev1.Pod) {
	d.manager.steps++
	switch n := d.random.IntN(100); {
	case n < 35:
		d.manager.work()
	case n < 65:
		d.manager.deliverSome()
	case n < 78:
		d.advancePods(0.6)
	case n < 85:
		d.clock.SetTime(d.clock.Now().Add(time.Second))
	case n < 99:
		pod := pick(d.world, leaving...)
		if _, err := d.server.GrantEviction(pod); err == nil {
			d.budget.deleteEvicted(pod)
		}
	default:
		d.restart()
	}
}
