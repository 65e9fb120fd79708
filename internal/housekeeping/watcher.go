package housekeeping

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
)

// Object is the metadata of an object of any kind.
type Object = metav1.PartialObjectMetadata

// Watcher is an informer on the metadata of one resource, less labels, annotations and managed fields.
type Watcher struct {
	cache.Controller
	store   cache.Indexer
	changed func(old, next *Object)
}

// NewWatcher returns a watcher that calls changed for each change, with nil for a state that does not exist.
// An object that another has replaced under its name is reported as gone first.
func NewWatcher(logger klog.Logger, client metadata.Interface, resource schema.GroupVersionResource, changed func(old, next *Object)) *Watcher {
	changed = confineHandler(logger, changed)
	objects := client.Resource(resource)
	store, controller := cache.NewInformerWithOptions(cache.InformerOptions{
		Logger: &logger, ObjectType: &Object{}, Transform: trim,
		Indexers: cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
		ListerWatcher: unstreamed{feed.ListAgainAfterRestore(&cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return objects.List(ctx, options)
			},
			WatchFuncWithContext: objects.Watch,
		})},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: func(next any) { changed(nil, next.(*Object)) },
			UpdateFunc: func(before, after any) {
				old, next := before.(*Object), after.(*Object)
				if old.UID != next.UID {
					changed(old, nil)
					old = nil
				}
				changed(old, next)
			},
			DeleteFunc: func(last any) {
				if tombstone, ok := last.(cache.DeletedFinalStateUnknown); ok {
					last = tombstone.Obj
				}
				if old, ok := last.(*Object); ok {
					changed(old, nil)
				}
			},
		},
	})
	return &Watcher{Controller: controller, store: store.(cache.Indexer), changed: changed}
}

// ReportAllGone is for a watcher that has stopped because the server no longer offers its resource.
func (w *Watcher) ReportAllGone() {
	for _, obj := range w.In(metav1.NamespaceAll) {
		w.changed(obj, nil)
	}
}

// Find returns the cached object of that name, or nil.
func (w *Watcher) Find(name cache.ObjectName) *Object {
	item, _, _ := w.store.GetByKey(name.String()) // A store in memory cannot fail.
	found, _ := item.(*Object)
	return found
}

// In returns the cached objects in a namespace, or in all.
func (w *Watcher) In(namespace string) (found []*Object) {
	var items []any
	if namespace == metav1.NamespaceAll {
		items = w.store.List()
	} else {
		items, _ = w.store.ByIndex(cache.NamespaceIndex, namespace) // It fails only for an unknown index.
	}
	for _, item := range items {
		found = append(found, item.(*Object))
	}
	return found
}

// unstreamed keeps the reflector from streaming its list: it sits out the back-off from a failed stream even when told to stop.
type unstreamed struct{ *cache.ListWatch }

func (unstreamed) IsWatchListSemanticsUnSupported() bool { return true }

func trim(item any) (any, error) {
	if obj, ok := item.(*Object); ok {
		obj.Labels, obj.Annotations, obj.ManagedFields = nil, nil, nil
	}
	return item, nil
}
