package reconcile

import (
	"context"
	"sync"
)

// lane lets in laneWidth questions of each namespace at once, in the order in which they come.
type lane struct {
	// all has a token for each question that is in the lane.
	all chan struct{}

	mu         sync.Mutex
	namespaces map[string]*namespaceLane
}

type namespaceLane struct {
	// inside has a token for each question that is in the lane, and users counts those and the ones that wait.
	inside chan struct{}
	users  int
}

// newLane returns a lane with room for that many questions of all namespaces together.
func newLane(room int) *lane {
	return &lane{all: make(chan struct{}, room), namespaces: map[string]*namespaceLane{}}
}

// enter waits for room, and fails only when ctx ends.
func (l *lane) enter(ctx context.Context, namespace string) error {
	if !l.enterUnless(ctx.Done(), namespace) {
		return ctx.Err()
	}
	return nil
}

// tryEnter enters if there is room now.
func (l *lane) tryEnter(namespace string) bool {
	closed := make(chan struct{})
	close(closed)
	return l.enterUnless(closed, namespace)
}

func (l *lane) enterUnless(giveUp <-chan struct{}, namespace string) bool {
	inside := l.addUsers(namespace, 1)
	if put(inside, giveUp) {
		if put(l.all, giveUp) {
			return true
		}
		<-inside
	}
	l.addUsers(namespace, -1)
	return false
}

func (l *lane) leave(namespace string) {
	<-l.all
	<-l.addUsers(namespace, 0)
	l.addUsers(namespace, -1)
}

// put adds a token. It gives up only if it would have to wait.
func put(tokens chan<- struct{}, giveUp <-chan struct{}) bool {
	select {
	case tokens <- struct{}{}:
		return true
	default:
	}
	select {
	case tokens <- struct{}{}:
		return true
	case <-giveUp:
		return false
	}
}

// addUsers returns the tokens of a namespace, which is remembered only while it has users.
func (l *lane) addUsers(namespace string, n int) chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.namespaces[namespace]
	if own == nil {
		own = &namespaceLane{inside: make(chan struct{}, laneWidth)}
		l.namespaces[namespace] = own
	}
	if own.users += n; own.users == 0 {
		delete(l.namespaces, namespace)
	}
	return own.inside
}
