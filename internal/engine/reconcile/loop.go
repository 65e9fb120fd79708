package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/ask"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/retry"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/seats"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

const (
	// While the ledger has replies that the cache has not reached, the owner is looked at again this often. A relist or a
	// bookmark can bring the cache up to date without calling any handler that would wake it.
	aheadRecheck = time.Second
	panicRetry   = 30 * time.Second
	screenRetry  = time.Second

	mostPreviewRounds = 5
)

// Loop runs the passes for all owners of one Spec.
type Loop struct {
	// Queue names the workqueue in metrics.
	Queue string
	// Kind is the owners' kind.
	Kind object.Kind

	caches       *informer.Caches
	statusWindow time.Duration
	seats        *seats.Seats
	keys         func() []object.Key
	newPlanner   func(key object.Key) planner
	enqueue      atomic.Pointer[func(object.Key)]

	// refused has the owners whose creates admission has refused.
	refused *retry.Lines
	lanes   *ask.Lanes

	mu     sync.Mutex
	owners map[object.Key]*ownerState
	// paused has the namespaces in which no pass may start.
	paused map[string]bool
	// parked has the owners that were woken while their namespace was paused, or a store that they need was stale.
	parked map[object.Key]bool
}

// planner is a Spec bound to one owner and its memory.
type planner interface {
	// plan reports false if the owner is gone.
	plan(pass Pass) (planned, bool)
	forget()
}

// planned is a plan, and what the rest of its pass needs of the owner as it was observed.
// No state keeps that owner beyond the pass, as it would then be in memory beside the cache's newer copy.
type planned struct {
	plan.Plan
	// generation is the owner's metadata.generation, or 0 if the store does not keep it.
	generation int64
	report     func(Report)
}

// NewLoop returns the loop for spec. An owner is woken by its own changes; the caller adds what else wakes it.
func NewLoop[O informer.Item, M any](env Env, spec Spec[O, M]) *Loop {
	wants := func(owner O) bool { return spec.Wants == nil || spec.Wants(owner) }
	loop := &Loop{
		Queue: spec.Queue, Kind: spec.Owners.Kind(), caches: env.Caches, seats: cmp.Or(env.Seats, &seats.Seats{}),
		statusWindow: cmp.Or(spec.StatusWindow, defaultStatusWindow),
		lanes:        ask.NewLanes(), owners: map[object.Key]*ownerState{}, paused: map[string]bool{}, parked: map[object.Key]bool{},
		newPlanner: func(key object.Key) planner { return &boundSpec[O, M]{spec: &spec, wants: wants, key: key} },
		keys: func() (keys []object.Key) {
			for _, owner := range spec.Owners.All() {
				// If Wants panics for one owner, it will again in that owner's pass, which reports it.
				wanted := true
				_ = panics.Catch(func() { wanted = wants(owner) })
				if wanted {
					keys = append(keys, object.KeyOf(owner))
				}
			}
			return keys
		},
	}
	loop.refused = &retry.Lines{Wake: loop.Wake}
	env.Caches.OnListed(loop.wakeParked)
	spec.Owners.OnChange(func(change informer.Change[O]) {
		// An owner that is gone, or no longer wanted, gets a last pass, which forgets it.
		if states := change.States(); slices.ContainsFunc(states, wants) {
			loop.Wake(object.KeyOf(states[0]))
		}
	})
	return loop
}

type boundSpec[O informer.Item, M any] struct {
	spec   *Spec[O, M]
	wants  func(O) bool
	key    object.Key
	memory M
}

func (b *boundSpec[O, M]) plan(pass Pass) (p planned, exists bool) {
	owner, exists := b.spec.Owners.Get(pass.View, b.key.Name)
	if !exists || owner.GetUID() != b.key.UID || !b.wants(owner) {
		return planned{}, false
	}
	var memory M
	p.Plan, memory = b.spec.Plan(pass, owner, b.memory)
	if b.spec.Check != nil {
		p.Notices = append(p.Notices, b.spec.Check(owner)...)
	}
	// A plan that is dropped for a stale store must leave nothing behind, such as the start of a timer.
	if pass.staleStores == nil || len(*pass.staleStores) == 0 {
		b.memory = memory
	}
	if meta, ok := object.Object(owner).(metav1.Object); ok {
		p.generation = meta.GetGeneration()
	}
	p.report = func(report Report) {
		if b.spec.Report != nil {
			b.spec.Report(owner, b.memory, report)
		}
	}
	return p, true
}

func (b *boundSpec[O, M]) forget() {
	if b.spec.Forget != nil {
		b.spec.Forget(b.key)
	}
}

// Keys returns every owner that needs a pass at the start.
func (l *Loop) Keys() []object.Key {
	keys := l.keys()
	l.mu.Lock()
	defer l.mu.Unlock()
	// Owners whose state we kept from before may be gone by now. They need a pass too, as only a pass drops that state.
	return append(keys, sortedKeys(l.owners)...)
}

func sortedKeys[V any](byKey map[object.Key]V) []object.Key {
	return slices.SortedFunc(maps.Keys(byKey), func(a, b object.Key) int { return cmp.Compare(a.UID, b.UID) })
}

// Attach sends wake-ups to enqueue until detach is called. While nothing is attached, as on a standby, wake-ups are dropped.
func (l *Loop) Attach(enqueue func(object.Key)) (detach func()) {
	l.enqueue.Store(&enqueue)
	return func() {
		l.enqueue.Store(nil)
		l.refused.Clear()
		l.mu.Lock()
		defer l.mu.Unlock()
		clear(l.parked)
		for _, key := range sortedKeys(l.owners) {
			l.abandon(key)
		}
	}
}

