package worker

import "sync"

// backlogShare is how many other keys may overtake the backlog before one of its keys gets a turn.
const backlogShare = 8

// order is the workqueue's storage. Keys from real changes go before the backlog of the initial list,
// most of which needs no write, so that a restart delays nobody.
type order[K comparable] struct {
	namespaceOf func(K) string

	mu      sync.Mutex
	changed fairQueue[K]
	backlog fairQueue[K]
	// inBacklog has the keys that still count as backlog. A promoted key stays in its queue, and is skipped there.
	inBacklog map[K]bool
	// While filling is true, the keys that are pushed count as backlog.
	filling   bool
	overtaken int
}

func (o *order[K]) setFilling(filling bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.filling = filling
}

func (o *order[K]) Push(key K) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.filling {
		o.backlog.push(o.namespaceOf(key), key)
		o.inBacklog[key] = true
	} else {
		o.changed.push(o.namespaceOf(key), key)
	}
}

// Touch promotes a key of the backlog that has changed after all.
func (o *order[K]) Touch(key K) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.inBacklog[key] && !o.filling {
		delete(o.inBacklog, key)
		o.changed.push(o.namespaceOf(key), key)
	}
}

func (o *order[K]) Len() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.changed.len + len(o.inBacklog)
}

func (o *order[K]) Pop() K {
	o.mu.Lock()
	defer o.mu.Unlock()
	if mayOvertake := o.changed.len > 0 && o.overtaken < backlogShare; mayOvertake || len(o.inBacklog) == 0 {
		o.overtaken++
		return o.changed.pop()
	}
	o.overtaken = 0
	for {
		if key := o.backlog.pop(); o.inBacklog[key] {
			delete(o.inBacklog, key)
			return key
		}
	}
}
