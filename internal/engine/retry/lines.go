package retry

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// turnInterval is the time between two turns of one line, while its creates keep being refused.
const turnInterval = 200 * time.Millisecond

// refusal is why admission turned a create down.
type refusal struct {
	// cause is the kind of object that the message blames, and "" for a webhook, a policy or anything else.
	cause   object.Kind
	message string
}

// Lines makes the owners whose creates admission refuses take turns, in one line for each namespace and cause. Hundreds of
// Jobs may wait behind one quota. If each retried by itself, the refusals would use up the controller's rate limit.
//
// Only the first in a line has a timer, and the next is woken when it becomes the first. When an owner's creates are
// admitted, others follow at once, so a line empties quickly when its cause is gone.
type Lines struct {
	// Wake asks for a pass over an owner.
	Wake func(object.Key)

	mu          sync.Mutex
	byNamespace map[string]map[object.Kind]*line
	places      map[object.Key]*place
}

type line struct {
	cause  object.Kind
	places map[object.Key]*place
	// first is the owner that gets the next turn. It is nil if every owner in the line has been called or is trying.
	first    *place
	nextTurn time.Time
	// admitted counts the turns in a row whose creates got through.
	admitted int
}

// place is one owner's place in a line.
type place struct {
	key     object.Key
	line    *line
	message string
	// since is when the owner joined the line or last had a turn. due is when its own back-off ends, but never before since,
	// or an owner with many overdue creates would take every turn.
	due, since time.Time
	// prompted is set when something has changed that may end the refusal. The back-off then does not count.
	prompted bool
	// called is set when the success of another owner lets this one go at once. trying is set while it has its turn.
	called, trying bool
}

// turn is the answer to an owner that wants to retry.
type turn struct {
	granted bool
	// early is set if the owner may retry although its back-off has not ended.
	early bool
	// at is when to ask again. If it is zero, the owner will be woken.
	at time.Time
}

// requestTurn puts an owner in line for its refused create, and says whether it may retry now. If refused is nil, the owner
// leaves the line.
func (ls *Lines) requestTurn(key object.Key, refused *backoff, now time.Time) turn {
	if refused == nil {
		ls.leave(key)
		return turn{}
	}
	ls.mu.Lock()
	defer ls.mu.Unlock()
	p := ls.placeIn(key, refused.refusal.cause)
	l := p.line
	p.since = cmp.Or(p.since, now)
	due := slices.MaxFunc([]time.Time{refused.retryAt, p.since}, time.Time.Compare)
	moved := p.trying || !p.due.Equal(due)
	p.message, p.due, p.trying = refused.refusal.message, due, false
	switch {
	case p.called:
		// A called owner goes now, so its place in the order does not matter.
	case p == l.first && moved:
		ls.updateFirst(l, p)
	case l.first == nil || p.compare(l.first) < 0:
		l.first = p
	}

	at := l.nextTurn
	if !p.prompted && p.due.After(at) {
		at = p.due
	}
	switch {
	case !p.called && p != l.first:
		return turn{}
	case !p.called && now.Before(at):
		return turn{at: at}
	}
	granted := turn{granted: true, early: p.prompted || p.called}
	p.prompted, p.called, p.trying, l.nextTurn = false, false, true, now.Add(turnInterval)
	p.since = now
	ls.updateFirst(l, p)
	return granted
}

// keepTurn lets an owner that could not use its turn go whenever it asks next.
func (ls *Lines) keepTurn(key object.Key) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.places[key].called = true
}

// endTurn records whether an owner's creates were admitted. One success may only have used the quota that a finished pod
// freed, so it calls just one more owner. Two in a row suggest that there is room for many, and from then on each success
// calls two.
func (ls *Lines) endTurn(key object.Key, admitted bool) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.places[key].line
	if !admitted {
		l.admitted = 0
		return
	}
	l.admitted++
	for range min(l.admitted, 2) {
		if next := l.first; next != nil {
			next.called = true
			ls.Wake(next.key)
			ls.updateFirst(l, nil)
		}
	}
}

// Prompt moves up the owners whose refusal may have ended with a change to this object. Each still waits for a turn.
func (ls *Lines) Prompt(kind object.Kind, changed object.Key) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	namespaces := []string{kind.NamespaceWithin(changed)}
	if namespaces[0] == "" {
		namespaces = slices.Sorted(maps.Keys(ls.byNamespace))
	}
	affectsAll := kind.MayEndAnyRefusal()
	for _, namespace := range namespaces {
		for _, cause := range slices.Sorted(maps.Keys(ls.byNamespace[namespace])) {
			if l := ls.byNamespace[namespace][cause]; affectsAll || cause == kind {
				for _, p := range l.places {
					p.prompted = p.prompted || affectsAll || strings.Contains(p.message, changed.Name)
				}
				l.first = nil // Wake the first even if it stays the first, as its timer is now set too late.
				ls.updateFirst(l, nil)
			}
		}
	}
}

func (ls *Lines) leave(key object.Key) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.remove(key)
}

// Clear empties all lines.
func (ls *Lines) Clear() {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.byNamespace, ls.places = nil, nil
}

func (ls *Lines) placeIn(key object.Key, cause object.Kind) *place {
	if p := ls.places[key]; p != nil && p.line.cause == cause {
		return p
	}
	ls.remove(key)
	if ls.places == nil {
		ls.byNamespace, ls.places = map[string]map[object.Kind]*line{}, map[object.Key]*place{}
	}
	if ls.byNamespace[key.Namespace] == nil {
		ls.byNamespace[key.Namespace] = map[object.Kind]*line{}
	}
	l := ls.byNamespace[key.Namespace][cause]
	if l == nil {
		l = &line{cause: cause, places: map[object.Key]*place{}}
		ls.byNamespace[key.Namespace][cause] = l
	}
	p := &place{key: key, line: l}
	l.places[key], ls.places[key] = p, p
	return p
}

func (ls *Lines) remove(key object.Key) {
	p := ls.places[key]
	if p == nil {
		return
	}
	l := p.line
	delete(ls.places, key)
	delete(l.places, key)
	if p == l.first {
		ls.updateFirst(l, nil)
	}
	if len(l.places) == 0 {
		delete(ls.byNamespace[key.Namespace], l.cause)
	}
	if len(ls.byNamespace[key.Namespace]) == 0 {
		delete(ls.byNamespace, key.Namespace)
	}
}

// updateFirst works out who is first in a line, and wakes an owner that has just become so. running is the place of the owner
// whose pass is making this call, or nil. That owner is not woken, as it is running already.
func (ls *Lines) updateFirst(l *line, running *place) {
	before := l.first
	l.first = nil
	for _, p := range l.places {
		if !p.called && !p.trying && (l.first == nil || p.compare(l.first) < 0) {
			l.first = p
		}
	}
	if isNew := l.first != nil && l.first != before; isNew && l.first != running {
		ls.Wake(l.first.key)
	}
}

func (p *place) compare(other *place) int {
	switch {
	case p.prompted && !other.prompted:
		return -1
	case other.prompted && !p.prompted:
		return 1
	}
	return cmp.Or(p.due.Compare(other.due), cmp.Compare(p.key.UID, other.key.UID))
}
