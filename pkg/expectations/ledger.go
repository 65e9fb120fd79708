// Package expectations answers one question for a controller: what would my cache show, had it seen my own writes?
//
// A Ledger holds the server's replies, never counters or intentions, and time ends none of them. So a slow
// watch can delay a controller, but cannot make it repeat a write.
package expectations

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions"
)

// Object is an API object, or anything that stands in for one.
type Object interface {
	GetName() string
	GetUID() types.UID
	GetResourceVersion() string
}

// Ledger holds what the server has told one owner about one resource in one namespace, until the cache shows it too.
//
// A pass calls Settle, reads the cache through Get and Overlay, writes, and reports the replies with Saw and Gone.
// The zero Ledger is empty and ready. It is not safe for concurrent use: only the owner's own pass may touch it.
type Ledger[T Object] struct {
	entries map[string]entry[T]
}

type entry[T Object] struct {
	reply   T
	uid     types.UID
	version string
	gone    bool
}

// Saw records an object as the server returned it.
func (l *Ledger[T]) Saw(reply T) {
	next := entry[T]{reply: reply, uid: reply.GetUID(), version: reply.GetResourceVersion()}
	// Replies to concurrent writes arrive in any order.
	known, found := l.entries[reply.GetName()]
	alreadyGone := known.gone && known.uid == next.uid
	if alreadyGone || (found && versions.Older(next.version, known.version)) {
		return
	}
	l.put(reply.GetName(), next)
}

// Gone records that an object no longer exists. lastVersion is the latest resourceVersion that it is known to have had,
// since some deletions reply with none, and others with an old one.
func (l *Ledger[T]) Gone(name string, uid types.UID, lastVersion string) {
	next := entry[T]{uid: uid, version: lastVersion, gone: true}
	if known, found := l.entries[name]; found && versions.Older(lastVersion, known.version) {
		if known.uid != uid {
			return // A later object has the name already.
		}
		next.version = known.version
	}
	l.put(name, next)
}

// Settle ends the entries that the cache has caught up with. Read cacheVersion before any object: then
// an entry ends only if every later read of the cache shows it.
func (l *Ledger[T]) Settle(cacheVersion string, cached func(name string) (T, bool)) {
	for name, e := range l.entries {
		if versions.Older(cacheVersion, e.version) {
			continue
		}
		if e.gone {
			if obj, found := cached(name); found && obj.GetUID() == e.uid {
				continue
			}
		}
		delete(l.entries, name)
	}
}

// Get returns the object of that name: the recorded reply if there is one, else what cached finds.
func (l *Ledger[T]) Get(name string, cached func(name string) (T, bool)) (T, bool) {
	if e, found := l.entries[name]; found && !e.gone {
		return e.reply, true
	}
	obj, found := cached(name)
	if !found || l.outdates(obj) {
		var none T
		return none, false
	}
	return obj, true
}

// Overlay brings up to date a selection from the cache. selected says whether a recorded reply belongs in it.
// Overlay may reuse the memory of cached. If cached is sorted by name, so is the result.
func (l *Ledger[T]) Overlay(cached []T, selected func(T) bool) []T {
	if len(l.entries) == 0 {
		return cached
	}
	result := slices.DeleteFunc(cached, l.outdates)
	for _, e := range l.entries {
		if !e.gone && selected(e.reply) {
			result = append(result, e.reply)
		}
	}
	slices.SortFunc(result, func(a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return result
}

// Len is the number of replies that the cache has not shown yet.
func (l *Ledger[T]) Len() int { return len(l.entries) }

// Names returns the names of those replies, sorted. If the server's versions may have gone back, as after
// a restore from a backup, they will never settle: start a new Ledger, and read these objects again.
func (l *Ledger[T]) Names() []string { return slices.Sorted(maps.Keys(l.entries)) }

// outdates reports whether an entry hides a cached object. A deletion does not hide a later object of the same name.
func (l *Ledger[T]) outdates(cached T) bool {
	e, found := l.entries[cached.GetName()]
	isLaterObject := e.gone && e.uid != cached.GetUID() && versions.Older(e.version, cached.GetResourceVersion())
	return found && !isLaterObject
}

func (l *Ledger[T]) put(name string, e entry[T]) {
	if l.entries == nil {
		l.entries = map[string]entry[T]{}
	}
	l.entries[name] = e
}
