package reconcile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/cache"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/record"
)

// WakeOnChildren wakes an owner when one of its children changes, arrives or leaves.
func WakeOnChildren[C cache.Item](loop *Loop, children *cache.Store[C]) {
	children.OnChange(func(change cache.Change[C]) {
		for _, child := range change.States() {
			if owner := object.MetaOf(child).Owner; owner.Is(loop.Kind) {
				loop.Wake(owner.Key(child.GetNamespace()))
			}
		}
	})
}

// WakeOnOrphans wakes the owners that could adopt an orphan, when it appears or is relabelled.
func WakeOnOrphans[O, C cache.Item](loop *Loop, owners *cache.Store[O], children *cache.Store[C], selectorOf func(O) *metav1.LabelSelector) {
	children.OnChange(func(change cache.Change[C]) {
		var none C
		// An owner that meant to adopt an orphan must also hear that it is no longer to be had.
		if change.Old != none && change.New != none && sameClaim(object.MetaOf(change.Old), object.MetaOf(change.New)) {
			return
		}
		for _, child := range change.States() {
			meta := object.MetaOf(child)
			if meta.Owner.UID != "" {
				continue
			}
			for _, owner := range owners.InNamespace(child.GetNamespace()) {
				if selects(selectorOf(owner), meta.Labels) {
					loop.Wake(object.KeyOf(owner))
				}
			}
		}
	})
}

// WakeOnFreedNames wakes an owner when an object called <owner>-<suffix> is gone, whoever controlled it.
// The owner may be waiting to create one of that name.
func WakeOnFreedNames[O, C cache.Item](loop *Loop, owners *cache.Store[O], children *cache.Store[C]) {
	children.OnChange(func(change cache.Change[C]) {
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

func sameClaim(a, b object.Meta) bool {
	return a.Owner == b.Owner && a.Deleting == b.Deleting &&
		(a.Owner.UID != "" || maps.Equal(maps.Collect(a.Labels.All()), maps.Collect(b.Labels.All())))
}

func selects(selector *metav1.LabelSelector, set labels.Labels) bool {
	if selector == nil {
		return false
	}
	// Converting a selector validates it, which is slow, and nearly every owner fails here.
	for label, value := range selector.MatchLabels {
		if set.Get(label) != value {
			return false
		}
	}
	converted, _ := plan.Selector(selector)
	return converted.Matches(set)
}

// WakeOnAdmission retries a refused create as soon as something changes that admission consults,
// such as a quota or a ServiceAccount. The back-off can then be long without making anyone wait.
func WakeOnAdmission(loop *Loop) {
	for _, kind := range object.AdmissionKinds() {
		loop.caches.Identities(kind).OnChange(func(change cache.Change[*record.Stub]) {
			changed := change.States()[0]
			namespace := changed.Namespace
			if kind == object.Namespace {
				namespace = changed.Name
			}
			for _, owner := range loop.refusedIn(namespace) {
				owner.admissionChanged.Store(true)
				loop.Wake(owner.key)
			}
		})
	}
}

// refusedIn returns the refused owners of one namespace, or of all if it is empty.
func (l *Loop) refusedIn(namespace string) []*owner {
	l.mu.Lock()
	defer l.mu.Unlock()
	owners := slices.Collect(maps.Values(l.refused[namespace]))
	if namespace == metav1.NamespaceAll {
		for _, refused := range l.refused {
			owners = slices.AppendSeq(owners, maps.Values(refused))
		}
	}
	slices.SortFunc(owners, func(a, b *owner) int { return cmp.Compare(a.key.UID, b.key.UID) })
	return owners
}

func (l *Loop) setRefused(o *owner, refused bool) {
	namespace := o.key.Namespace
	switch {
	case !refused:
		if delete(l.refused[namespace], o.key); len(l.refused[namespace]) == 0 {
			delete(l.refused, namespace)
		}
	case l.refused[namespace] == nil:
		l.refused[namespace] = map[object.Key]*owner{o.key: o}
	default:
		l.refused[namespace][o.key] = o
	}
}
