package podwire

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Selection is the part of a pod's spec and status that one type of record is made from.
type Selection struct {
	Name   string
	Fields func() Fields
}

// Pod is a pod of which only the metadata and some selections were decoded. It is no corev1.Pod,
// so that nobody reads a skipped field as empty or sends it back. Read gets at the selections.
type Pod struct {
	*metav1.ObjectMeta
	pruned     *corev1.Pod
	selections []string
}

// Kind lets object.KindOf recognise this type as a pod.
func (*Pod) Kind() object.Kind { return object.Pod }

// GetObjectKind implements runtime.Object.
func (*Pod) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements runtime.Object.
func (p *Pod) DeepCopyObject() runtime.Object { return newPod(p.pruned.DeepCopy(), p.selections) }

func newPod(pruned *corev1.Pod, selections []string) *Pod {
	return &Pod{ObjectMeta: &pruned.ObjectMeta, pruned: pruned, selections: selections}
}

// Read makes a record of a Pod or a corev1.Pod. build may look only at the metadata and at the fields of selection.
func Read[T any](pod object.API, selection Selection, build func(*corev1.Pod) T) T {
	partial, ok := pod.(*Pod)
	if !ok {
		return build(pod.(*corev1.Pod))
	}
	if !slices.Contains(partial.selections, selection.Name) {
		panic(fmt.Sprintf("pod %s was decoded without the fields of %s", pod.GetName(), selection.Name))
	}
	return build(partial.pruned)
}
