package simulation

import (
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

func (n named) someReplicas() *int32 { return new(n.random.Int32N(6)) }
func (n named) someImage() string    { return pick(n.world, "v1", "v2", "v3", brokenImage) }

// optingIn returns metadata in which each of the given annotations is set with a probability of one half.
func (n named) optingIn(keysAndValues ...string) metav1.ObjectMeta {
	m := n.meta()
	for pair := range slices.Chunk(keysAndValues, 2) {
		if n.chance(0.5) {
			metav1.SetMetaDataAnnotation(&m, pair[0], pair[1])
		}
	}
	return m
}

type replicaSet struct{ named }

func newReplicaSet(n named) workload {
	r := replicaSet{n}
	n.server.Create(&appsv1.ReplicaSet{ObjectMeta: r.optingIn(optin.BalanceScaleDown, zoneLabel), Spec: appsv1.ReplicaSetSpec{
		Replicas: r.someReplicas(), Selector: selector(n.name), Template: template(n.name, "v1"),
	}})
	return r
}

func (r replicaSet) get() *appsv1.ReplicaSet {
	return r.find(object.ReplicaSet, r.name).(*appsv1.ReplicaSet)
}

func (r replicaSet) edit() {
	switch pods := r.podsOf(r.get().UID); {
	case r.chance(0.1):
		r.remake(r.get())
	case r.chance(0.2):
		r.note("a user adds an orphan")
		r.server.Create(r.barePod(fmt.Sprint("orphan", r.server.Version)))
	case r.chance(0.2) && len(pods) > 0:
		r.note("a user relabels a pod")
		change(r.world, pick(r.world, pods...), func(pod *corev1.Pod) { pod.Labels["app"] = "debug" })
	default:
		change(r.world, r.get(), func(set *appsv1.ReplicaSet) { set.Spec.Replicas = r.someReplicas() })
		r.note("%s is scaled to %d @%d", r, *r.get().Spec.Replicas, r.server.Version)
	}
}

func (n named) members(set types.UID) []*corev1.Pod {
	return where(n.podsOf(set), func(pod *corev1.Pod) bool { return active(pod) && pod.Labels["app"] == n.name })
}

// checkSize checks that a create keeps a ReplicaSet within the largest size that its pass can have seen.
func (n named) checkSize(l landed) {
	sizes := states[*appsv1.ReplicaSet](n.world, object.ReplicaSet, l.from.UID, l.seen[object.ReplicaSet])
	size := maxOf(sizes, sizeOf)
	if pods := len(n.members(l.from.UID)); l.createdPod(n.name) != nil && pods > size {
		n.fail("ReplicaSet %s has %d pods, beyond its size of %d", l.from.Name, pods, size)
	}
}

func (r replicaSet) checkWrite(l landed) { r.checkSize(l) }
func (replicaSet) unblock()              {}

func (r replicaSet) checkAtRest() {
	set := r.get()
	expect(r.world, r.name+"'s pods", len(r.members(set.UID)), int(*set.Spec.Replicas))
	expect(r.world, r.name+"'s available replicas", set.Status.AvailableReplicas, *set.Spec.Replicas)
}

type deployment struct {
	named
	surge, unavailable int
	recreate           bool
}

func newDeployment(n named) workload {
	d := deployment{named: n, recreate: n.chance(0.25)}
	strategy := appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	if !d.recreate {
		d.surge = n.random.IntN(3)
		d.unavailable = max(n.random.IntN(3), 1-d.surge)
		strategy = appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxSurge: new(intstr.FromInt(d.surge)), MaxUnavailable: new(intstr.FromInt(d.unavailable)),
		}}
	}
	n.server.Create(&appsv1.Deployment{ObjectMeta: d.optingIn(optin.BalanceScaleDown, zoneLabel, optin.AbortOnFailure, "true"), Spec: appsv1.DeploymentSpec{
		Replicas: new(1 + *d.someReplicas()), Selector: selector(n.name), Template: template(n.name, "v1"), Strategy: strategy,
		MinReadySeconds: pick[int32](n.world, 0, 0, 2), RevisionHistoryLimit: new(n.random.Int32N(3)), ProgressDeadlineSeconds: new(int32(60)),
	}})
	return d
}

func (d deployment) get() *appsv1.Deployment {
	return d.find(object.Deployment, d.name).(*appsv1.Deployment)
}

func (d deployment) edit() {
	change(d.world, d.get(), func(obj *appsv1.Deployment) {
		switch d.random.IntN(7) {
		case 0:
			obj.Spec.Replicas, d.round.resized = d.someReplicas(), true
		case 1:
			obj.Spec.Paused = !obj.Spec.Paused
		default:
			obj.Spec.Template = template(d.name, d.someImage())
		}
	})
	spec := d.get().Spec
	d.note("%s (surge %d, unavailable %d) wants %d of %s, paused: %t @%d",
		d, d.surge, d.unavailable, *spec.Replicas, spec.Template.Spec.Containers[0].Image, spec.Paused, d.server.Version)
}

// labelled returns the workload's pods, whichever of its objects owns them.
func (n named) labelled() []*corev1.Pod {
	return where(n.pods(), func(pod *corev1.Pod) bool {
		return pod.Namespace == n.namespace && pod.Labels["app"] == n.name && object.OwnerOf(pod).UID != bystander
	})
}

