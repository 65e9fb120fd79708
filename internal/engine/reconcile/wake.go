package reconcile

import (
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// WakeOnChildren wakes an owner when one of its children changes, arrives or leaves.
func WakeOnChildren[C informer.Item](loop *Loop, children *informer.Store[C]) {
	children.OnChange(func(change informer.Change[C]) {
		for _, child := range change.States() {
			if owner := object.MetaOf(child).Owner; owner.Is(loop.Kind) {
				loop.Wake(owner.Key(child.GetNamespace()))
			}
		}
	})
}

// WakeOnOrphans wakes the owners that could adopt an orphan, when it appears or is relabelled.
func WakeOnOrphans[O, C informer.Item](loop *Loop, owners *informer.BySelector[O], children *informer.Store[C]) {
	children.OnChange(func(change informer.Change[C]) {
		var none C
		// Only a change of owner, labels or deletion matters. Both states count: an owner that meant to adopt the orphan
		// must also be woken when someone else has taken it.
		if isUpdate := change.Old != none && change.New != none; isUpdate && sameForAdoption(object.MetaOf(change.Old), object.MetaOf(change.New)) {
			return
		}
		for _, child := range change.States() {
			if object.MetaOf(child).Owner.UID != "" {
				continue
			}
			for _, owner := range owners.Selecting(child) {
				loop.Wake(object.KeyOf(owner))
			}
		}
	})
}

// WakeOnSelected wakes the owners that select an object, by its old labels or its new ones, when it changes, arrives or leaves.
func WakeOnSelected[O, S informer.Item](wake func(object.Key), owners *informer.BySelector[O], selected *informer.Store[S]) {
	selected.OnChange(func(change informer.Change[S]) {
		for _, state := range change.States() {
			for _, owner := range owners.Selecting(state) {
				wake(object.KeyOf(owner))
			}
		}
	})
}

// Batched returns a wake function that gathers calls: the first for an owner starts a period, and the owner is woken at its end.
func Batched(wake func(object.Key), batchPeriod func() time.Duration) func(object.Key) {
	var mu sync.Mutex
	waiting := map[object.Key]bool{}
	return func(key object.Key) {
		period := batchPeriod()
		if period <= 0 {
			wake(key)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if waiting[key] {
			return
		}
		waiting[key] = true
		time.AfterFunc(period, func() {
			mu.Lock()
			delete(waiting, key)
			mu.Unlock()
			wake(key)
		})
	}
}

// WakeOnFreedNames wakes an owner when an object called <owner>-<suffix> is gone, whoever controlled it.
// The owner may be waiting to create one of that name.
func WakeOnFreedNames[O, C informer.Item](loop *Loop, owners *informer.Store[O], children *informer.Store[C]) {
	children.OnChange(func(change informer.Change[C]) {
		var none C
		if change.New != none {
			return
		}
		name := change.Old.GetName()
		if owner, found := owners.Lookup(change.Old.GetNamespace(), name[:max(0, strings.LastIndex(name, "-"))]); found {
			loop.Wake(object.KeyOf(owner))
		}
	})
}

func sameForAdoption(a, b object.Meta) bool {
	if a.Owner != b.Owner || a.Deleting != b.Deleting {
		return false
	}
	return a.Owner.UID != "" || sameLabels(a.Labels, b.Labels) // Only an orphan's labels matter.
}

func sameLabels(a, b object.Labels) bool {
	if interned, ok := a.(slim.Labels); ok {
		return b == interned
	}
	return maps.Equal(maps.Collect(a.All()), maps.Collect(b.All()))
}

// WakeOnAdmission retries refused creates when something changes that admission consults,
// such as a quota or a ServiceAccount. The back-off can then be long without making anyone wait.
func WakeOnAdmission(loop *Loop) {
	for _, kind := range object.AdmissionKinds() {
		loop.caches.Optional().Stubs(kind).OnChange(func(change informer.Change[*slim.Stub]) {
			loop.refused.Prompt(kind, object.KeyOf(change.States()[0]))
		})
	}
}
