package simulation

import (
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

const zoneLabel = "zone"

// change stores a changed copy of an object.
func change[T object.API](w *world, obj T, edit func(T)) {
	next := apimodel.Clone(obj)
	edit(next)
	w.server.Update(next)
}

func (w *world) pods() []*corev1.Pod   { return apimodel.List[*corev1.Pod](w.server, object.Pod) }
func (w *world) nodes() []*corev1.Node { return apimodel.List[*corev1.Node](w.server, object.Node) }

func active(pod *corev1.Pod) bool { return !apimodel.Terminal(pod) && pod.DeletionTimestamp == nil }

func ready(pod *corev1.Pod) bool {
	return len(pod.Status.Conditions) > 0 && pod.Status.Conditions[0].Status == corev1.ConditionTrue
}

func (w *world) available(pod *corev1.Pod, minReadySeconds int32) bool {
	return active(pod) && ready(pod) && w.clock.Since(pod.Status.Conditions[0].LastTransitionTime.Time) >= time.Duration(minReadySeconds)*time.Second
}

func qualified(obj object.API) string { return obj.GetNamespace() + "/" + obj.GetName() }

func imageOf(pod *corev1.Pod) string { return pod.Spec.Containers[0].Image }

func where[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (w *world) setStatus(pod *corev1.Pod, phase corev1.PodPhase, ready bool) {
	change(w, pod, func(pod *corev1.Pod) {
		pod.Status.Phase = phase
		driver.SetReady(&pod.Status, ready, w.server.Now())
	})
	w.note("pod %s is %s, ready: %t @%d", qualified(pod), phase, ready, w.server.Version)
}

// advancePods plays the scheduler and the kubelets: each pod takes its next step with the given probability.
func (w *world) advancePods(chance float64) {
	for _, pod := range w.pods() {
		switch {
		case !w.chance(chance):
		case pod.DeletionTimestamp != nil && !apimodel.Terminal(pod):
			w.setStatus(pod, corev1.PodFailed, false)
		case pod.DeletionTimestamp != nil:
			w.server.Remove(pod, true)
		case apimodel.Terminal(pod):
		case pod.Spec.NodeName == "":
			node := apimodel.NodeOf(pod)
			if schedulable := where(w.nodes(), func(node *corev1.Node) bool { return !node.Spec.Unschedulable }); node == "" && len(schedulable) > 0 {
				node = pick(w, schedulable...).Name
			}
			if w.server.Get(object.Node, "", node) != nil {
				change(w, pod, func(pod *corev1.Pod) {
					pod.Spec.NodeName = node
					w.assignAddress(pod)
				})
			}
		case !ready(pod) && imageOf(pod) != brokenImage:
			w.setStatus(pod, corev1.PodRunning, true)
		case pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
			w.setStatus(pod, corev1.PodSucceeded, false)
		}
	}
}

func (w *world) harmPod() {
	victims := where(w.pods(), func(pod *corev1.Pod) bool { return active(pod) && object.OwnerOf(pod).UID != bystander })
	if len(victims) == 0 {
		return
	}
	w.round.losses++
	switch pod := pick(w, victims...); w.random.IntN(4) {
	case 0:
		w.setStatus(pod, corev1.PodFailed, false)
	case 1:
		w.setStatus(pod, pod.Status.Phase, false)
	default:
		w.server.Remove(pod, w.chance(0.3))
		w.note("a user deletes pod %s @%d", qualified(pod), w.server.Version)
	}
}

func (w *world) addNode() {
	name := fmt.Sprint("node", w.server.Version)
	w.server.Create(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{zoneLabel: strconv.Itoa(w.server.Version % 2)}}})
}

func (w *world) changeNode() {
	w.round.resized = true
	w.dropLate(func(late lateWrite) bool { return object.OwnerOf(late.write.Body).Kind == object.DaemonSet })
	nodes := w.nodes()
	switch node := pick(w, nodes...); w.random.IntN(3) {
	case 0:
		w.addNode()
	case 1:
		if len(nodes) > 1 {
			w.server.Remove(node, true)
		}
	default:
		change(w, node, func(node *corev1.Node) {
			node.Spec.Taints = pick(w, nil, []corev1.Taint{{Key: "t", Effect: pick(w, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute)}})
		})
	}
	w.note("the nodes change @%d", w.server.Version)
}

// collectGarbage deletes what has lost its owner or its node.
func (w *world) collectGarbage() {
	for _, kind := range []object.Kind{object.ReplicaSet, object.Job, object.ControllerRevision, object.Pod, object.PersistentVolumeClaim, object.EndpointSlice} {
		for _, obj := range apimodel.List[object.API](w.server, kind) {
			ref := object.OwnerOf(obj)
			owner := w.server.Get(ref.Kind, obj.GetNamespace(), ref.Name)
			if pod, ok := obj.(*corev1.Pod); ok && ref.UID != bystander && pod.Spec.NodeName != "" && w.server.Get(object.Node, "", pod.Spec.NodeName) == nil {
				w.round.losses++
				w.server.Remove(obj, true)
			} else if ref.UID != "" && ref.UID != bystander && (owner == nil || owner.GetUID() != ref.UID) {
				w.server.Remove(obj, false)
			}
		}
	}
}
