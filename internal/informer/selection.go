package informer

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// label is one label within a namespace or, without a key, the whole namespace.
type label struct {
	namespace, key, value string
}

// narrowest returns the candidates for a match of selector, by name. Those are all objects of the namespace, unless selector
// requires a label to have one of some values.
func narrowest[T Item](all []T, namespace string, selector labels.Selector, with func(label) []T) []T {
	requirements, _ := selector.Requirements()
	best, fewest := [][]T{all}, len(all)
	for _, requirement := range requirements {
		if op := requirement.Operator(); op != selection.Equals && op != selection.DoubleEquals && op != selection.In {
			continue
		}
		values := requirement.ValuesUnsorted()
		if len(values) > fewest {
			continue // To look them all up would keep the store locked for longer than to copy the objects.
		}
		var groups [][]T
		size := 0
		for value := range sets.New(values...) {
			if group := with(label{namespace: namespace, key: requirement.Key(), value: value}); len(group) > 0 {
				groups, size = append(groups, group), size+len(group)
			}
		}
		if size < fewest {
			best, fewest = groups, size
		}
	}
	found := slices.Concat(best...)
	if len(best) > 1 {
		slices.SortFunc(found, byName)
	}
	return found
}

// ByLabel finds the objects that a selector matches, whoever owns them.
type ByLabel[T Item] struct {
	index *Index[label, T]
}

// IndexByLabel returns the store's index of labels.
func IndexByLabel[T Item](store *Store[T]) ByLabel[T] {
	return ByLabel[T]{index: IndexOf(store, "label", func(item T) (keys []label) {
		for key, value := range object.MetaOf(item).Labels.All() {
			keys = append(keys, label{namespace: item.GetNamespace(), key: key, value: value})
		}
		return keys
	})}
}

// Select returns the matches in the view's namespace, by name.
func (x ByLabel[T]) Select(view *View, selector labels.Selector) []T {
	if _, matchesAny := selector.Requirements(); !matchesAny {
		return nil
	}
	store := x.index.store
	store.mu.RLock()
	found := narrowest(store.namespaces[view.namespace], view.namespace, selector, func(l label) []T { return x.index.groups[l] })
	store.mu.RUnlock()
	// The pods of one template share one set of labels, which needs to be matched only once.
	verdicts := map[slim.Labels]bool{}
	matches := func(item T) bool {
		set := object.MetaOf(item).Labels
		shared, isShared := set.(slim.Labels)
		verdict, known := verdicts[shared]
		if !isShared || !known {
			verdict = selector.Matches(set)
			verdicts[shared] = verdict
		}
		return verdict
	}
	return store.layerIn(view).Overlay(slices.DeleteFunc(found, func(item T) bool { return !matches(item) }), matches)
}

// IndexByNode returns the index of pods by the node that they are bound to.
func IndexByNode(pods *Store[*slim.Pod]) *Index[string, *slim.Pod] {
	return IndexOf(pods, "node", func(pod *slim.Pod) []string {
		if !pod.Bound {
			return nil
		}
		return []string{pod.Node}
	})
}

// IndexByClaim returns the index of pods by the claims of their volumes.
func IndexByClaim(pods *Store[*slim.PodVolumes]) *Index[types.NamespacedName, *slim.PodVolumes] {
	return IndexOf(pods, "claim", func(pod *slim.PodVolumes) (claims []types.NamespacedName) {
		for _, name := range pod.AllClaims() {
			claims = append(claims, types.NamespacedName{Namespace: pod.Namespace, Name: name})
		}
		return claims
	})
}
