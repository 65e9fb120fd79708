// Package informer keeps the cluster's objects in memory, shared by all controllers, and lays each owner's
// unseen writes over them.
package informer

import (
	"cmp"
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

// Store is the cache of one kind.
type Store[T Item] struct {
	shared  *shared
	kind    object.Kind
	convert func(object.API) T
	// same reports whether a new state holds nothing new for planners.
	same         func(a, b T) bool
	handlers     []func(Change[T])
	onInvalidate func()

	mu      sync.RWMutex
	version string
	invalid bool
	// lastList is the value of shared.lists that the latest list got.
	lastList   uint64
	namespaces index[string, T]
	families   index[family, T]
}

func newStore[T Item](shared *shared, kind object.Kind, convert func(object.API) T, same func(a, b T) bool) *Store[T] {
	return &Store[T]{shared: shared, kind: kind, convert: convert, same: same, namespaces: index[string, T]{}, families: index[family, T]{}}
}

// Kind is the kind of the objects in the store.
func (s *Store[T]) Kind() object.Kind { return s.kind }

// OnChange has handle called after each change that follows the first list. It must not block.
// Register all handlers before the store is fed.
func (s *Store[T]) OnChange(handle func(Change[T])) {
	s.handlers = append(s.handlers, handle)
}

// Tap implements Sink.
func (s *Store[T]) Tap(handle func(old, next object.Object)) {
	orNil := func(state T) object.Object {
		if state == *new(T) {
			return nil
		}
		return state
	}
	s.OnChange(func(change Change[T]) { handle(orNil(change.Old), orNil(change.New)) })
}

// Version is the resourceVersion that the store has reached, and "" before the first list.
func (s *Store[T]) Version() string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.version
}

// Stale implements Sink.
func (s *Store[T]) Stale() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.invalid || s.version == ""
}

// OnInvalidate implements Sink.
func (s *Store[T]) OnInvalidate(handle func()) { s.onInvalidate = handle }

// Invalidate implements Sink.
func (s *Store[T]) Invalidate() {
	s.mu.Lock()
	already := s.invalid
	s.invalid = true
	s.mu.Unlock()
	if !already && s.onInvalidate != nil {
		s.onInvalidate()
	}
}

// CanResume implements Sink.
func (s *Store[T]) CanResume(serverVersion string) bool {
	if object.Version(serverVersion) < object.Version(s.Version()) {
		(&Caches{shared: s.shared}).InvalidateAll()
	}
	return !s.Stale()
}

func (s *Store[T]) listedSince(lists uint64) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.lastList > lists
}

// Lookup returns an object as the watch last showed it. A pass reads through its View instead.
func (s *Store[T]) Lookup(namespace, name string) (T, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.namespaces.get(namespace, name)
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

// Put implements Sink.
func (s *Store[T]) Put(obj object.API) {
	item := s.convert(obj)
	s.commit(obj.GetResourceVersion(), func() []Change[T] { return s.put(item) })
}

// Remove implements Sink.
func (s *Store[T]) Remove(obj object.API) {
	s.commit(obj.GetResourceVersion(), func() []Change[T] {
		if old, found := s.namespaces.get(obj.GetNamespace(), obj.GetName()); found {
			return s.remove(old)
		}
		return nil
	})
}

// Advance implements Sink.
func (s *Store[T]) Advance(version string) {
	s.commit(version, func() []Change[T] { return nil })
}

// Shrink implements Sink.
func (s *Store[T]) Shrink(obj object.API) object.Object { return s.convert(obj) }

// Replace implements Sink.
func (s *Store[T]) Replace(shrunk []object.Object, version string) {
	// In this order, each insertion is an append.
	slices.SortFunc(shrunk, func(a, b object.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	unlisted := s.All()
	if len(unlisted) > 0 {
		listed := make(map[object.Key]bool, len(shrunk))
		for _, obj := range shrunk {
			listed[object.KeyOf(obj)] = true
		}
		unlisted = slices.DeleteFunc(unlisted, func(old T) bool { return listed[object.KeyOf(old)] })
	}
	s.commit(version, func() (changes []Change[T]) {
		for _, old := range unlisted {
			changes = append(changes, s.remove(old)...)
		}
		for _, obj := range shrunk {
			changes = append(changes, s.put(obj.(T))...)
		}
		s.invalid, s.lastList = false, s.shared.lists.Add(1)
		return changes
	})
	for _, handle := range s.shared.onListed {
		handle()
	}
}

// commit makes an edit and its version visible together, and only then tells the handlers.
func (s *Store[T]) commit(version string, edit func() []Change[T]) {
	for _, change := range s.edit(version, edit) {
		for _, handle := range s.handlers {
			if s.shared.onPanic == nil {
				handle(change)
			} else if err := panics.Catch(func() { handle(change) }); err != nil {
				s.shared.onPanic(s.kind, err)
			}
		}
	}
}

// edit returns the changes that handlers should hear of, which those of the first list are not.
func (s *Store[T]) edit(version string, edit func() []Change[T]) []Change[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	firstList := s.version == ""
	changes := edit()
	s.version = version
	if firstList {
		return nil
	}
	return changes
}

func (s *Store[T]) put(item T) []Change[T] {
	old, found := s.namespaces.get(item.GetNamespace(), item.GetName())
	if found && old.GetUID() != item.GetUID() {
		return append(s.remove(old), s.put(item)...)
	}
	families := familiesOf(item)
	if found {
		for _, left := range familiesOf(old) {
			if !slices.Contains(families, left) {
				s.families.remove(left, old.GetName())
			}
		}
	}
	s.namespaces.put(item.GetNamespace(), item)
	for _, joined := range families {
		s.families.put(joined, item)
	}
	if found && s.same(old, item) {
		return nil
	}
	return []Change[T]{{Old: old, New: item}}
}

func (s *Store[T]) remove(old T) []Change[T] {
	s.namespaces.remove(old.GetNamespace(), old.GetName())
	for _, left := range familiesOf(old) {
		s.families.remove(left, old.GetName())
	}
	return []Change[T]{{Old: old}}
}
