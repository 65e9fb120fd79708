package informer

import (
	"reflect"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// BySelector finds the owners that select an object. Each is filed under one label that it requires,
// so a lookup costs the same beside ten owners or ten thousand.
type BySelector[O Item] struct {
	store      *Store[O]
	selectorOf func(O) *metav1.LabelSelector
	groups     groups[label, O]
	// prepared has the selectors with expressions. Matching plain labels ends at the first that an object lacks, and so is cheap as it is.
	prepared map[object.Key]*preparedSelector
}

// preparedSelector holds the work that is done once for a selector, and not for each event or pass.
type preparedSelector struct {
	source      *metav1.LabelSelector
	expressions expressions
	// convert validates every value, which is slow. So the owner's own pass calls it, and the shared watch does not.
	convert func() (labels.Selector, error)
}

// IndexBySelector returns the store's index of selectors. A nil selector matches nothing and an empty one everything,
// so for a kind whose empty selector means nothing, such as a Service, selectorOf must return nil.
func IndexBySelector[O Item](store *Store[O], selectorOf func(O) *metav1.LabelSelector) *BySelector[O] {
	const name = "selector"
	if store.indexes[name] == nil {
		store.indexes[name] = &BySelector[O]{
			store: store, selectorOf: selectorOf, groups: groups[label, O]{}, prepared: map[object.Key]*preparedSelector{},
		}
	}
	return store.indexes[name].(*BySelector[O])
}

// Of returns an owner's selector, converted. The owner may be newer than the store's.
func (x *BySelector[O]) Of(owner O) (labels.Selector, error) {
	x.store.mu.RLock()
	prepared := x.prepared[object.KeyOf(owner)]
	x.store.mu.RUnlock()
	selector := x.selectorOf(owner)
	if prepared.isOf(selector) {
		return prepared.convert()
	}
	return metav1.LabelSelectorAsSelector(selector)
}

func (p *preparedSelector) isOf(selector *metav1.LabelSelector) bool {
	return p != nil && reflect.DeepEqual(p.source, selector)
}

// Selecting returns the owners that select obj, as the watch last showed them. A large selector costs no more than obj has labels.
func (x *BySelector[O]) Selecting(obj object.Object) []O {
	namespace, set := obj.GetNamespace(), object.MetaOf(obj).Labels
	x.store.mu.RLock()
	defer x.store.mu.RUnlock()
	candidates := slices.Clone(x.groups[label{namespace: namespace}])
	for key, value := range set.All() {
		candidates = append(candidates, x.groups[label{namespace: namespace, key: key, value: value}]...)
	}
	candidates = slices.DeleteFunc(candidates, func(owner O) bool { return !x.selects(owner, set) })
	slices.SortFunc(candidates, byName)
	return candidates
}

func (x *BySelector[O]) selects(owner O, set object.Labels) bool {
	for key, want := range x.selectorOf(owner).MatchLabels {
		if value, found := set.Lookup(key); !found || value != want {
			return false
		}
	}
	prepared := x.prepared[object.KeyOf(owner)]
	return prepared == nil || prepared.expressions.match(set)
}

func (x *BySelector[O]) update(old, next O) {
	var none O
	var prepared *preparedSelector
	if old != none {
		for _, key := range slices.Concat(x.filings(old)...) {
			x.groups.remove(key, old)
		}
		prepared = x.prepared[object.KeyOf(old)]
		delete(x.prepared, object.KeyOf(old))
	}
	if next == none || x.selectorOf(next) == nil {
		return
	}
	for _, key := range x.emptiest(x.filings(next)) {
		x.groups.put(key, next)
	}
	if selector := x.selectorOf(next); len(selector.MatchExpressions) > 0 {
		if !prepared.isOf(selector) {
			prepared = prepare(selector)
		}
		x.prepared[object.KeyOf(next)] = prepared
	}
}

func prepare(selector *metav1.LabelSelector) *preparedSelector {
	return &preparedSelector{
		source: selector, expressions: newExpressions(selector.MatchExpressions),
		convert: sync.OnceValues(func() (labels.Selector, error) { return metav1.LabelSelectorAsSelector(selector) }),
	}
}

// emptiest returns the filing under whose labels the fewest owners are. Many may share a label such as tier=web, which tells none of them apart.
func (x *BySelector[O]) emptiest(ways [][]label) []label {
	crowds := make([]int, len(ways))
	for i, way := range ways {
		for _, key := range way {
			crowds[i] += len(x.groups[key])
		}
	}
	return ways[slices.Index(crowds, slices.Min(crowds))]
}

// filings returns the sets of labels under which an owner could be filed. Every object that it selects has a label of each set.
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
