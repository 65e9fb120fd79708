package informer

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Index finds a store's objects by keys of the caller's choice.
type Index[K comparable, T Item] struct {
	store  *Store[T]
	keysOf func(T) []K
	groups groups[K, T]
}

// IndexOf returns the store's index of that name, which costs nothing until somebody asks for it.
func IndexOf[K comparable, T Item](store *Store[T], name string, keysOf func(T) []K) *Index[K, T] {
	if store.indexes[name] == nil {
		store.indexes[name] = &Index[K, T]{store: store, keysOf: keysOf, groups: groups[K, T]{}}
	}
	return store.indexes[name].(*Index[K, T])
}

// Lookup returns the objects under a key as the watch last showed them, by namespace and name.
func (x *Index[K, T]) Lookup(key K) []T {
	x.store.mu.RLock()
	defer x.store.mu.RUnlock()
	return slices.Clone(x.groups[key])
}

// Get is Lookup through a view, for a key under which there are only objects of the view's namespace.
func (x *Index[K, T]) Get(view *View, key K) []T {
	return x.store.layerIn(view).Overlay(x.Lookup(key), func(item T) bool { return slices.Contains(x.keysOf(item), key) })
}

func (x *Index[K, T]) update(old, next T) {
	var none T
	var keys []K
	if next != none {
		keys = x.keysOf(next)
	}
	if old != none {
		for _, left := range without(x.keysOf(old), keys) {
			x.groups.remove(left, old)
		}
	}
	for _, key := range keys {
		x.groups.put(key, next)
	}
}

// without returns those of keys that are not among kept. One object may have tens of thousands, so neither list is searched.
func without[K comparable](keys, kept []K) []K {
	if slices.Equal(keys, kept) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(keys), sets.New(kept...).Has)
}

// groups has the objects under each key, sorted by namespace and name, so that
// a plan depends on what is in the cache and not on the order in which it got there.
type groups[K comparable, T object.Object] map[K][]T

func (g groups[K, T]) get(key K, namespace, name string) (obj T, found bool) {
	at, found := g.find(key, namespace, name)
	if found {
		obj = g[key][at]
	}
	return obj, found
}

func (g groups[K, T]) put(key K, obj T) {
	if at, found := g.find(key, obj.GetNamespace(), obj.GetName()); found {
		g[key][at] = obj
	} else {
		g[key] = slices.Insert(g[key], at, obj)
	}
}

func (g groups[K, T]) remove(key K, obj T) {
	at, found := g.find(key, obj.GetNamespace(), obj.GetName())
	if !found {
		return
	}
	if g[key] = slices.Delete(g[key], at, at+1); len(g[key]) == 0 {
		delete(g, key)
	}
}

func (g groups[K, T]) find(key K, namespace, name string) (int, bool) {
	return slices.BinarySearchFunc(g[key], name, func(obj T, name string) int {
		if other := obj.GetNamespace(); other != namespace {
			return cmp.Compare(other, namespace)
		}
		return cmp.Compare(obj.GetName(), name)
	})
}

func byName[T object.Object](a, b T) int {
	return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
}
