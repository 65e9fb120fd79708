// Package informer keeps the cluster's objects in memory, shared by all controllers, and lays each owner's
// unseen writes over them. It has no client and no goroutine: package feed fills it, and handlers run as it does.
package informer

import (
	"maps"
	"slices"
	"sync"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// Item is what a Store holds: a pointer to a record or to an API object. Nobody may change one.
type Item interface {
	comparable
	object.Object
}

// Change is one object's step from Old to New. Old is nil for a creation and New for a deletion;
// if both are set, they have the same UID.
type Change[T Item] struct {
	Old, New T
}

// States returns those of Old and New that are set.
func (c Change[T]) States() []T {
	var none T
	return slices.DeleteFunc([]T{c.Old, c.New}, func(state T) bool { return state == none })
}

// Store holds the objects of one kind, in one Shape.
type Store[T Item] struct {
	*Sink
	shape    Shape[T]
	handlers []func(Change[T])
	// firstListHandlers are those of the handlers that are told of the first list too.
	firstListHandlers []func(Change[T])
	// unflushed has the changes that the handlers have yet to be told of. The sink's feeding lock guards it.
	unflushed []Change[T]

	mu         sync.RWMutex
	namespaces groups[string, T]
	indexes    map[string]indexer[T]
	// families is nil unless the store is indexed by owner.
	families *Index[family, T]
}

// indexer is told of each change under the store's lock. Either state may be nil.
type indexer[T Item] interface {
	update(old, next T)
}

func newStore[T Item](sink *Sink, shape Shape[T]) *Store[T] {
	return &Store[T]{Sink: sink, shape: shape, namespaces: groups[string, T]{}, indexes: map[string]indexer[T]{}}
}

// OnChange has handle called after each change that follows the first list. It must not block.
// Register all handlers before the store is fed.
func (s *Store[T]) OnChange(handle func(Change[T])) {
	s.handlers = append(s.handlers, handle)
}

// OnListAndChange is OnChange for a handler that is also told of each object of the first list, as a creation.
func (s *Store[T]) OnListAndChange(handle func(Change[T])) {
	s.OnChange(handle)
	s.firstListHandlers = append(s.firstListHandlers, handle)
}

// Lookup returns an object as the watch last showed it. A pass reads through its View instead.
func (s *Store[T]) Lookup(namespace, name string) (T, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.namespaces.get(namespace, namespace, name)
}

// InNamespace returns the objects of one namespace, as the watch last showed them.
func (s *Store[T]) InNamespace(namespace string) []T {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clone(s.namespaces[namespace])
}

// All returns every object as the watch last showed it, by namespace and name.
func (s *Store[T]) All() []T {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var all []T
	for _, namespace := range slices.Sorted(maps.Keys(s.namespaces)) {
		all = append(all, s.namespaces[namespace]...)
	}
	return all
}

func (s *Store[T]) sink() *Sink { return s.Sink }

func (s *Store[T]) convert(obj object.API) object.Object { return orNil(s.shape.Convert(obj)) }

func orNil[T Item](item T) object.Object {
	if item == *new(T) {
		return nil
	}
	return item
}

func (s *Store[T]) tap(handle func(old, next object.Object)) {
	s.OnChange(func(change Change[T]) { handle(orNil(change.Old), orNil(change.New)) })
}

func (s *Store[T]) put(obj object.API) {
	item := s.shape.Convert(obj)
	if item == *new(T) {
		s.remove(obj)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.putItem(item)
}

func (s *Store[T]) remove(obj object.API) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, found := s.namespaces.get(obj.GetNamespace(), obj.GetNamespace(), obj.GetName()); found {
		s.removeItem(old)
	}
}

func (s *Store[T]) replace(namespace string, items []object.Object) {
	unlisted := s.InNamespace(namespace)
	if namespace == "" {
		unlisted = s.All()
	}
	if len(unlisted) > 0 {
		listed := make(map[object.Key]bool, len(items))
		for _, item := range items {
			listed[object.KeyOf(item)] = true
		}
		unlisted = slices.DeleteFunc(unlisted, func(old T) bool { return listed[object.KeyOf(old)] })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, old := range unlisted {
		s.removeItem(old)
	}
	for _, item := range items {
		s.putItem(item.(T))
	}
}

func (s *Store[T]) putItem(item T) {
	namespace := item.GetNamespace()
	old, found := s.namespaces.get(namespace, namespace, item.GetName())
	if found && old.GetUID() != item.GetUID() {
		s.removeItem(old)
		old, found = *new(T), false
	}
	s.namespaces.put(namespace, item)
	for _, index := range s.indexes {
		index.update(old, item)
	}
	if !found || s.shape.Same == nil || !s.shape.Same(old, item) {
		s.unflushed = append(s.unflushed, Change[T]{Old: old, New: item})
	}
}

func (s *Store[T]) removeItem(old T) {
	s.namespaces.remove(old.GetNamespace(), old)
	for _, index := range s.indexes {
		index.update(old, *new(T))
	}
	s.unflushed = append(s.unflushed, Change[T]{Old: old})
}

func (s *Store[T]) flush(firstList bool) {
	changes, handlers := s.unflushed, s.handlers
	s.unflushed = nil
	if firstList {
		handlers = s.firstListHandlers
	}
	for _, change := range changes {
		for _, handle := range handlers {
			s.callHandler(handle, change)
		}
	}
}

func (s *Store[T]) callHandler(handle func(Change[T]), change Change[T]) {
	if s.shared.onPanic == nil {
		handle(change)
		return
	}
	if err := panics.Catch(func() { handle(change) }); err != nil {
		s.shared.onPanic(s.kind, err)
	}
}
