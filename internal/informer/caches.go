package informer

import (
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/podwire"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// Caches makes each Store on first use, so that only what the chosen controllers read gets watched and kept.
// Ask for all stores and indexes before any is fed. The zero Caches is ready.
type Caches struct {
	shared *shared
	// stores are those that the controller needs, and optional has those that it asked for through Optional.
	stores   []anyStore
	optional *Caches
}

// shared is what the Caches of all controllers have in common.
type shared struct {
	sinks  map[object.Kind]*Sink
	stores map[storeKey]anyStore
	// limited is nil unless the caches cover only some namespaces.
	limited *namespaceSinks
	// podSelections are the parts of pods that the stores keep. wholePods is set if one keeps all.
	podSelections []podwire.Selection
	wholePods     bool
	// lists counts the lists that any sink has taken in.
	lists atomic.Uint64

	onListed []func()
	onPanic  func(kind object.Kind, err *panics.Error)
}

type storeKey struct {
	kind object.Kind
	item reflect.Type
}

// Shape says what a Store keeps of each object of a kind. There is one store for each kind and type T.
type Shape[T Item] struct {
	Kind object.Kind
	// Convert returns what is kept of an object, which it may change, or nil to leave the object out.
	Convert func(object.API) T
	// Same reports whether a new state holds nothing new for the store's handlers. A store that has none may leave it nil.
	Same func(a, b T) bool
	// PodSelection is what Convert reads of a pod. Without it, pods are decoded whole.
	PodSelection podwire.Selection
}

// StoreOf returns the store of that shape.
func StoreOf[T Item](c *Caches, shape Shape[T]) *Store[T] {
	all, key := c.all(), storeKey{kind: shape.Kind, item: reflect.TypeFor[T]()}
	if all.stores[key] == nil {
		if all.sinks[shape.Kind] == nil {
			all.sinks[shape.Kind] = &Sink{destination: &destination{shared: all, kind: shape.Kind}}
		}
		sink := all.sinks[shape.Kind]
		all.stores[key] = newStore(sink, shape)
		sink.stores = append(sink.stores, all.stores[key])
		if shape.Kind == object.Pod {
			all.podSelections = append(all.podSelections, shape.PodSelection)
			all.wholePods = all.wholePods || shape.PodSelection.Fields == nil
		}
	}
	if !slices.Contains(c.stores, all.stores[key]) {
		c.stores = append(c.stores, all.stores[key])
	}
	return all.stores[key].(*Store[T])
}

func (c *Caches) all() *shared {
	if c.shared == nil {
		c.shared = &shared{sinks: map[object.Kind]*Sink{}, stores: map[storeKey]anyStore{}}
	}
	return c.shared
}

// ForController returns a Caches that shares its stores with c, and records separately which of them it needs.
func (c *Caches) ForController() *Caches { return &Caches{shared: c.all()} }

// Optional returns a Caches for the stores that a controller can do most of its work without.
func (c *Caches) Optional() *Caches {
	if c.optional == nil {
		c.optional = c.ForController()
	}
	return c.optional
}

// Needed returns the sinks of the stores that were asked of c itself.
func (c *Caches) Needed() (sinks []*Sink) {
	for _, store := range c.stores {
		if !slices.Contains(sinks, store.sink()) {
			sinks = append(sinks, store.sink())
		}
	}
	return sinks
}

// Stale reports whether any needed store is stale for a namespace. Caches that are not limited give one answer for all.
func (c *Caches) Stale(namespace string) bool {
	return slices.ContainsFunc(c.stores, func(store anyStore) bool { return store.sink().In(namespace).Stale() })
}

// Sinks returns one sink for each kind that any controller uses, by kind.
func (c *Caches) Sinks() []*Sink { return c.all().sortedSinks() }

func (s *shared) sortedSinks() (sinks []*Sink) {
	for _, kind := range slices.Sorted(maps.Keys(s.sinks)) {
		sinks = append(sinks, s.sinks[kind])
	}
	return sinks
}

// PodSelections returns what must be decoded of pods to fill every store. None means all of each pod.
func (c *Caches) PodSelections() []podwire.Selection {
	if c.all().wholePods {
		return nil
	}
	return c.shared.podSelections
}

// InvalidateAll invalidates every store. All resources are kept in one etcd, so a restore from a backup affects them all.
func (c *Caches) InvalidateAll() { c.all().invalidateAll() }

func (s *shared) invalidateAll() {
	for _, sink := range append(s.sortedSinks(), s.limited.all()...) {
		sink.Invalidate()
	}
}

// OnListed has handle called whenever a sink has taken in a list. Call it before any is fed.
func (c *Caches) OnListed(handle func()) { c.all().onListed = append(c.all().onListed, handle) }

// OnPanic has report called when a store's handler panics, and the other handlers go on. Without it, the panic spreads.
func (c *Caches) OnPanic(report func(kind object.Kind, err *panics.Error)) { c.all().onPanic = report }
