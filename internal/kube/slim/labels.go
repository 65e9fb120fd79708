package slim

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unique"
)

// Labels is an immutable label set. Equal sets share one copy and compare with ==.
type Labels struct {
	encoded unique.Handle[string]
}

// No valid label contains this byte.
const separator = "\x00"

// NewLabels interns set.
func NewLabels(set map[string]string) Labels {
	if len(set) == 0 {
		return Labels{}
	}
	var encoded strings.Builder
	for _, key := range slices.Sorted(maps.Keys(set)) {
		encoded.WriteString(key + separator + set[key] + separator)
	}
	return Labels{unique.Make(encoded.String())}
}

// All yields the labels in the order of their keys.
func (l Labels) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if l == (Labels{}) {
			return
		}
		for rest := l.encoded.Value(); rest != ""; {
			var key, value string
			key, rest, _ = strings.Cut(rest, separator)
			value, rest, _ = strings.Cut(rest, separator)
			if !yield(key, value) {
				return
			}
		}
	}
}

// Lookup returns the value of a label, and whether it is set.
func (l Labels) Lookup(label string) (string, bool) {
	for key, value := range l.All() {
		if key == label {
			return value, true
		}
	}
	return "", false
}

// Has reports whether a label is set.
func (l Labels) Has(label string) bool {
	_, found := l.Lookup(label)
	return found
}

// Get returns the value of a label, or "".
func (l Labels) Get(label string) string {
	value, _ := l.Lookup(label)
	return value
}
