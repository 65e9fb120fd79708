package slim

import (
	"maps"
	"testing"

	"pgregory.net/rapid"
)

func TestLabelsAnswerAsTheirMapDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[ab/]{0,4}`)
		set := rapid.MapOf(word, word).Draw(t, "set")
		labels := NewLabels(set)
		for _, key := range append(rapid.SliceOf(word).Draw(t, "keys"), "") {
			want, present := set[key]
			if got, found := labels.Lookup(key); got != want || found != present {
				t.Fatalf("%q: got %q, %t", key, got, found)
			}
		}
		if got := maps.Collect(labels.All()); !maps.Equal(got, set) {
			t.Fatalf("got %v", got)
		}
	})
}
