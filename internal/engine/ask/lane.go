package ask

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// lane lets in laneWidth questions of each namespace at once, in the order in which they come.
type lane struct {
	all *semaphore.Weighted

	mu sync.Mutex
	// namespaces has only those with a question that is in the lane, or waits for it.
	namespaces map[string]*namespaceLane
}

type namespaceLane struct {
	*semaphore.Weighted
	users int
}

// newLane returns a lane with room for that many questions of all namespaces together.
func newLane(room int64) *lane {
	return &lane{all: semaphore.NewWeighted(room), namespaces: map[string]*namespaceLane{}}
}

// enter waits for room, and reports false if ctx ends first.
func (l *lane) enter(ctx context.Context, namespace string) bool {
	return l.enterBy(func(room *semaphore.Weighted) bool { return room.Acquire(ctx, 1) == nil }, namespace)
}

// tryEnter enters if there is room now.
func (l *lane) tryEnter(namespace string) bool {
	return l.enterBy(func(room *semaphore.Weighted) bool { return room.TryAcquire(1) }, namespace)
}

func (l *lane) enterBy(acquire func(*semaphore.Weighted) bool, namespace string) bool {
	if own := l.addUsers(namespace, 1); acquire(own) {
		if acquire(l.all) {
			return true
		}
		own.Release(1)
	}
	l.addUsers(namespace, -1)
	return false
}

func (l *lane) leave(namespace string) {
	l.all.Release(1)
	l.addUsers(namespace, -1).Release(1)
}

func (l *lane) addUsers(namespace string, n int) *semaphore.Weighted {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.namespaces[namespace]
	if own == nil {
		own = &namespaceLane{Weighted: semaphore.NewWeighted(laneWidth)}
		l.namespaces[namespace] = own
	}
	if own.users += n; own.users == 0 {
		delete(l.namespaces, namespace)
	}
	return own.Weighted
}
