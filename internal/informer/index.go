package informer

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// index groups objects of one namespace under each key. Groups are sorted by name, so that
// a plan depends on what is in the cache and not on the order in which it got there.
type index[K comparable, T object.Object] map[K][]T

func (x index[K, T]) get(key K, name string) (obj T, found bool) {
	at, found := x.find(key, name)
	if found {
		obj = x[key][at]
	}
	return obj, found
}

func (x index[K, T]) put(key K, obj T) {
	if at, found := x.find(key, obj.GetName()); found {
		x[key][at] = obj
	} else {
		x[key] = slices.Insert(x[key], at, obj)
	}
}

func (x index[K, T]) remove(key K, name string) {
	switch at, found := x.find(key, name); {
	case !found:
	case len(x[key]) == 1:
		delete(x, key)
	default:
		x[key] = slices.Delete(x[key], at, at+1)
	}
}

func (x index[K, T]) find(key K, name string) (int, bool) {
	return slices.BinarySearchFunc(x[key], name, func(obj T, name string) int { return cmp.Compare(obj.GetName(), name) })
}

// family is the children of one owner, the orphans with one label, or all the orphans of a namespace.
type family struct {
	namespace    string
	owner        string
	label, value string
}

func familiesOf(obj object.Object) []family {
	meta, namespace := object.MetaOf(obj), obj.GetNamespace()
	families := []family{{namespace: namespace, owner: string(meta.Owner.UID)}}
	if meta.Owner.UID == "" {
		for label, value := range meta.Labels.All() {
			families = append(families, family{namespace: namespace, label: label, value: value})
		}
	}
	return families
}

// fewestOrphans returns the smallest group that holds every orphan matching selector.
func fewestOrphans[T object.Object](families index[family, T], namespace string, selector labels.Selector) []T {
	fewest := families[family{namespace: namespace}]
	if len(fewest) == 0 {
		return nil
	}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		values := requirement.ValuesUnsorted()
		if op := requirement.Operator(); len(values) == 1 && (op == selection.Equals || op == selection.In) {
			if group := families[family{namespace: namespace, label: requirement.Key(), value: values[0]}]; len(group) < len(fewest) {
				fewest = group
			}
		}
	}
	return fewest
}

func byName[T object.Object](a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) }
