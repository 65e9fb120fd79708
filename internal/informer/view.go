package informer

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/expectations"
)

// View is one owner's picture of its namespace: its controller's stores, with the replies to its own writes laid over them.
// Only that owner's pass may use it.
type View struct {
	caches    *Caches
	namespace string
	layers    []layer
	// lists is the number of full lists that the sinks had taken in at the last Settle.
	lists uint64
}

// NewView returns a view with no replies in it.
func (c *Caches) NewView(namespace string) *View {
	return &View{caches: c, namespace: namespace, lists: c.all().lists.Load()}
}

// Namespace is what the view shows.
func (v *View) Namespace() string { return v.namespace }

// Has reports whether the controller caches kind. Of other kinds the view keeps nothing.
func (v *View) Has(kind object.Kind) bool { return len(v.storesOf(kind)) > 0 }

// Saw records an object as the server returned it. The view keeps obj, and may change it.
func (v *View) Saw(obj object.API) {
	kind, _ := object.LookupKind(obj)
	for _, store := range v.storesOf(kind) {
		v.layerOf(store).saw(obj)
	}
}

// Gone records that an object no longer exists.
func (v *View) Gone(kind object.Kind, name string, uid types.UID, lastVersion string) {
	for _, store := range v.storesOf(kind) {
		v.layerOf(store).Gone(name, uid, lastVersion)
	}
}

// Peek returns an object of any kind, or nil.
func (v *View) Peek(kind object.Kind, name string) object.Object {
	for _, store := range v.storesOf(kind) {
		if obj := v.layerOf(store).peek(name); obj != nil {
			return obj
		}
	}
	return nil
}

// Version returns the version that the stores of kind have reached, or "".
func (v *View) Version(kind object.Kind) string {
	if sink := v.caches.shared.sinks[kind]; sink != nil {
		return sink.In(v.namespace).Version()
	}
	return ""
}

// Settle drops the replies that the caches have caught up with. A pass calls it before it reads anything.
//
// A reply that a new list does not show is either newer than the list, or from before the server was put back
// to a backup. Versions cannot tell which, so it is dropped too, and the caller must read that object again.
func (v *View) Settle(readAgain func(kind object.Kind, name string)) {
	lists := v.lists
	v.lists = v.caches.shared.lists.Load()
	var kept []layer
	for _, layer := range v.layers {
		layer.settle()
		if sink := layer.below().sink().In(v.namespace); sink.listedSince(lists) {
			for _, name := range layer.Names() {
				readAgain(sink.kind, name)
			}
		} else if layer.Len() > 0 {
			kept = append(kept, layer)
		}
	}
	v.layers = kept
}

// Outdated reports whether a needed store is stale, or has been listed since the last Settle.
// What was planned from the view may then be about a cluster that a restore has undone.
func (v *View) Outdated() bool {
	return slices.ContainsFunc(v.caches.stores, func(store anyStore) bool {
		sink := store.sink().In(v.namespace)
		return sink.Stale() || sink.listedSince(v.lists)
	})
}

// Ahead reports whether the view holds replies that the caches have not shown yet.
func (v *View) Ahead() bool {
	return slices.ContainsFunc(v.layers, func(l layer) bool { return l.Len() > 0 })
}

func (v *View) storesOf(kind object.Kind) (stores []anyStore) {
	for caches := v.caches; caches != nil; caches = caches.optional {
		for _, store := range caches.stores {
			if store.sink().kind == kind {
				stores = append(stores, store)
			}
		}
	}
	return stores
}

func (v *View) findLayer(store anyStore) layer {
	for _, layer := range v.layers {
		if layer.below() == store {
			return layer
		}
	}
	return nil
}

func (v *View) layerOf(store anyStore) layer {
	found := v.findLayer(store)
	if found == nil {
		found = store.newLayer(v.namespace)
		v.layers = append(v.layers, found)
	}
	return found
}

// Get returns the object of that name in view's namespace, or in none if its kind has none, whoever owns it.
func (s *Store[T]) Get(view *View, name string) (T, bool) {
	layer := s.layerIn(view)
	return layer.Get(name, layer.cached)
}

// Finder returns Get as a function, for a planner that learns only as it goes which names it needs.
func (s *Store[T]) Finder(view *View) func(name string) (T, bool) {
	return func(name string) (T, bool) { return s.Get(view, name) }
}

// layer is a storeLayer of any type of item.
type layer interface {
	Gone(name string, uid types.UID, lastVersion string)
	Len() int
	Names() []string
	below() anyStore
	saw(obj object.API)
	peek(name string) object.Object
	settle()
}

// storeLayer is one owner's replies over one store.
type storeLayer[T Item] struct {
	expectations.Ledger[T]
	store     *Store[T]
	namespace string
}

func (s *Store[T]) newLayer(namespace string) layer {
	if !s.kind.Namespaced() {
		namespace = ""
	}
	return &storeLayer[T]{store: s, namespace: namespace}
}

func (s *Store[T]) layerIn(view *View) *storeLayer[T] {
	found := view.findLayer(s)
	if found == nil {
		found = s.newLayer(view.namespace)
	}
	return found.(*storeLayer[T])
}

func (l *storeLayer[T]) below() anyStore              { return l.store }
func (l *storeLayer[T]) cached(name string) (T, bool) { return l.store.Lookup(l.namespace, name) }
func (l *storeLayer[T]) settle()                      { l.Settle(l.store.In(l.namespace).Version(), l.cached) }

func (l *storeLayer[T]) saw(obj object.API) {
	if item := l.store.shape.Convert(obj); item != *new(T) {
		l.Saw(item)
	} else {
		l.Gone(obj.GetName(), obj.GetUID(), obj.GetResourceVersion()) // The store leaves it out.
	}
}

func (l *storeLayer[T]) peek(name string) object.Object {
	item, _ := l.Get(name, l.cached)
	return orNil(item)
}
