// Package plantest builds the inputs of planner tests, and prints plans so that a table can state them in a few words.
package plantest

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// Now is the time at which tests plan.
func Now() time.Time { return time.Date(2030, time.June, 15, 12, 0, 0, 0, time.UTC) }

// Ago is a stored time before Now.
func Ago(d time.Duration) metav1.Time { return metav1.NewTime(Now().Add(-d)) }

// Meta is the metadata of an object that was created an hour ago, with the labels that Selector matches.
func Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: "test", Name: name, UID: types.UID("uid-" + name), ResourceVersion: "1", Generation: 1,
		CreationTimestamp: Ago(time.Hour), Labels: Selector().MatchLabels,
	}
}

// Selector is the selector of every owner.
func Selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
}

// Template is a pod template that Selector matches.
func Template(image string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: Selector().MatchLabels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: image}}},
	}
}

// With applies options to obj, and returns it. Every builder of a planner table has this shape:
// its arguments are what all cases state, and each option changes one thing.
func With[T any](obj *T, options ...func(*T)) *T {
	for _, option := range options {
		option(obj)
	}
	return obj
}

// PodOption changes one thing about a pod.
type PodOption func(*corev1.Pod)

// Pod returns a pod of owner that has been ready for an hour, unless options say otherwise. A nil owner makes an orphan.
func Pod(owner metav1.Object, name string, options ...PodOption) *slim.Pod {
	pod := &corev1.Pod{ObjectMeta: Meta(name), Spec: corev1.PodSpec{NodeName: "node"}, Status: corev1.PodStatus{Phase: corev1.PodRunning}}
	if owner != nil {
		pod.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(owner)}
	}
	for _, option := range slices.Concat([]PodOption{ReadyFor(time.Hour)}, options) {
		option(pod)
	}
	return slim.NewPod(pod)
}

// ReadyFor makes the pod ready since d ago.
func ReadyFor(d time.Duration) PodOption {
	return func(pod *corev1.Pod) {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: Ago(d)}}
	}
}

// Unready makes the pod running but not ready.
func Unready(pod *corev1.Pod) { pod.Status.Conditions = nil }

// In puts the pod into a phase, and not ready.
func In(phase corev1.PodPhase) PodOption {
	return func(pod *corev1.Pod) { pod.Status.Phase, pod.Status.Conditions = phase, nil }
}

// RanBetween gives the pod a container that started and ended so long ago, by its node's clock.
func RanBetween(started, ended time.Duration) PodOption {
	return func(pod *corev1.Pod) {
		pod.Status.StartTime = new(Ago(started))
		exit := &corev1.ContainerStateTerminated{ExitCode: 1, StartedAt: Ago(started), FinishedAt: Ago(ended)}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Terminated: exit}}}
	}
}

// RejectedAt has a kubelet refuse the pod d ago, by its own clock.
func RejectedAt(d time.Duration) PodOption {
	return func(pod *corev1.Pod) {
		pod.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "OutOfcpu", StartTime: new(Ago(d))}
	}
}

// On binds the pod to a node, or with "" to none.
func On(node string) PodOption { return func(pod *corev1.Pod) { pod.Spec.NodeName = node } }

// Aged makes the pod d old.
func Aged(d time.Duration) PodOption { return func(pod *corev1.Pod) { pod.CreationTimestamp = Ago(d) } }

// Deleting gives the pod a deletionTimestamp.
func Deleting(pod *corev1.Pod) { pod.DeletionTimestamp = new(Ago(0)) }

// Labelled sets a label.
func Labelled(key, value string) PodOption {
	return func(pod *corev1.Pod) { metav1.SetMetaDataLabel(&pod.ObjectMeta, key, value) }
}

// Annotated sets an annotation.
func Annotated(key, value string) PodOption {
	return func(pod *corev1.Pod) { metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value) }
}

// Writes describes each write of p in one line, such as "delete Pod a" or "patch ReplicaSet b: replicas=3".
func Writes(p plan.Plan) []string {
	var lines []string
	for _, write := range p.Writes {
		line := write.String()
		if write.Changes != nil {
			line += ": " + cmp.Or(strings.Join(write.Changes.Summary(), " "), "annotations")
		}
		lines = append(lines, line)
	}
	return lines
}

// RefusedCreates is the feedback after n creates of pods were refused.
func RefusedCreates(n int) plan.Feedback {
	return plan.Feedback{Failures: slices.Repeat([]plan.Failure{{Verb: plan.Create, Kind: object.Pod, Err: errors.New("refused")}}, n)}
}

// Finder finds objects by name, as a store's Finder does.
func Finder[T object.Object](objects []T) func(name string) (T, bool) {
	return func(name string) (found T, ok bool) {
		at := slices.IndexFunc(objects, func(obj T) bool { return obj.GetName() == name })
		if at < 0 {
			return found, false
		}
		return objects[at], true
	}
}
