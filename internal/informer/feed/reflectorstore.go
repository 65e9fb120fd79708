package feed

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions"
)

// reflectorStore gives a Sink the untyped methods that client-go's reflector calls.
type reflectorStore struct {
	sink *informer.Sink
	// deliver makes each call that changes the sink.
	deliver func(func())
	// listed is called after each list.
	listed func()
}

func (s reflectorStore) Add(obj any) error { return s.Update(obj) }

func (s reflectorStore) Update(obj any) error {
	s.deliver(func() { s.sink.Put(obj.(object.API)) })
	return nil
}

func (s reflectorStore) Delete(obj any) error {
	s.deliver(func() { s.sink.Remove(obj.(object.API)) })
	return nil
}

func (s reflectorStore) Bookmark(version string) error {
	s.deliver(func() { s.sink.Advance(version) })
	return nil
}

func (s reflectorStore) Replace(list []any, version string) error {
	// Only the controllers' expectations need versions that can be ordered. The garbage collector
	// also watches aggregated APIs, whose versions may have any form.
	if err := versions.Check(version); err != nil && s.sink.Kind().Known() {
		return err
	}
	objects := make([]object.Object, len(list))
	for i, item := range list {
		objects[i] = item.(shrunk).Object
	}
	s.deliver(func() { s.sink.Replace(objects, cmp.Or(version, "0")) }) // To a sink, no version means no list.
	s.listed()
	return nil
}

func (reflectorStore) Resync() error { return nil }

// Transformer shrinks the objects of a streamed list as they arrive.
func (s reflectorStore) Transformer() toolscache.TransformFunc {
	return func(obj any) (any, error) {
		if whole, ok := obj.(object.API); ok {
			return shrunk{s.sink.Shrink(whole)}, nil
		}
		return obj, nil
	}
}

// shrunk carries what the store keeps of an object through the reflector, which wants API objects.
type shrunk struct {
	Object object.Object
}

func (s shrunk) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: s.Object.GetNamespace(), Name: s.Object.GetName(), ResourceVersion: s.Object.GetResourceVersion()}
}

func (shrunk) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (s shrunk) DeepCopyObject() runtime.Object { return s }
