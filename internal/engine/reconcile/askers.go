package reconcile

import (
	"context"
	"sync"
)

// mostOpenQuestions is how many questions of one namespace are put at once. All of a controller's
// questions share one rate limit, at which those of other namespaces would otherwise wait behind thousands.
const mostOpenQuestions = 16

// askers bounds the open questions of each namespace. The zero value is ready.
type askers struct {
	mu         sync.Mutex
	namespaces map[string]*namespaceAskers
}

type namespaceAskers struct {
	// open has a token for each open question, and users counts those and the ones that wait.
	open  chan struct{}
	users int
}

// ask calls do once there is room, unless ctx ends first.
func (a *askers) ask(ctx context.Context, namespace string, do func()) {
	open := a.join(namespace)
	defer a.leave(namespace)
	select {
	case open <- struct{}{}:
		defer func() { <-open }()
		do()
	case <-ctx.Done():
	}
}

func (a *askers) join(namespace string) chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.namespaces == nil {
		a.namespaces = map[string]*namespaceAskers{}
	}
	if a.namespaces[namespace] == nil {
		a.namespaces[namespace] = &namespaceAskers{open: make(chan struct{}, mostOpenQuestions)}
	}
	a.namespaces[namespace].users++
	return a.namespaces[namespace].open
}

func (a *askers) leave(namespace string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.namespaces[namespace].users--
	if a.namespaces[namespace].users == 0 {
		delete(a.namespaces, namespace)
	}
}
