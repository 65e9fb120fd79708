package informer

import (
	"iter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// expressions are the matchExpressions of a selector, arranged so that matching costs what the object has.
// A labels.Selector goes through all of its terms and values, and one tenant could slow the shared watch with thousands.
type expressions struct {
	byKey map[string]*keyRule
	// required counts the keys that an object must have.
	required int
	// unknown is true if an operator is one that we do not know. Nothing matches then.
	unknown bool
}

// keyRule is what all the expressions about one key come to.
type keyRule struct {
	required, forbidden bool
	// allowed is nil if every value matches but the refused ones.
	allowed, refused sets.Set[string]
}

func newExpressions(requirements []metav1.LabelSelectorRequirement) expressions {
	e := expressions{byKey: map[string]*keyRule{}}
	for _, requirement := range requirements {
		rule := e.byKey[requirement.Key]
		if rule == nil {
			rule = &keyRule{refused: sets.Set[string]{}}
			e.byKey[requirement.Key] = rule
		}
		switch requirement.Operator {
		case metav1.LabelSelectorOpIn:
			values := sets.New(requirement.Values...)
			if rule.allowed != nil {
				values = values.Intersection(rule.allowed)
			}
			rule.required, rule.allowed = true, values
		case metav1.LabelSelectorOpNotIn:
			rule.refused.Insert(requirement.Values...)
		case metav1.LabelSelectorOpExists:
			rule.required = true
		case metav1.LabelSelectorOpDoesNotExist:
			rule.forbidden = true
		default:
			e.unknown = true
		}
	}
	for _, rule := range e.byKey {
		if rule.required {
			e.required++
		}
	}
	return e
}

func (e expressions) match(set object.Labels) bool {
	missing := e.required
	for key, value := range e.labelsToCheck(set) {
		rule := e.byKey[key]
		if rule == nil {
			continue
		}
		if !rule.accepts(value) {
			return false
		}
		if rule.required {
			missing--
		}
	}
	return missing == 0 && !e.unknown
}

// labelsToCheck looks the keys up if they are few, as an object may have thousands of labels too.
func (e expressions) labelsToCheck(set object.Labels) iter.Seq2[string, string] {
	const fewKeys = 16
	if len(e.byKey) > fewKeys {
		return set.All()
	}
	return func(yield func(string, string) bool) {
		for key := range e.byKey {
			if value, found := set.Lookup(key); found && !yield(key, value) {
				return
			}
		}
	}
}

func (r *keyRule) accepts(value string) bool {
	return !r.forbidden && !r.refused.Has(value) && (r.allowed == nil || r.allowed.Has(value))
}