// abandon drops an owner's state, which is out of date once another manager may write. It keeps only the writes that
// may still land. The caller must have locked l.mu.
func (l *Loop) abandon(key object.Key) {
	old := l.owners[key]
	delete(l.owners, key)
	delete(l.parked, key)
	old.planner.forget()
	old.seats.EndPass(nil)
	if old.unknown.mayLand() {
		l.owners[key] = l.newOwnerState(key)
		l.owners[key].unknown = old.unknown
	}
}

// Pause keeps passes from starting in a namespace, until Resume.
func (l *Loop) Pause(namespace string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.paused[namespace] = true
}

// Resume undoes Pause.
func (l *Loop) Resume(namespace string) {
	l.mu.Lock()
	delete(l.paused, namespace)
	l.mu.Unlock()
	l.wakeParked()
}

// wakeParked wakes every parked owner. Those that must still wait are parked again by their pass.
func (l *Loop) wakeParked() {
	l.mu.Lock()
	keys := sortedKeys(l.parked)
	clear(l.parked)
	l.mu.Unlock()
	for _, key := range keys {
		l.Wake(key)
	}
}

// Wake asks for a pass over an owner.
func (l *Loop) Wake(key object.Key) {
	if enqueue := l.enqueue.Load(); enqueue != nil {
		(*enqueue)(key)
	}
}

// Preview returns what a first pass over an owner would do. It reports false if there is no such owner.
// The caches must have just been listed: they stand in for any read that the planner asks for. answer is called for each of its questions.
func (l *Loop) Preview(key object.Key, now time.Time, serverMinor int, answer func(namespace string, question plan.Question) plan.Answer) (plan.Plan, bool) {
	bound := l.newPlanner(key)
	pass := Pass{View: l.caches.NewView(l.Kind.NamespaceWithin(key)), Now: now, ServerMinor: serverMinor, Preview: true}
	p, exists := bound.plan(pass)
	for _, write := range p.Writes {
		if write.Verb == plan.Read {
			pass.Feedback.Reads = append(pass.Feedback.Reads, write.Ref())
		}
	}
	pass.Feedback.Answers = map[plan.Question]plan.Answer{}
	// One answer can lead to the next question, as a scale does to the metrics of its pods.
	for round := range mostPreviewRounds {
		hasNews := round == 0 && len(pass.Feedback.Reads) > 0
		for _, question := range p.Questions {
			if _, answered := pass.Feedback.Answers[question]; !answered {
				pass.Feedback.Answers[question], hasNews = answer(pass.View.Namespace(), question), true
			}
		}
		if !hasNews {
			break
		}
		p, exists = bound.plan(pass)
	}
	return p.Plan, exists
}

// WritesMayLand reports whether a write of unknown outcome may yet land. Call it once no pass is running.
func (l *Loop) WritesMayLand() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, owner := range l.owners {
		if owner.unknown.mayLand() {
			return true
		}
	}
	return false
}

// Pass observes one owner, plans and applies. Passes over one key must not overlap. A panic harms only that owner.
func (l *Loop) Pass(ctx context.Context, runtime *Runtime, key object.Key) (next Next) {
	ended := postponed
	owner, parked := l.stateOf(key)
	if !parked {
		if panicked := panics.Catch(func() { next, ended = owner.pass(ctx, runtime) }); panicked != nil {
			next = Next{At: runtime.Clock.Now().Add(panicRetry), Err: panicked}
		}
	}
	if ended != applied {
		owner.retries.Leave()
		owner.seats.EndPass(nil)
	}
	if !l.caches.Covers(key.Namespace) {
		return l.leave(ctx, runtime, owner)
	}
	if ended != ownerGone {
		return next
	}
	owner.questions.Want(ctx, runtime.Questions, runtime.Clock, nil)
	owner.planner.forget()
	if owner.view.Ahead() {
		// Forgetting our replies now would bring the owner back to life until the cache catches up.
		return Next{At: runtime.Clock.Now().Add(aheadRecheck)}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.owners, key)
	return next
}

// leave forgets an owner whose namespace is no longer ours. If one of its writes may still land, that takes a further pass.
func (l *Loop) leave(ctx context.Context, runtime *Runtime, owner *ownerState) Next {
	owner.retries.Leave()
	owner.questions.Want(ctx, runtime.Questions, runtime.Clock, nil)
	l.mu.Lock()
	defer l.mu.Unlock()
	if !runtime.Clock.Now().Before(owner.unknown.lateUntil) {
		owner.unknown = unknownWrites{}
	}
	l.abandon(owner.key)
	return Next{At: owner.unknown.lateUntil}
}

// stateOf returns the owner's state, and parks the owner if it must wait. It checks and parks under one
// lock, so that a wakeParked cannot run between the two and miss the owner.
func (l *Loop) stateOf(key object.Key) (owner *ownerState, parked bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owners[key] == nil {
		l.owners[key] = l.newOwnerState(key)
	}
	owner = l.owners[key]
	// A stale optional store parks the owner only once. When it is next woken it plans again, and may no longer need that
	// store.
	staleStores := owner.staleStores
	owner.staleStores = nil
	parked = l.paused[key.Namespace] || l.caches.Stale(key.Namespace) || slices.ContainsFunc(staleStores, (*informer.Sink).Stale)
	if parked {
		l.parked[key] = true
	}
	return owner, parked
}

func (l *Loop) newOwnerState(key object.Key) *ownerState {
	namespace, wake := l.Kind.NamespaceWithin(key), func() { l.Wake(key) }
	return &ownerState{
		loop: l, key: key, planner: l.newPlanner(key), view: l.caches.NewView(namespace),
		retries: l.refused.For(key), questions: l.lanes.For(namespace, wake), seats: l.seats.For(namespace, wake), statusTimer: statusTimer{window: l.statusWindow},
	}
}