func (d deployment) checkWrite(l landed) {
	obj := d.get()
	if l.from.UID == obj.UID && l.Kind == object.ReplicaSet && l.before != nil && l.Verb != plan.Delete && !d.recreate {
		d.checkRollingStep(l)
	}
	if created := l.createdPod(d.name); created != nil {
		d.checkSize(l)
		specs := states[*appsv1.Deployment](d.world, object.Deployment, obj.UID, d.round.start)
		replicas := maxOf(specs, func(obj *appsv1.Deployment) int { return int(*obj.Spec.Replicas) })
		if pods := len(where(d.labelled(), active)); pods > replicas+d.surge {
			d.fail("%s has %d pods, beyond %d and a surge of %d", d.name, pods, replicas, d.surge)
		}
		for _, pod := range d.labelled() {
			if d.recreate && !apimodel.Terminal(pod) && imageOf(pod) != imageOf(created) {
				d.fail("%s started %s while %s still runs", d.name, created.Name, pod.Name)
			}
		}
	}
	serves := func(pod *corev1.Pod) bool { return d.available(pod, obj.Spec.MinReadySeconds) }
	if deleted := l.deletedPod(d.name); deleted != nil && serves(deleted) && !d.recreate && !d.round.resized {
		if left := len(where(d.labelled(), serves)); left+d.round.losses < int(*obj.Spec.Replicas)-d.unavailable {
			d.fail("%s has %d of %d pods available, with maxUnavailable %d", d.name, left, *obj.Spec.Replicas, d.unavailable)
		}
	}
}

func sizeOf(set *appsv1.ReplicaSet) int            { return int(*set.Spec.Replicas) }
func reportedAvailable(set *appsv1.ReplicaSet) int { return int(set.Status.AvailableReplicas) }

func mayGoBack(obj *appsv1.Deployment) bool {
	return optedIn(obj) || obj.Annotations[optin.Abort] != ""
}

// checkRollingStep checks a resize against the statuses that its pass can have seen. Pods that a ReplicaSet
// reports beyond its size are about to be deleted: they are no reason to give up other pods, nor to grow that ReplicaSet again.
func (d deployment) checkRollingStep(l landed) {
	before, after := l.before.(*appsv1.ReplicaSet), l.after.(*appsv1.ReplicaSet)
	if sizeOf(after) == sizeOf(before) {
		return
	}
	specs := states[*appsv1.Deployment](d.world, object.Deployment, l.from.UID, l.seen[object.Deployment])
	replicas := int(*specs[0].Spec.Replicas)
	scaling := slices.ContainsFunc(specs, func(obj *appsv1.Deployment) bool { return int(*obj.Spec.Replicas) != replicas || obj.Spec.Paused })
	staying := 0
	for _, set := range apimodel.List[*appsv1.ReplicaSet](d.server, object.ReplicaSet) {
		if object.OwnerOf(set).UID != l.from.UID {
			continue
		}
		reports := states[*appsv1.ReplicaSet](d.world, object.ReplicaSet, set.UID, l.seen[object.ReplicaSet])
		staying += min(sizeOf(set), maxOf(reports, reportedAvailable))
		scaling = scaling || slices.ContainsFunc(reports, func(set *appsv1.ReplicaSet) bool {
			return sizeOf(set) > 0 && set.Annotations["deployment.kubernetes.io/desired-replicas"] != strconv.Itoa(replicas)
		})
	}
	wanted := slices.ContainsFunc(specs, func(obj *appsv1.Deployment) bool {
		return obj.Spec.Template.Spec.Containers[0].Image == after.Spec.Template.Spec.Containers[0].Image
	})
	switch {
	case scaling: // A change of replicas is shared out among all, whatever their availability.
	case sizeOf(after) > sizeOf(before) && !wanted && !slices.ContainsFunc(specs, mayGoBack):
		d.fail("%s grows its old ReplicaSet %s", d, l.Name)
	case sizeOf(after) < min(sizeOf(before), reportedAvailable(before)) && staying < replicas-d.unavailable:
		d.fail("%s shrinks %s so that %d of %d available pods stay, with maxUnavailable %d", d, l.Name, staying, replicas, d.unavailable)
	}
}

func (d deployment) unblock() {
	change(d.world, d.get(), func(obj *appsv1.Deployment) {
		// With abort-on-failure, a broken template that follows a working one must need no help.
		cured := obj.Annotations[optin.AbortOnFailure] == "true" && d.round.start > 0 && !d.round.resized && d.round.losses == 0 && *obj.Spec.Replicas > 0
		if obj.Spec.Paused = false; obj.Spec.Template.Spec.Containers[0].Image == brokenImage && !cured {
			obj.Spec.Template = template(d.name, "v1")
		}
	})
}

func (d deployment) checkAtRest() {
	obj, pods := d.get(), where(d.labelled(), active)
	replicas := *obj.Spec.Replicas
	expect(d.world, d.name+"'s pods", len(pods), int(replicas))
	timedOut := slices.ContainsFunc(obj.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Reason == "ProgressDeadlineExceeded" })
	if timedOut && obj.Annotations[optin.AbortOnFailure] == "true" {
		expect(d.world, d.name+"'s updated, available after an abort", [2]int32{obj.Status.UpdatedReplicas, obj.Status.AvailableReplicas}, [2]int32{0, replicas})
		return
	}
	for _, pod := range pods {
		expect(d.world, pod.Name+"'s image", imageOf(pod), obj.Spec.Template.Spec.Containers[0].Image)
	}
	s := obj.Status
	expect(d.world, d.name+"'s replicas, updated, available", [3]int32{s.Replicas, s.UpdatedReplicas, s.AvailableReplicas}, [3]int32{replicas, replicas, replicas})
	expect(d.world, d.name+"'s observed generation", s.ObservedGeneration, obj.Generation)
	for _, condition := range s.Conditions {
		expect(d.world, d.name+"'s condition "+string(condition.Type), condition.Status, corev1.ConditionTrue)
	}
}
