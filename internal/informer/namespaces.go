package informer

import (
	"maps"
	"slices"
	"sync"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// namespaceSinks has the sinks of each namespace that limited caches cover. No request can list or watch a set of
// namespaces, so each has a watch, and therefore a version and a staleness, of its own.
type namespaceSinks struct {
	mu    sync.RWMutex
	sinks map[string]map[object.Kind]*Sink
}

// LimitToNamespaces makes the caches cover only the namespaces that are added, and the kinds that have no namespace.
// Call it before any sink is fed.
func (c *Caches) LimitToNamespaces() {
	c.all().limited = &namespaceSinks{sinks: map[string]map[object.Kind]*Sink{}}
}

// Covers reports whether the caches are meant to hold the objects of a namespace.
func (c *Caches) Covers(namespace string) bool {
	limited := c.all().limited
	if limited == nil {
		return true
	}
	limited.mu.RLock()
	defer limited.mu.RUnlock()
	return limited.sinks[namespace] != nil
}

// AddNamespace returns the sinks that fill the stores with a namespace's objects. Each is stale until it has been fed a list.
func (c *Caches) AddNamespace(namespace string) (added []*Sink) {
	byKind := map[object.Kind]*Sink{}
	for _, sink := range c.Sinks() {
		if sink.ByNamespace() {
			byKind[sink.kind] = &Sink{destination: sink.destination, namespace: namespace}
			added = append(added, byKind[sink.kind])
		}
	}
	limited := c.shared.limited
	limited.mu.Lock()
	defer limited.mu.Unlock()
	limited.sinks[namespace] = byKind
	return added
}

// RemoveNamespace drops a namespace's objects, which the handlers see as deletions. Nothing may feed its sinks any more.
func (c *Caches) RemoveNamespace(namespace string) {
	// The namespace must be stale before the first store is emptied, or a pass would replace the pods that seem to be gone.
	limited := c.shared.limited
	limited.mu.Lock()
	removed := limited.sinks[namespace]
	delete(limited.sinks, namespace)
	limited.mu.Unlock()

	for _, kind := range slices.Sorted(maps.Keys(removed)) {
		removed[kind].Replace(nil, removed[kind].Version())
	}
}

// ByNamespace reports whether the stores of this kind are fed through the sinks of AddNamespace.
func (d *destination) ByNamespace() bool { return d.shared.limited != nil && d.kind.Namespaced() }

// In returns the sink through which the objects of a namespace come. For a namespace that is not covered,
// that is the sink of all namespaces, which limited caches never feed and which so is always stale.
func (s *Sink) In(namespace string) *Sink {
	if !s.ByNamespace() {
		return s
	}
	limited := s.shared.limited
	limited.mu.RLock()
	defer limited.mu.RUnlock()
	if sink := limited.sinks[namespace][s.kind]; sink != nil {
		return sink
	}
	return s.shared.sinks[s.kind]
}

// all returns the sinks of every covered namespace. n may be nil.
func (n *namespaceSinks) all() (sinks []*Sink) {
	if n == nil {
		return nil
	}
	n.mu.RLock()
	defer n.mu.RUnlock()
	for _, byKind := range n.sinks {
		sinks = slices.AppendSeq(sinks, maps.Values(byKind))
	}
	return sinks
}
