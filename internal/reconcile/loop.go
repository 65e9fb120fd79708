package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/cache"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/plan"
)

const (
	// A relist or a bookmark can catch a cache up without firing a handler.
	aheadRecheck = time.Second
	panicRetry   = 30 * time.Second
)

// Loop passes over the owners of one Spec.
type Loop struct {
	// Queue names the workqueue in metrics.
	Queue string
	// Kind is the owners' kind.
	Kind object.Kind

	caches       *cache.Caches
	statusWindow time.Duration
	keys         func() []object.Key
	newOwner     func(key object.Key) planner
	enqueue      atomic.Pointer[func(object.Key)]

	mu     sync.Mutex
	owners map[object.Key]*owner
	// refused holds, by namespace, the owners with a create that admission turned down.
	refused map[string]map[object.Key]*owner
}

// planner is a Spec bound to one owner and its memory.
type planner interface {
	// plan reports false if the owner is gone.
	plan(pass Pass) (plan.Plan, bool)
	report(report Report)
}

// NewLoop returns the loop for spec. An owner is woken by its own changes; the caller adds what else wakes it.
func NewLoop[O cache.Item, M any](env Env, spec Spec[O, M]) *Loop {
	wants := func(owner O) bool { return spec.Wants == nil || spec.Wants(owner) }
	loop := &Loop{
		Queue: spec.Queue, Kind: spec.Owners.Kind(), caches: env.Caches, statusWindow: cmp.Or(spec.StatusWindow, defaultStatusWindow),
		owners: map[object.Key]*owner{}, refused: map[string]map[object.Key]*owner{},
		newOwner: func(key object.Key) planner { return &boundSpec[O, M]{spec: &spec, wants: wants, key: key} },
		keys: func() (keys []object.Key) {
			for _, owner := range spec.Owners.All() {
				if wants(owner) {
					keys = append(keys, object.KeyOf(owner))
				}
			}
			return keys
		},
	}
	spec.Owners.OnChange(func(change cache.Change[O]) {
		// An owner that is gone, or no longer wanted, gets a last pass, which forgets it.
		if states := change.States(); slices.ContainsFunc(states, wants) {
			loop.Wake(object.KeyOf(states[0]))
		}
	})
	return loop
}

type boundSpec[O cache.Item, M any] struct {
	spec   *Spec[O, M]
	wants  func(O) bool
	key    object.Key
	owner  O
	memory M
}

func (b *boundSpec[O, M]) plan(pass Pass) (p plan.Plan, exists bool) {
	b.owner, exists = b.spec.Owners.Get(pass.View, b.key.Name)
	if !exists || b.owner.GetUID() != b.key.UID || !b.wants(b.owner) {
		return plan.Plan{}, false
	}
	p, b.memory = b.spec.Plan(pass, b.owner, b.memory)
	return p, true
}

func (b *boundSpec[O, M]) report(report Report) {
	if b.spec.Report != nil {
		b.spec.Report(b.owner, b.memory, report)
	}
}

// Keys returns every owner that needs a pass at the start.
func (l *Loop) Keys() []object.Key { return l.keys() }

// Attach sends wake-ups to enqueue until detach is called. Without it they are dropped, as a standby's should be.
func (l *Loop) Attach(enqueue func(object.Key)) (detach func()) {
	l.enqueue.Store(&enqueue)
	return func() {
		l.enqueue.Store(nil)
		// Someone else may write from now on, and nothing would wake an owner that is deleted meanwhile.
		l.mu.Lock()
		defer l.mu.Unlock()
		clear(l.owners)
		clear(l.refused)
	}
}

// Wake asks for a pass over an owner.
func (l *Loop) Wake(key object.Key) {
	if enqueue := l.enqueue.Load(); enqueue != nil {
		(*enqueue)(key)
	}
}

// Preview returns what a first pass over an owner would do. It reports false if there is no such owner.
// The caches must have just been listed: they stand in for any read that the planner asks for.
func (l *Loop) Preview(key object.Key, now time.Time, serverMinor int) (plan.Plan, bool) {
	owner, pass := l.newOwner(key), Pass{View: l.caches.NewView(key.Namespace), Now: now, ServerMinor: serverMinor}
	p, exists := owner.plan(pass)
	for _, write := range p.Writes {
		if write.Verb == plan.Read {
			pass.History.Reads = append(pass.History.Reads, plan.Ref{Kind: write.Kind, Name: write.Name})
		}
	}
	if len(pass.History.Reads) == 0 {
		return p, exists
	}
	return owner.plan(pass)
}

// Unsure reports whether a write of unknown outcome may yet land. Call it once no pass is running.
func (l *Loop) Unsure() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, owner := range l.owners {
		if owner.doubts.unsure() {
			return true
		}
	}
	return false
}

// PanicError is a panic in a pass. It harms only that owner.
type PanicError struct {
	Value, Stack string
}

func (e *PanicError) Error() string { return "panic: " + e.Value }

// Pass observes one owner, plans and applies. Passes over one key must not overlap.
func (l *Loop) Pass(ctx context.Context, runtime *Runtime, key object.Key) (next Next) {
	defer func() {
		if value := recover(); value != nil {
			next = Next{At: runtime.Clock.Now().Add(panicRetry), Err: &PanicError{Value: fmt.Sprint(value), Stack: string(debug.Stack())}}
		}
	}()
	owner := l.ownerFor(key)
	next, exists := owner.pass(ctx, runtime)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.setRefused(owner, exists && owner.holds.refused())
	if !exists {
		if owner.view.Ahead() {
			// Forgetting our replies now would bring the owner back to life until the cache catches up.
			return Next{At: runtime.Clock.Now().Add(aheadRecheck)}
		}
		delete(l.owners, key)
	}
	return next
}

func (l *Loop) ownerFor(key object.Key) *owner {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owners[key] == nil {
		l.owners[key] = &owner{key: key, kind: l.Kind, planner: l.newOwner(key), view: l.caches.NewView(key.Namespace), statusWindow: l.statusWindow}
	}
	return l.owners[key]
}
