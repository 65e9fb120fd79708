package simulation

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

// longestBackOff is how long the manager may wait after a request has failed.
const longestBackOff = 30 * time.Second

// spent reports whether a pod's eviction has used up its place in the budget. Only an eviction that has timed out gives the place back.
func (b *budget) spent(pod types.UID) bool {
	g := b.grants[pod]
	return g != nil && (g.done || b.clock.Since(g.at) < deletionTimeout)
}

// mayLookHealthy counts the pods that the manager may take for healthy if its cache has reached the version since:
// those that were healthy at that version or later, and were not evicted.
func (b *budget) mayLookHealthy(obj *policyv1.PodDisruptionBudget, since int) int {
	healthy := map[types.UID]bool{}
	for _, e := range b.server.Log[object.Pod] {
		pod := e.Object.(*corev1.Pod)
		isHealthy := !e.Gone && pod.DeletionTimestamp == nil && ready(pod) && !b.spent(pod.UID) && apimodel.Selects(obj, pod)
		if isHealthy {
			healthy[pod.UID] = true
		} else if e.Version <= since {
			delete(healthy, pod.UID)
		}
	}
	return len(healthy)
}

// checkWrite checks that no eviction is handed out twice, however far behind the watches are.
func (b *budget) checkWrite(l landed) {
	obj, isBudget := l.after.(*policyv1.PodDisruptionBudget)
	if !isBudget || obj.Name != b.name || obj.Status.DisruptionsAllowed == 0 {
		return
	}
	status, healthy := obj.Status, b.mayLookHealthy(obj, l.seen[object.Pod])
	if int(status.CurrentHealthy) > healthy || int(status.DisruptionsAllowed) > healthy-int(status.DesiredHealthy) {
		b.fail("budget %s has %s, but only %d of its pods are healthy and not evicted", b, brief(obj), healthy)
	}
}

// noteFailure excuses a budget's status for as long as its passes may be backing off. A conflict is no excuse.
func (k *worker) noteFailure(err error) {
	if err == nil || apierrors.IsConflict(err) || k.Loop.Kind != object.PodDisruptionBudget {
		return
	}
	for _, b := range k.budgets {
		if k.Key.Namespace == b.namespace && k.Key.Name == b.name {
			b.lastFailure = k.clock.Now()
		}
	}
}

// justifiedByCaches is the most that the budget may allow, going by what the manager has been told. There is no bound
// while the manager has not had its chance to write. Waiting for a timer of its own is no such excuse.
func (b *budget) justifiedByCaches() int {
	m, obj := b.manager, b.get()
	m.FireTimers(m.clock.Now())
	isOurs := func(t driver.Task) bool { return t.Key == object.KeyOf(obj) }
	busy := slices.ContainsFunc(m.Queue, isOurs) || slices.ContainsFunc(m.running, func(k *worker) bool { return isOurs(k.Task) })
	blind := slices.ContainsFunc(m.Feeds, func(f *driver.Feed) bool {
		return f.MustList() || (f.Kind() == object.PodDisruptionBudget && f.Behind())
	})
	if busy || blind || m.crashed || b.clock.Since(b.lastFailure) <= longestBackOff {
		return math.MaxInt
	}
	desired := int(obj.Status.DesiredHealthy)
	if _, wanted, known := b.demand(); known && !slices.ContainsFunc(m.Feeds, (*driver.Feed).Behind) {
		desired = wanted
	}
	return max(0, b.mayLookHealthy(obj, m.seen()[object.Pod])-desired)
}

// demand works out expectedPods and desiredHealthy from the server's objects. known is false if they depend on
// an owner that no watch shows.
func (b *budget) demand() (expected, desired int, known bool) {
	spec, pods := b.get().Spec, b.selected()
	if spec.MinAvailable != nil && spec.MinAvailable.Type == intstr.Int {
		return len(pods), spec.MinAvailable.IntValue(), true
	}
	counted := map[types.UID]bool{}
	for _, pod := range where(pods, func(pod *corev1.Pod) bool { return object.OwnerOf(pod).UID != "" }) {
		owner := b.ownerOf(pod)
		if owner == nil || apimodel.ReplicasOf(owner) == nil {
			return 0, 0, false
		}
		if above := b.ownerOf(owner); above != nil {
			owner = above
		}
		if !counted[owner.GetUID()] {
			counted[owner.GetUID()], expected = true, expected+int(*apimodel.ReplicasOf(owner))
		}
	}
	if spec.MinAvailable != nil {
		return expected, scaled(spec.MinAvailable, expected), true
	}
	return expected, max(0, expected-scaled(spec.MaxUnavailable, expected)), true
}

func scaled(value *intstr.IntOrString, total int) int {
	pods, _ := intstr.GetScaledValueFromIntOrPercent(value, total, true)
	return pods
}

func (b *budget) ownerOf(obj object.API) object.API {
	ref := object.OwnerOf(obj)
	if owner := b.find(ref.Kind, ref.Name); owner != nil && owner.GetUID() == ref.UID {
		return owner
	}
	return nil
}

func (b *budget) checkAtRest() {
	type counts struct{ healthy, desired, expected, allowed, entries, generation int }
	obj := b.get()
	want := counts{healthy: len(where(b.selected(), func(pod *corev1.Pod) bool { return active(pod) && ready(pod) })), generation: int(obj.Generation)}
	if want.expected, want.desired, _ = b.demand(); want.expected > 0 {
		want.allowed = max(0, want.healthy-want.desired)
	}
	s := obj.Status
	got := counts{int(s.CurrentHealthy), int(s.DesiredHealthy), int(s.ExpectedPods), int(s.DisruptionsAllowed), len(s.DisruptedPods), int(s.ObservedGeneration)}
	expect(b.world, "the status of budget "+b.String(), got, want)
}
