package simulation

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

const (
	// bystander owns a pod that the first workload's selector matches.
	bystander types.UID = "bystander"
	// A pod with this image never turns ready.
	brokenImage = "broken"
	// imageLabel lets a Service select a part of a workload's pods.
	imageLabel = "image"
)

// workload is one top-level object: what users do to it, and the rules that hold for it.
type workload interface {
	place() named
	edit()
	checkWrite(landed)
	// unblock undoes whatever would rightly keep the workload from converging.
	unblock()
	checkAtRest()
}

func newWorkload(n named) workload {
	return pick(n.world, newDeployment, newDeployment, newReplicaSet, newDaemonSet, newStatefulSet, newJob, newJob, newCronJob)(n)
}

// named is where a workload is. Names repeat from one namespace to the next.
type named struct {
	*world
	namespace, name string
}

func (n named) place() named   { return n }
func (n named) String() string { return n.namespace + "/" + n.name }

func (n named) find(kind object.Kind, name string) object.API {
	return n.server.Get(kind, n.namespace, name)
}

// landed is a write of the manager that the server has stored.
type landed struct {
	plan.Write
	origin
	before, after object.API
}

// origin is the pass that a write comes from.
type origin struct {
	from object.Key
	// seen is how far the caches were when the pass began.
	seen  versions
	began time.Time
}

// createdPod returns the pod that the write created for the workload, or nil.
func (l landed) createdPod(app string) *corev1.Pod {
	if pod, ok := l.after.(*corev1.Pod); ok && l.Verb == plan.Create && pod.Labels["app"] == app {
		return pod
	}
	return nil
}

// deletedPod returns the last state of the workload's pod that the write deleted, or nil.
func (l landed) deletedPod(app string) *corev1.Pod {
	if pod, ok := l.before.(*corev1.Pod); ok && l.Verb == plan.Delete && pod.Labels["app"] == app {
		return pod
	}
	return nil
}

// states returns each state that an object has had since a version, newest first. The last is its state at that version.
func states[T object.API](w *world, kind object.Kind, uid types.UID, since int) (found []T) {
	for _, e := range slices.Backward(w.server.Log[kind]) {
		if e.Object.GetUID() == uid {
			if found = append(found, e.Object.(T)); e.Version <= since {
				break
			}
		}
	}
	return found
}

func maxOf[T any](all []T, of func(T) int) (highest int) {
	for _, item := range all {
		highest = max(highest, of(item))
	}
	return highest
}

func (w *world) podsOf(owner types.UID) []*corev1.Pod {
	return where(w.pods(), func(pod *corev1.Pod) bool { return object.OwnerOf(pod).UID == owner })
}

func (n named) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: n.namespace, Name: n.name}
}

func selector(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func template(app, image string) corev1.PodTemplateSpec {
	t := plantest.Template(image)
	t.Labels, t.Spec.Containers[0].Ports = map[string]string{"app": app, imageLabel: image}, webPorts(image)
	return t
}

// barePod returns a pod that the workload's selector matches.
func (n named) barePod(name string) *corev1.Pod {
	t := template(n.name, "v1")
	pod := &corev1.Pod{ObjectMeta: n.meta(), Spec: t.Spec}
	pod.Name, pod.Labels = name, t.Labels
	return pod
}

func (n named) addBystander() {
	pod := n.barePod("bystander")
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Other", Name: n.name, UID: bystander, Controller: new(true)}}
	n.server.Create(pod)
}

// remake deletes a workload and creates it again under its name.
func (w *world) remake(old object.API) {
	w.note("a user deletes and recreates %s", qualified(old))
	ownsPods := object.KindOf(old) != object.Service && object.KindOf(old) != object.PodDisruptionBudget
	w.round.resized = w.round.resized || ownsPods
	w.server.Remove(old, true)
	next := apimodel.Clone(old)
	apimodel.Field(next, "Status").SetZero()
	w.server.Create(next)
}

// checkOwnership lets a pass touch only its own pods, and orphans. The Job sweep's owner is the pod itself.
func (w *world) checkOwnership(l landed) {
	if l.Kind != object.Pod || l.before == nil {
		return
	}
	owner := object.OwnerOf(l.before).UID
	isOwn := owner == l.from.UID || l.before.GetUID() == l.from.UID
	patchesOrphan := owner == "" && l.Verb == plan.Patch
	// A Deployment labels the canary pods of its ReplicaSets.
	if set := w.server.Get(object.ReplicaSet, l.from.Namespace, object.OwnerOf(l.before).Name); set != nil && l.Verb == plan.Patch {
		isOwn = isOwn || object.OwnerOf(set).UID == l.from.UID
	}
	if owner == bystander || (!isOwn && !patchesOrphan) {
		w.fail("the pass over %s touched pod %s, which is not its own", l.from.Name, l.Name)
	}
}

func (w *world) checkNoFinalizers() {
	for _, pod := range w.pods() {
		if slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer) {
			w.fail("pod %s keeps its finalizer", pod.Name)
		}
	}
}

func expect[T comparable](w *world, what string, got, want T) {
	if got != want {
		w.fail("%s: %v, want %v", what, got, want)
	}
}

func describe(write plan.Write) string {
	switch body := write.Body.(type) {
	case *discoveryv1.EndpointSlice:
		return fmt.Sprint(write, " ", sliceLines(body))
	case *endpoints:
		return fmt.Sprint(write, " ", endpointsLines(body))
	}
	switch write.Verb {
	case plan.UpdateStatus:
		return write.String() + " " + brief(write.Body)
	case plan.Create:
		return strings.Join([]string{write.String(), write.Slot, write.Body.GetLabels()[imageLabel], brief(write.Body)}, " ")
	case plan.Patch:
		return plantest.Writes(plan.Plan{Writes: []plan.Write{write}})[0] + " " + write.Changes.Annotations[optin.Progress]
	default:
		return write.String()
	}
}

// brief lists the counts in an object's spec and status.
func brief(obj object.API) (text string) {
	for _, part := range []string{"Spec", "Status"} {
		value := apimodel.Field(obj, part)
		for i := 0; value.IsValid() && i < value.NumField(); i++ {
			if f := reflect.Indirect(value.Field(i)); f.CanInt() && f.Int() != 0 && (part == "Status" || i == 0) {
				text += fmt.Sprintf("%s=%d ", value.Type().Field(i).Name, f.Int())
			}
		}
	}
	return text
}

func outcome(err error, version int) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint("@", version)
}
