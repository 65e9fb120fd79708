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

// No valid label contains either separator.
const (
	endOfKey   = "\x00"
	endOfLabel = "\x01"
)

// NewLabels interns set.
func NewLabels(set map[string]string) Labels {
	if len(set) == 0 {
		return Labels{}
	}
	var encoded strings.Builder
	for _, key := range slices.Sorted(maps.Keys(set)) {
		encoded.WriteString(key + endOfKey + set[key] + endOfLabel)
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
			key, rest, _ = strings.Cut(rest, endOfKey)
			value, rest, _ = strings.Cut(rest, endOfLabel)
			if !yield(key, value) {
				return
			}
		}
	}
}

// Lookup returns the value of a label, and whether it is set. It searches by halves, as a large selector looks up many.
func (l Labels) Lookup(label string) (string, bool) {
	if l == (Labels{}) {
		return "", false
	}
	for rest := l.encoded.Value(); rest != ""; {
		middle := strings.LastIndex(rest[:len(rest)/2], endOfLabel) + 1
		key, after, _ := strings.Cut(rest[middle:], endOfKey)
		value, after, _ := strings.Cut(after, endOfLabel)
		switch {
		case label == key:
			return value, true
		case label < key:
			rest = rest[:middle]
		default:
			rest = after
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
