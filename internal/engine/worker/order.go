package worker

import (
	"sync"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// backlogShare is how many other keys may overtake the backlog before one of it gets a turn.
const backlogShare = 8

// order is the workqueue's storage. Keys from real changes go before the backlog of the initial list,
// most of which needs no write, so that a restart delays nobody.
type order struct {
	mu      sync.Mutex
	changed fairQueue
	backlog fairQueue
	// inBacklog has the keys that still count as backlog. A promoted key stays in its queue, and is passed over.
	inBacklog map[object.Key]bool
	filling   bool
	overtaken int
}

// fill puts what add adds into the backlog.
func (o *order) fill(add func()) {
	o.setFilling(true)
	defer o.setFilling(false)
	add()
}

func (o *order) setFilling(filling bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.filling = filling
}

func (o *order) Push(key object.Key) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.filling {
		o.backlog.push(key)
		o.inBacklog[key] = true
	} else {
		o.changed.push(key)
	}
}

// Touch promotes a key of the backlog that has changed after all.
func (o *order) Touch(key object.Key) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.inBacklog[key] && !o.filling {
		delete(o.inBacklog, key)
		o.changed.push(key)
	}
}

func (o *order) Len() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.changed.len + len(o.inBacklog)
}

func (o *order) Pop() object.Key {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.inBacklog) == 0 || o.changed.len > 0 && o.overtaken < backlogShare {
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
