package informer

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/expectations"
)

// View is one owner's picture of its namespace: the caches, with the replies to its own writes laid over them.
// Only that owner's pass may use it.
type View struct {
	caches    *Caches
	namespace string
	layers    map[object.Kind]layer
	// lists is how many lists the stores had taken in at the last Settle.
	lists uint64
}

// NewView returns a view with no replies in it.
func (c *Caches) NewView(namespace string) *View {
	return &View{caches: c, namespace: namespace, lists: c.all().lists.Load()}
}

// Saw records an object as the server returned it. The view keeps obj, and may change it.
func (v *View) Saw(obj object.API) { v.layer(object.KindOf(obj)).saw(obj) }

// Gone records that an object no longer exists.
func (v *View) Gone(kind object.Kind, name string, uid types.UID, lastVersion string) {
	v.layer(kind).Gone(name, uid, lastVersion)
}

// Peek returns an object of any kind, or nil.
func (v *View) Peek(kind object.Kind, name string) object.Object { return v.layer(kind).peek(name) }

// Version returns the version that the store of kind has reached.
func (v *View) Version(kind object.Kind) string { return v.caches.shared.stores[kind].Version() }

// Settle drops the replies that the caches have caught up with. A pass calls it before it reads anything.
//
// A reply that a new list does not show is either newer than the list, or from before the server was put back
// to a backup. Versions cannot tell which, so it is dropped too, and the caller must read that object again.
func (v *View) Settle(readAgain func(kind object.Kind, name string)) {
	lists := v.lists
	v.lists = v.caches.shared.lists.Load()
	if len(v.layers) == 0 {
		return
	}
	for _, kind := range slices.Sorted(maps.Keys(v.layers)) {
		layer := v.layers[kind]
		layer.settle()
		relisted := layer.listedSince(lists)
		if relisted {
			for _, name := range layer.Names() {
				readAgain(kind, name)
			}
		}
		if relisted || layer.Len() == 0 {
			delete(v.layers, kind)
		}
	}
}

// Outdated reports whether a needed store is stale, or has been listed since the last Settle.
// What was planned from the view may then be about a cluster that a restore has undone.
func (v *View) Outdated() bool {
	return slices.ContainsFunc(v.caches.needed, func(sink Sink) bool { return sink.Stale() || sink.listedSince(v.lists) })
}

// Ahead reports whether the view holds replies that the caches have not shown yet.
func (v *View) Ahead() bool {
	for _, layer := range v.layers {
		if layer.Len() > 0 {
			return true
		}
	}
	return false
}

func (v *View) layer(kind object.Kind) layer {
	if v.layers == nil {
		v.layers = map[object.Kind]layer{}
	}
	if v.layers[kind] == nil {
		v.layers[kind] = v.caches.shared.stores[kind].newLayer(v.namespace)
	}
	return v.layers[kind]
}

// Get returns the object of that name in view's namespace, whoever owns it.
func (s *Store[T]) Get(view *View, name string) (T, bool) {
	layer := s.layerIn(view)
	return layer.Get(name, layer.cached)
}

// Finder returns Get as a function, for a planner that learns only as it goes which names it needs.
func (s *Store[T]) Finder(view *View) func(name string) (T, bool) {
	return func(name string) (T, bool) { return s.Get(view, name) }
}

// Children returns the objects that owner controls, by name.
func (s *Store[T]) Children(view *View, owner types.UID) []T {
	return s.ChildrenAndOrphans(view, owner, nil)
}

// ChildrenAndOrphans returns the objects that owner controls and the orphans that match selector, by name.
func (s *Store[T]) ChildrenAndOrphans(view *View, owner types.UID, selector labels.Selector) []T {
	wanted := func(obj T) bool {
		meta := object.MetaOf(obj)
		return meta.Owner.UID == owner || meta.Owner.UID == "" && selector != nil && selector.Matches(meta.Labels)
	}
	// One lock for both reads, or an object that changes hands between them is seen twice or not at all.
	s.mu.RLock()
	found := slices.Clone(s.families[family{namespace: view.namespace, owner: string(owner)}])
	children := len(found)
	if selector != nil {
		for _, orphan := range fewestOrphans(s.families, view.namespace, selector) {
			if wanted(orphan) {
				found = append(found, orphan)
			}
		}
	}
	s.mu.RUnlock()
	if len(found) > children {
		slices.SortFunc(found, byName)
	}
	return s.layerIn(view).Overlay(found, wanted)
}

// layer is a storeLayer of any kind.
type layer interface {
	Gone(name string, uid types.UID, lastVersion string)
	Len() int
	Names() []string
	listedSince(lists uint64) bool
	saw(obj object.API)
	peek(name string) object.Object
	settle()
}

type storeLayer[T Item] struct {
	expectations.Ledger[T]
	store     *Store[T]
	namespace string
}

func (s *Store[T]) newLayer(namespace string) layer {
	return &storeLayer[T]{store: s, namespace: namespace}
}

func (s *Store[T]) layerIn(view *View) *storeLayer[T] {
	if layer, found := view.layers[s.kind]; found {
		return layer.(*storeLayer[T])
	}
	return &storeLayer[T]{store: s, namespace: view.namespace}
}

func (l *storeLayer[T]) cached(name string) (T, bool)  { return l.store.Lookup(l.namespace, name) }
func (l *storeLayer[T]) saw(obj object.API)            { l.Saw(l.store.convert(obj)) }
func (l *storeLayer[T]) listedSince(lists uint64) bool { return l.store.listedSince(lists) }
func (l *storeLayer[T]) settle()                       { l.Settle(l.store.Version(), l.cached) }

func (l *storeLayer[T]) peek(name string) object.Object {
	if obj, found := l.Get(name, l.cached); found {
		return obj
	}
	return nil
}
