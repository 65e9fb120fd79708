// Package intervals holds sets of completion indexes. A set costs what its runs cost, however many indexes they span.
package intervals

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Set is an immutable set of indexes, none of them negative. The zero Set is empty.
type Set struct {
	// runs rise, and no two touch.
	runs []run
}

// run is the indexes from first to last, both included.
type run struct{ first, last int }

// Of returns the set of the given indexes.
func Of(indexes ...int) Set {
	runs := make([]run, len(indexes))
	for i, index := range indexes {
		runs[i] = run{index, index}
	}
	return merge(runs)
}

// Below returns the set of 0 to n-1.
func Below(n int) Set {
	if n <= 0 {
		return Set{}
	}
	return Set{[]run{{0, n - 1}}}
}

// Parse reads the notation of a Job's status, such as "1,3-5". It skips the parts that are not indexes or
// rising ranges of them, so that one bad part does not lose the rest.
func Parse(text string) Set {
	var runs []run
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstOK := parseIndex(from)
		last, lastOK := parseIndex(to)
		if firstOK && lastOK && first <= last {
			runs = append(runs, run{first, last})
		}
	}
	return merge(runs)
}

func parseIndex(text string) (int, bool) {
	index, err := strconv.ParseInt(text, 10, 32)
	return int(index), err == nil && index >= 0
}

// merge makes a set of runs in any order, and reuses their memory.
func merge(runs []run) Set {
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.first, b.first) })
	merged := runs[:0]
	for _, next := range runs {
		if end := len(merged) - 1; end >= 0 && next.first-1 <= merged[end].last {
			merged[end].last = max(merged[end].last, next.last)
		} else {
			merged = append(merged, next)
		}
	}
	return Set{merged}
}

// String writes the notation that Parse reads. As the Job API asks, a range stands for three or more indexes.
func (s Set) String() string {
	var text []byte
	for i, r := range s.runs {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, int64(r.first), 10)
		switch r.last - r.first {
		case 0:
			continue
		case 1:
			text = append(text, ',')
		default:
			text = append(text, '-')
		}
		text = strconv.AppendInt(text, int64(r.last), 10)
	}
	return string(text)
}

// Len is the number of indexes.
func (s Set) Len() int {
	n := 0
	for _, r := range s.runs {
		n += r.last - r.first + 1
	}
	return n
}

// Has reports whether index is in the set.
func (s Set) Has(index int) bool {
	at, _ := slices.BinarySearchFunc(s.runs, index, func(r run, index int) int { return cmp.Compare(r.last, index) })
	return at < len(s.runs) && s.runs[at].first <= index
}

// All yields the indexes, lowest first.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, r := range s.runs {
			for index := r.first; index <= r.last; index++ {
				if !yield(index) {
					return
				}
			}
		}
	}
}

// Union returns the indexes that are in either set.
func (s Set) Union(other Set) Set { return merge(slices.Concat(s.runs, other.runs)) }

// Intersect returns the indexes that are in both sets.
func (s Set) Intersect(other Set) Set { return s.Minus(s.Minus(other)) }

// Minus returns the indexes that are not in other.
func (s Set) Minus(other Set) Set {
	var kept []run
	holes := other.runs
	for _, r := range s.runs {
		for len(holes) > 0 && holes[0].first <= r.last {
			hole := holes[0]
			if hole.first > r.first {
				kept = append(kept, run{r.first, hole.first - 1})
			}
			if r.first = max(r.first, hole.last+1); hole.last > r.last {
				break // The hole may reach into the next run too.
			}
			holes = holes[1:]
		}
		if r.first <= r.last {
			kept = append(kept, r)
		}
	}
	return Set{kept}
}
