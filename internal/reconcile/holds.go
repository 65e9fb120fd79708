package reconcile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/plan"
)

const (
	firstRetry       = 250 * time.Millisecond
	longestRetry     = 30 * time.Second
	longestReadRetry = 5 * time.Second
	// A conflict normally ends with the next watch event. This covers one that does not.
	firstConflictRetry = 2 * time.Second
)

// holds keeps failed writes from being retried too soon. A failure holds back only its like: one pod that
// cannot be deleted delays no other, and refused creates delay neither deletes nor status.
type holds map[holdKey]*hold

// holdKey has no name for creates: what refuses one is likely to refuse all of its kind.
type holdKey struct {
	verb plan.Verb
	kind object.Kind
	name string
}

type hold struct {
	// errs has the reported failures, by the write's target.
	errs map[string]error
	// tries counts the failures of each target, so that one which always fails cannot starve the others.
	tries map[string]int

	streak        int
	last, retryAt time.Time
	// staleVersion is set after a conflict. A write planned from any other version may go.
	staleVersion string
	// refused is true if admission turned the last create down.
	refused bool
}

func keyOf(write plan.Write) holdKey {
	if write.Verb == plan.Create {
		return holdKey{verb: write.Verb, kind: write.Kind}
	}
	return holdKey{verb: write.Verb, kind: write.Kind, name: write.Name}
}

func (hs *holds) add(write plan.Write, err error, reported bool, now time.Time) {
	if *hs == nil {
		*hs = holds{}
	}
	h := (*hs)[keyOf(write)]
	if h == nil {
		h = &hold{errs: map[string]error{}, tries: map[string]int{}}
		(*hs)[keyOf(write)] = h
	}
	h.tries[write.Target()]++
	if reported {
		h.errs[write.Target()] = err
	}
	h.refused = write.Verb == plan.Create && apierrors.IsForbidden(err)
	if apierrors.IsConflict(err) && write.IfUnchanged {
		h.staleVersion, h.retryAt = write.Version, now.Add(firstConflictRetry)
		return
	}
	// The failures of one batch are one failure.
	if h.streak == 0 || now.After(h.last) {
		h.streak++
	}
	seconds, _ := apierrors.SuggestsClientDelay(err)
	delay := max(plan.Doubling(firstRetry, longestRetry, h.streak), time.Duration(seconds)*time.Second)
	h.staleVersion, h.last, h.retryAt = "", now, now.Add(delay)
}

// lift ends the back-off that write was under.
func (hs holds) lift(write plan.Write) {
	if h := hs[keyOf(write)]; h != nil {
		delete(h.errs, write.Target())
		delete(h.tries, write.Target())
		h.streak, h.retryAt, h.refused = 0, time.Time{}, false
	}
}

// forgiveRefusals starts the back-off of refused creates anew. The server's own caches may lag ours,
// so the first retry can still fail, and the second must follow soon.
func (hs holds) forgiveRefusals() {
	for _, h := range hs {
		if h.refused {
			h.streak, h.retryAt = 0, h.last.Add(firstRetry)
		}
	}
}

func (hs holds) refused() bool {
	for _, h := range hs {
		if h.refused {
			return true
		}
	}
	return false
}

// keepOnlyFor forgets the failures of writes that p no longer wants. It reports whether p was made with one of them in mind.
func (hs holds) keepOnlyFor(p plan.Plan) (forgotReported bool) {
	if len(hs) == 0 {
		return false
	}
	wanted := map[holdKey]map[string]bool{}
	writes := p.Writes
	if p.Status != nil {
		writes = append(slices.Clip(writes), *p.Status)
	}
	for _, write := range writes {
		if wanted[keyOf(write)] == nil {
			wanted[keyOf(write)] = map[string]bool{}
		}
		wanted[keyOf(write)][write.Target()] = true
	}
	for key, h := range hs {
		reported := len(h.errs)
		maps.DeleteFunc(h.errs, func(target string, _ error) bool { return !wanted[key][target] })
		maps.DeleteFunc(h.tries, func(target string, _ int) bool { return !wanted[key][target] })
		forgotReported = forgotReported || len(h.errs) < reported
		if len(h.tries) == 0 {
			delete(hs, key)
		}
	}
	return forgotReported
}

// free returns the writes that may be sent now, those that have failed least first, and when the next of the others may.
func (hs holds) free(writes []plan.Write, now time.Time) (free []plan.Write, retryAt time.Time) {
	if len(hs) == 0 {
		return writes, time.Time{}
	}
	for _, write := range writes {
		h := hs[keyOf(write)]
		if h != nil && now.Before(h.retryAt) && (h.staleVersion == "" || h.staleVersion == write.Version) {
			retryAt = plan.Earliest(retryAt, h.retryAt)
			continue
		}
		free = append(free, write)
	}
	slices.SortStableFunc(free, func(a, b plan.Write) int { return cmp.Compare(hs.tries(a), hs.tries(b)) })
	return free, retryAt
}

func (hs holds) tries(write plan.Write) int {
	if h := hs[keyOf(write)]; h != nil {
		return h.tries[write.Target()]
	}
	return 0
}

func (hs holds) failures() (failures []plan.Failure) {
	for key, h := range hs {
		for target, err := range h.errs {
			failures = append(failures, plan.Failure{Verb: key.verb, Kind: key.kind, Target: target, Err: err, RetryAt: h.retryAt})
		}
	}
	slices.SortFunc(failures, func(a, b plan.Failure) int {
		return cmp.Or(cmp.Compare(a.Verb, b.Verb), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Target, b.Target))
	})
	return failures
}
