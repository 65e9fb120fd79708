package informer

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// label is one label within a namespace or, without a key, the whole namespace.
type label struct {
	namespace, key, value string
}

// narrowest returns the fewest objects, by name, among which is every match of selector. They are all, unless selector
// requires a label to have one of some values.
func narrowest[T Item](all []T, namespace string, selector labels.Selector, with func(label) []T) []T {
	requirements, _ := selector.Requirements()
	best, fewest := [][]T{all}, len(all)
	for _, requirement := range requirements {
		if op := requirement.Operator(); op != selection.Equals && op != selection.DoubleEquals && op != selection.In {
			continue
		}
		values := requirement.ValuesUnsorted()
		slices.Sort(values)
		var groups [][]T
		size := 0
		for _, value := range slices.Compact(values) {
			group := with(label{namespace: namespace, key: requirement.Key(), value: value})
			groups, size = append(groups, group), size+len(group)
		}
		if size < fewest {
			best, fewest = groups, size
		}
	}
	if len(best) == 1 {
		return best[0]
	}
	return slices.SortedFunc(slices.Values(slices.Concat(best...)), byName)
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
	found := slices.Clone(narrowest(store.namespaces[view.namespace], view.namespace, selector, func(l label) []T { return x.index.groups[l] }))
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

// BySelector finds the owners that select an object. Each is filed under one label that it requires,
// so a lookup costs the same beside ten owners or ten thousand.
type BySelector[O Item] struct {
	store      *Store[O]
	selectorOf func(O) *metav1.LabelSelector
	groups     groups[label, O]
}

// IndexBySelector returns the store's index of selectors. A nil selector matches nothing and an empty one everything,
// so for a kind whose empty selector means nothing, such as a Service, selectorOf must return nil.
func IndexBySelector[O Item](store *Store[O], selectorOf func(O) *metav1.LabelSelector) *BySelector[O] {
	const name = "selector"
	if store.indexes[name] == nil {
		store.indexes[name] = &BySelector[O]{store: store, selectorOf: selectorOf, groups: groups[label, O]{}}
	}
	return store.indexes[name].(*BySelector[O])
}

// Selecting returns the owners that select obj, as the watch last showed them.
func (x *BySelector[O]) Selecting(obj object.Object) []O {
	namespace, set := obj.GetNamespace(), object.MetaOf(obj).Labels
	x.store.mu.RLock()
	candidates := slices.Clone(x.groups[label{namespace: namespace}])
	for key, value := range set.All() {
		candidates = append(candidates, x.groups[label{namespace: namespace, key: key, value: value}]...)
	}
	x.store.mu.RUnlock()
	candidates = slices.DeleteFunc(candidates, func(owner O) bool { return !selects(x.selectorOf(owner), set) })
	slices.SortFunc(candidates, byName)
	return candidates
}

func (x *BySelector[O]) update(old, next O) {
	var none O
	if old != none {
		for _, keys := range x.filings(old) {
			for _, key := range keys {
				x.groups.remove(key, old)
			}
		}
	}
	if next == none || x.selectorOf(next) == nil {
		return
	}
	// Many owners may share a label such as tier=web. The emptiest group is the one that tells this owner apart.
	crowd := func(keys []label) (owners int) {
		for _, key := range keys {
			owners += len(x.groups[key])
		}
		return owners
	}
	for _, key := range slices.MinFunc(x.filings(next), func(a, b []label) int { return crowd(a) - crowd(b) }) {
		x.groups.put(key, next)
	}
}

// filings returns the ways to file an owner. Whatever it selects has one of the labels of each way.
func (x *BySelector[O]) filings(owner O) (ways [][]label) {
	selector, namespace := x.selectorOf(owner), owner.GetNamespace()
	if selector == nil {
		return nil
	}
	for key, value := range selector.MatchLabels {
		ways = append(ways, []label{{namespace: namespace, key: key, value: value}})
	}
	for _, expression := range selector.MatchExpressions {
		if expression.Operator != metav1.LabelSelectorOpIn {
			continue
		}
		var anyOf []label
		for _, value := range expression.Values {
			anyOf = append(anyOf, label{namespace: namespace, key: expression.Key, value: value})
		}
		ways = append(ways, anyOf)
	}
	if len(ways) == 0 {
		return [][]label{{{namespace: namespace}}}
	}
	return ways
}

func selects(selector *metav1.LabelSelector, set labels.Labels) bool {
	for key, want := range selector.MatchLabels {
		if value, found := set.Lookup(key); !found || value != want {
			return false
		}
	}
	// Converting a selector validates it, which is slow, so only expressions go that way.
	if len(selector.MatchExpressions) == 0 {
		return true
	}
	converted, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: selector.MatchExpressions})
	return err == nil && converted.Matches(set)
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
