package hpa

import (
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// targets knows the scales of autoscalers' targets. Deployments and StatefulSets come from a watch, which saves half of all
// requests. For other kinds it keeps what each autoscaler last read.
type targets struct {
	watched []watchedKind
	// byTarget finds an autoscaler by its target if the target's kind is watched, and otherwise by its namespace alone.
	byTarget *informer.Index[targetKey, *autoscalingv2.HorizontalPodAutoscaler]

	mu       sync.Mutex
	lastRead map[object.Key]*reading
}

type watchedKind struct {
	store      *informer.Store[*workload]
	bySelector *informer.BySelector[*workload]
}

type targetKey struct {
	namespace, kind, name string
}

func newTargets(caches *informer.Caches, autoscalers *informer.Store[*autoscalingv2.HorizontalPodAutoscaler]) *targets {
	t := &targets{lastRead: map[object.Key]*reading{}}
	for _, kind := range []object.Kind{object.Deployment, object.StatefulSet} {
		store := informer.StoreOf(caches, informer.Shape[*workload]{Kind: kind, Convert: workloadOf})
		t.watched = append(t.watched, watchedKind{store, informer.IndexBySelector(store, func(w *workload) *metav1.LabelSelector { return w.selector })})
	}
	t.byTarget = informer.IndexOf(autoscalers, "target", func(autoscaler *autoscalingv2.HorizontalPodAutoscaler) []targetKey {
		if target, err := targetOf(autoscaler); err == nil && t.storeOf(target) != nil {
			return []targetKey{{autoscaler.Namespace, target.Kind, target.Name}}
		}
		return []targetKey{{namespace: autoscaler.Namespace}}
	})
	return t
}

func (t *targets) storeOf(target rules.ScaleOf) *informer.Store[*workload] {
	for _, watched := range t.watched {
		if kind := watched.store.Kind(); target.Kind == string(kind) && target.Group == kind.GroupVersion().Group {
			return watched.store
		}
	}
	return nil
}

// watchedScale returns nil if the watch does not show the target.
func (t *targets) watchedScale(namespace string, target rules.ScaleOf) *object.Scale {
	if store := t.storeOf(target); store != nil {
		if found, exists := store.Lookup(namespace, target.Name); exists {
			return found.scale()
		}
	}
	return nil
}

// neighbours returns the other autoscalers that may select one of pods.
func (t *targets) neighbours(of *autoscalingv2.HorizontalPodAutoscaler, pods []*slim.PodRequests) (found []neighbour) {
	for _, pod := range pods {
		for _, watched := range t.watched {
			for _, target := range watched.bySelector.Selecting(pod) {
				for _, other := range t.byTarget.Lookup(targetKey{of.Namespace, string(target.kind), target.Name}) {
					if other.UID != of.UID {
						found = append(found, neighbour{autoscaler: other, reading: readingOf(other, target.scale())})
					}
				}
			}
		}
	}
	unwatched := t.byTarget.Lookup(targetKey{namespace: of.Namespace})
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, other := range unwatched {
		if other.UID != of.UID {
			found = append(found, neighbour{autoscaler: other, reading: t.lastRead[object.KeyOf(other)]})
		}
	}
	return found
}

func (t *targets) remember(autoscaler object.Key, last *reading) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lastRead[autoscaler] = last; last == nil {
		delete(t.lastRead, autoscaler)
	}
}

// workload is a Deployment or a StatefulSet, as far as its scale shows it.
type workload struct {
	slim.Identity
	kind             object.Kind
	replicas, actual int32
	selector         *metav1.LabelSelector
}

func workloadOf(obj object.API) *workload {
	w := &workload{kind: object.KindOf(obj), Identity: slim.Identity{
		Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID(), Version: obj.GetResourceVersion(),
	}}
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		w.replicas, w.actual, w.selector = ptr.Deref(obj.Spec.Replicas, 1), obj.Status.Replicas, obj.Spec.Selector
	case *appsv1.StatefulSet:
		w.replicas, w.actual, w.selector = ptr.Deref(obj.Spec.Replicas, 1), obj.Status.Replicas, obj.Spec.Selector
	}
	return w
}

func (w *workload) Kind() object.Kind { return w.kind }
func (w *workload) Meta() object.Meta { return object.Meta{Labels: slim.Labels{}} }

func (w *workload) scale() *object.Scale {
	return &object.Scale{Resource: w.kind.GroupVersion().WithResource(w.kind.Resource()), Scale: autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name, UID: w.UID, ResourceVersion: w.Version},
		Spec:       autoscalingv1.ScaleSpec{Replicas: w.replicas},
		Status:     autoscalingv1.ScaleStatus{Replicas: w.actual, Selector: metav1.FormatLabelSelector(w.selector)},
	}}
}
