package ask

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// lane limits the open questions, to laneWidth in each namespace and to a total. Questions enter in their order of arrival.
type lane struct {
	all *semaphore.Weighted

	mu sync.Mutex
	// namespaces has an entry only while a question of that namespace is in the lane, or waits to enter.
	namespaces map[string]*namespaceLane
}

type namespaceLane struct {
	*semaphore.Weighted
	users int
}

func newLane(total int64) *lane {
	return &lane{all: semaphore.NewWeighted(total), namespaces: map[string]*namespaceLane{}}
}

// enter waits for room, and reports false if ctx ends first.
func (l *lane) enter(ctx context.Context, namespace string) bool {
	return l.enterBy(func(room *semaphore.Weighted) bool { return room.Acquire(ctx, 1) == nil }, namespace)
}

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
