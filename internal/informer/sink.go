package informer

import (
	"slices"
	"sync"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions"
)

// Sink takes in the list and the watch of one kind, and fills every Store of that kind. One goroutine at a time may feed it.
type Sink struct {
	*destination
	// namespace is what the list and the watch are limited to, or "".
	namespace    string
	onInvalidate func()

	stateMu sync.RWMutex
	version string
	invalid bool
	// lastList is the number of this sink's latest list, as shared.lists counts them.
	lastList uint64
}

// destination is the stores of one kind, which the sinks of several namespaces may share.
type destination struct {
	shared *shared
	kind   object.Kind
	stores []anyStore
	// feeding is held from a change of the stores until their handlers have been told of it.
	feeding sync.Mutex
}

// anyStore is a Store of any type of item.
type anyStore interface {
	sink() *Sink
	// convert returns nil for an object that the store leaves out.
	convert(obj object.API) object.Object
	// put, remove and replace keep their changes for flush, which tells the handlers of them.
	put(obj object.API)
	remove(obj object.API)
	replace(namespace string, items []object.Object)
	flush(firstList bool)
	tap(handle func(old, next object.Object))
	newLayer(namespace string) layer
}

// Kind is the kind of the objects.
func (s *Sink) Kind() object.Kind { return s.kind }

// Namespace is the one namespace that the sink takes in, or "" for all.
func (s *Sink) Namespace() string { return s.namespace }

// Version is the resourceVersion that the stores have reached, and "" before the first list.
func (s *Sink) Version() string {
	s.stateMu.RLock()
	defer s.stateMu.RUnlock()
	return s.version
}

// Stale reports whether the stores are invalid, or have not been listed yet.
func (s *Sink) Stale() bool {
	s.stateMu.RLock()
	defer s.stateMu.RUnlock()
	return s.invalid || s.version == ""
}

func (s *Sink) listedSince(lists uint64) bool {
	s.stateMu.RLock()
	defer s.stateMu.RUnlock()
	return s.lastList > lists
}

// Invalidate notes that the stores may be wrong, and not merely behind, until the next Replace.
func (s *Sink) Invalidate() {
	s.stateMu.Lock()
	already := s.invalid
	s.invalid = true
	s.stateMu.Unlock()
	if !already && s.onInvalidate != nil {
		s.onInvalidate()
	}
}

// OnInvalidate has handle called when stores that were valid are invalidated. Call it before the sink is fed.
func (s *Sink) OnInvalidate(handle func()) { s.onInvalidate = handle }

// CanResume reports whether a watch that has ended may go on from Version, given the server's present version.
// If the server's is older, its data was put back to a backup, and every sink is invalidated.
func (s *Sink) CanResume(serverVersion string) bool {
	if versions.Older(serverVersion, s.Version()) {
		s.shared.invalidateAll()
	}
	return !s.Stale()
}

// Tap is OnChange of each store, for a handler that knows no kind. A state that does not exist is nil.
func (s *Sink) Tap(handle func(old, next object.Object)) {
	for _, store := range s.stores {
		store.tap(handle)
	}
}

// Put takes in a new state of an object, which it may change.
func (s *Sink) Put(obj object.API) {
	s.feeding.Lock()
	defer s.feeding.Unlock()
	for _, store := range s.stores {
		store.put(obj)
	}
	s.commit(obj.GetResourceVersion(), false)
}

// Remove takes in the deletion of an object.
func (s *Sink) Remove(obj object.API) {
	s.feeding.Lock()
	defer s.feeding.Unlock()
	for _, store := range s.stores {
		store.remove(obj)
	}
	s.commit(obj.GetResourceVersion(), false)
}

// Advance notes that nothing else has changed up to version.
func (s *Sink) Advance(version string) {
	s.feeding.Lock()
	defer s.feeding.Unlock()
	s.commit(version, false)
}

// shrunk is what each store keeps of one object.
type shrunk struct {
	slim.Identity
	items []object.Object
}

// Shrink returns what the stores keep of obj, which it may change. A list can then drop each whole object as it arrives.
func (s *Sink) Shrink(obj object.API) object.Object {
	items := make([]object.Object, len(s.stores))
	for i, store := range s.stores {
		items[i] = store.convert(obj)
	}
	if len(items) == 1 && items[0] != nil {
		return items[0] // The usual case needs no wrapper.
	}
	return &shrunk{Identity: slim.Identity{Namespace: obj.GetNamespace(), Name: obj.GetName(), Version: obj.GetResourceVersion()}, items: items}
}

// Replace sets the contents to a list of results of Shrink.
func (s *Sink) Replace(list []object.Object, version string) {
	slices.SortFunc(list, byName) // In this order, each insertion is an append.
	s.feeding.Lock()
	defer s.feeding.Unlock()
	for i, store := range s.stores {
		items := make([]object.Object, 0, len(list))
		for _, item := range list {
			if several, wrapped := item.(*shrunk); wrapped {
				item = several.items[i]
			}
			if item != nil {
				items = append(items, item)
			}
		}
		store.replace(s.namespace, items)
	}
	s.commit(version, true)
	for _, handle := range s.shared.onListed {
		handle()
	}
}

// commit raises the version only once every store shows it, and tells the handlers after that.
func (s *Sink) commit(version string, listed bool) {
	s.stateMu.Lock()
	// A single namespace may arrive at any time, so the handlers must hear of its first list: it wakes the owners there.
	firstList := s.version == "" && s.namespace == ""
	s.version = version
	if listed {
		s.invalid, s.lastList = false, s.shared.lists.Add(1)
	}
	s.stateMu.Unlock()
	for _, store := range s.stores {
		store.flush(firstList)
	}
}
