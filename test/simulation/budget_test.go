package simulation

import (
	"context"
	"slices"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

const (
	// shareWithBudgets is the share of the seeds that have budgets. The others do not pay for their controller.
	shareWithBudgets = 0.2
	// The server gives up on an eviction after longestEviction, and the controller after deletionTimeout.
	longestEviction = time.Minute
	deletionTimeout = 2 * time.Minute
	// excusedLabel takes a pod out of its budget, while the pod keeps its owner.
	excusedLabel = "excused"
)

// budget is a PodDisruptionBudget over the pods of one workload, and the drain that evicts them.
type budget struct {
	named
	// scalable is false for a workload whose pods' owners have no scale.
	scalable bool
	// grants are the evictions that were charged to the budget, by the pod.
	grants map[types.UID]*grant
	// lastFailure is when a request of the budget's passes last failed.
	lastFailure time.Time
}

type grant struct {
	at time.Time
	// abandoned is true if the server will never delete the pod, and done once it has deleted it.
	abandoned, done bool
}

// addBudgets gives each of the workloads a budget.
func (w *world) addBudgets(workloads []workload) {
	for _, covered := range workloads {
		b := &budget{named: covered.place(), grants: map[types.UID]*grant{}}
		b.scalable = slices.ContainsFunc([]object.Kind{object.Deployment, object.ReplicaSet, object.StatefulSet}, func(kind object.Kind) bool {
			return b.find(kind, b.name) != nil
		})
		w.server.Create(&policyv1.PodDisruptionBudget{ObjectMeta: b.meta(), Spec: b.someSpec()})
		w.budgets, w.workloads = append(w.budgets, b), append(w.workloads, b)
	}
	w.laggard = pick(w, w.laggard, object.Pod, object.PodDisruptionBudget)
}

func (b *budget) get() *policyv1.PodDisruptionBudget {
	return b.find(object.PodDisruptionBudget, b.name).(*policyv1.PodDisruptionBudget)
}

func (b *budget) someSpec() policyv1.PodDisruptionBudgetSpec {
	spec := policyv1.PodDisruptionBudgetSpec{Selector: selector(b.name)}
	spec.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: excusedLabel, Operator: metav1.LabelSelectorOpDoesNotExist}}
	if value := intstr.Parse(pick(b.world, "0", "1", "1", "2", "50%")); b.chance(0.6) {
		spec.MinAvailable = &value
	} else {
		spec.MaxUnavailable = &value
	}
	return spec
}

func (b *budget) edit() {
	if b.chance(0.15) {
		clear(b.grants)
		b.remake(b.get())
		return
	}
	change(b.world, b.get(), func(obj *policyv1.PodDisruptionBudget) { obj.Spec = b.someSpec() })
	b.note("budget %s wants %v, or at most %v lost @%d", b, b.get().Spec.MinAvailable, b.get().Spec.MaxUnavailable, b.server.Version)
}

func (b *budget) selected() []*corev1.Pod {
	obj := b.get()
	return where(b.pods(), func(pod *corev1.Pod) bool { return apimodel.Selects(obj, pod) })
}

// drain is one step of whoever evicts the budget's pods.
func (b *budget) drain() {
	b.finishEvictions(0.5)
	if b.chance(0.5) {
		for range 10 {
			b.manager.work()
		}
	}
	pods := where(b.selected(), func(pod *corev1.Pod) bool { return active(pod) && object.OwnerOf(pod).UID != bystander })
	if len(pods) == 0 {
		return
	}
	pod := pick(b.world, pods...)
	if b.chance(0.1) && b.grants[pod.UID] == nil {
		b.excuse(pod)
		return
	}
	b.evict(pod)
}

func (b *budget) excuse(pod *corev1.Pod) {
	change(b.world, pod, func(pod *corev1.Pod) { pod.Labels[excusedLabel] = "true" })
	b.note("pod %s leaves its budget @%d", qualified(pod), b.server.Version)
}

func (b *budget) evict(pod *corev1.Pod) {
	before, justified := b.get(), b.justifiedByCaches()
	charged, err := b.server.GrantEviction(pod)
	b.note("a user evicts pod %s, charged: %t, %s", qualified(pod), charged, outcome(err, b.server.Version))
	switch {
	case charged:
		if allowed := int(before.Status.DisruptionsAllowed); allowed > justified {
			b.fail("budget %s allowed %d evictions, though the manager knew that it should allow %d", b, allowed, justified)
		}
		b.grants[pod.UID] = &grant{at: b.server.Now().Time, abandoned: b.chance(0.15)}
		b.finishEvictions(0.5)
	case err == nil:
		b.deleteEvicted(pod)
	}
}

// finishEvictions deletes the pods whose eviction the server is still working on, each with the given probability.
func (b *budget) finishEvictions(chance float64) {
	for _, pod := range b.pods() {
		if g := b.grants[pod.UID]; g != nil && !g.done && !g.abandoned && b.clock.Since(g.at) < longestEviction && b.chance(chance) {
			g.done = true
			b.deleteEvicted(pod)
		}
	}
}

func (b *budget) deleteEvicted(pod *corev1.Pod) {
	b.round.losses++
	b.server.Remove(pod, b.chance(0.3))
	b.note("the evicted pod %s is deleted @%d", qualified(pod), b.server.Version)
}

// unblock finishes the evictions, and removes whatever would make the controller poll a scale for ever.
func (b *budget) unblock() {
	b.finishEvictions(1)
	for _, pod := range b.selected() {
		if object.OwnerOf(pod).UID == bystander {
			b.excuse(pod)
		}
	}
	if !b.scalable {
		change(b.world, b.get(), func(obj *policyv1.PodDisruptionBudget) {
			obj.Spec.MinAvailable, obj.Spec.MaxUnavailable = new(intstr.FromInt(1)), nil
		})
	}
}

// Answer reads at once. The bystander's owner is a custom resource, whose scale has a single pod.
func (k *worker) Answer(_ context.Context, namespace string, question plan.Question) (runtime.Object, error) {
	if k.faulty() {
		return nil, timedOut()
	}
	if wanted, isScale := question.(rules.ScaleOf); isScale && wanted.Group == "example.com" {
		return &object.Scale{Scale: autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{UID: bystander}, Spec: autoscalingv1.ScaleSpec{Replicas: 1}}}, nil
	}
	return driver.Answer(k.server, namespace, question)
}
