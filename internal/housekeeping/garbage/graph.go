package garbage

import (
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
)

// item is an object's metadata, with the resource that it belongs to.
type item struct {
	*housekeeping.Object
	resource schema.GroupVersionResource
}

// graph is who owns whom, as far as the watches have shown.
type graph struct {
	mu    sync.RWMutex
	items map[types.UID]item
	// owned has the dependents of each UID that is named as an owner, whether or not there is such an object.
	owned map[types.UID]sets.Set[types.UID]
}

func newGraph() *graph {
	return &graph{items: map[types.UID]item{}, owned: map[types.UID]sets.Set[types.UID]{}}
}

// put records an object, and returns the objects that must be synced because of it.
func (g *graph) put(next item) (woken []types.UID) {
	g.mu.Lock()
	defer g.mu.Unlock()
	old, known := g.items[next.UID]
	if known {
		woken = g.unlink(old)
	}
	g.items[next.UID] = next
	for _, ref := range next.OwnerReferences {
		if g.owned[ref.UID] == nil {
			g.owned[ref.UID] = sets.New[types.UID]()
		}
		g.owned[ref.UID].Insert(next.UID)
	}
	if wasInForeground := known && inForeground(old.Object); inForeground(next.Object) && !wasInForeground {
		woken = append(woken, g.owned[next.UID].UnsortedList()...)
	}
	needsLookup := func(ref metav1.OwnerReference) bool { return !g.showsOwnerLocked(ref, next) }
	if inForeground(next.Object) || orphaning(next.Object) || slices.ContainsFunc(next.OwnerReferences, needsLookup) {
		woken = append(woken, next.UID)
	}
	return woken
}

// remove forgets an object, and returns the objects that must be synced because of it.
func (g *graph) remove(last item) (woken []types.UID) {
	g.mu.Lock()
	defer g.mu.Unlock()
	old, known := g.items[last.UID]
	if !known || old.resource != last.resource {
		return nil // The watch of another version has taken it over.
	}
	delete(g.items, last.UID)
	return append(g.unlink(old), g.owned[last.UID].UnsortedList()...)
}

// unlink drops an object's references, and returns the owners that may have been waiting for it.
func (g *graph) unlink(old item) (waiting []types.UID) {
	for _, ref := range old.OwnerReferences {
		if g.owned[ref.UID].Delete(old.UID).Len() == 0 {
			delete(g.owned, ref.UID)
		}
		if owner, known := g.items[ref.UID]; known && inForeground(owner.Object) {
			waiting = append(waiting, ref.UID)
		}
	}
	return waiting
}

func (g *graph) get(uid types.UID) (item, bool) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	found, known := g.items[uid]
	return found, known
}

// showsOwner reports whether the graph has the owner, and not in foreground deletion. If the graph is behind, the owner's next event wakes the dependent.
func (g *graph) showsOwner(ref metav1.OwnerReference, dependent item) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.showsOwnerLocked(ref, dependent)
}

func (g *graph) showsOwnerLocked(ref metav1.OwnerReference, dependent item) bool {
	owner, known := g.items[ref.UID]
	return known && mayOwn(owner.Object, dependent.Object) && !inForeground(owner.Object)
}

func (g *graph) dependents(owner types.UID) (found []item) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for uid := range g.owned[owner] {
		found = append(found, g.items[uid])
	}
	return found
}

// showsBlocking reports whether the graph has the dependent, with a reference that blocks the owner.
func (g *graph) showsBlocking(dependent types.UID, owner item) bool {
	seen, known := g.get(dependent)
	return known && blocks(seen.Object, owner.Object)
}

// blocked reports whether an owner must wait for a dependent. A dependent that is itself waiting for the owner, in a cycle, does not count.
func (g *graph) blocked(owner item) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for uid := range g.owned[owner.UID] {
		if dependent := g.items[uid]; blocks(dependent.Object, owner.Object) && !g.waitsFor(dependent, owner.UID, sets.New[types.UID]()) {
			return true
		}
	}
	return false
}

func (g *graph) waitsFor(waiter item, awaited types.UID, visited sets.Set[types.UID]) bool {
	if !inForeground(waiter.Object) || visited.Has(waiter.UID) {
		return false
	}
	visited.Insert(waiter.UID)
	for uid := range g.owned[waiter.UID] {
		if dependent := g.items[uid]; blocks(dependent.Object, waiter.Object) && (uid == awaited || g.waitsFor(dependent, awaited, visited)) {
			return true
		}
	}
	return false
}
