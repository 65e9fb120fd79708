package informer

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// family is the children of one owner or, without an owner, the orphans with one label or all those of a namespace.
type family struct {
	label
	owner types.UID
}

// byOwner gives a store the index that Children and ChildrenAndOrphans need.
func byOwner[T Item](store *Store[T]) *Store[T] {
	store.families = IndexOf(store, "owner", func(item T) []family {
		meta, namespace := object.MetaOf(item), item.GetNamespace()
		families := []family{{label: label{namespace: namespace}, owner: meta.Owner.UID}}
		if meta.Owner.UID == "" {
			for key, value := range meta.Labels.All() {
				families = append(families, family{label: label{namespace: namespace, key: key, value: value}})
			}
		}
		return families
	})
	return store
}

// Children returns the objects that owner controls, by name.
func (s *Store[T]) Children(view *View, owner types.UID) []T {
	return s.ChildrenAndOrphans(view, owner, nil)
}

// ChildrenNow is Children as the watch last showed them, for a handler, which has no view.
func (s *Store[T]) ChildrenNow(namespace string, owner types.UID) []T {
	return s.families.Lookup(family{label: label{namespace: namespace}, owner: owner})
}

// ChildrenAndOrphans returns the objects that owner controls and the orphans that match selector, by name.
func (s *Store[T]) ChildrenAndOrphans(view *View, owner types.UID, selector labels.Selector) []T {
	if s.families == nil {
		panic("the store of " + s.kind.Resource() + " is not indexed by owner")
	}
	wanted := func(item T) bool {
		meta := object.MetaOf(item)
		return meta.Owner.UID == owner || meta.Owner.UID == "" && selector != nil && selector.Matches(meta.Labels)
	}
	inFamily := func(l label) []T { return s.families.groups[family{label: l}] }
	// One lock for both reads, or an object that changes hands between them is seen twice or not at all.
	s.mu.RLock()
	found := slices.Clone(s.families.groups[family{label: label{namespace: view.namespace}, owner: owner}])
	var candidates []T
	if orphans := inFamily(label{namespace: view.namespace}); selector != nil && len(orphans) > 0 {
		candidates = narrowest(orphans, view.namespace, selector, inFamily)
	}
	s.mu.RUnlock()
	// Matching may take long, and the watch must not wait for it.
	if orphans := slices.DeleteFunc(candidates, func(orphan T) bool { return !wanted(orphan) }); len(orphans) > 0 {
		found = append(found, orphans...)
		slices.SortFunc(found, byName)
	}
	return s.layerIn(view).Overlay(found, wanted)
}
