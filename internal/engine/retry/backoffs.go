package retry

import (
	"cmp"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	firstRetry   = 250 * time.Millisecond
	longestRetry = 30 * time.Second
	// A write that met a conflict is normally retried on the next watch event. This delay applies if no event comes.
	firstConflictRetry = 2 * time.Second
	// refusedRetriesPerSecond is for one owner's writes of one verb and kind, other than creates. Thousands of refused ones would
	// otherwise use up the controller's rate limit.
	refusedRetriesPerSecond = 20
)

// backoffs keeps an owner's failed writes from being retried too soon. Each write has its own: one pod that cannot be
// deleted delays no other, and an ordinal that admission refuses does not delay the replacement of its neighbour.
type backoffs map[writeKey]*backoff

// writeKey identifies a write from one plan to the next, by its object or by the slot that one is to be created for.
type writeKey struct {
	verb              plan.Verb
	kind              object.Kind
	name, subresource string
}

func keyOf(write plan.Write) writeKey {
	return writeKey{verb: write.Verb, kind: write.Kind, name: write.Target(), subresource: write.Subresource}
}

func (key writeKey) isCreateOf(kind object.Kind) bool {
	return key.verb == plan.Create && key.kind == kind
}

func (key writeKey) compare(other writeKey) int {
	return cmp.Or(cmp.Compare(key.verb, other.verb), cmp.Compare(key.kind, other.kind), cmp.Compare(key.name, other.name), cmp.Compare(key.subresource, other.subresource))
}

type backoff struct {
	// err is the last failure that the user should hear of.
	err error
	// tries counts all failures, so that a write which always fails cannot starve the others.
	tries int
	// streak counts the failures in a row, of which last is the latest.
	streak        int
	last, retryAt time.Time
	// staleVersion is the version that a conflict showed to be out of date. A write planned from another version need not
	// wait.
	staleVersion string

	// refusal is set for a create that must wait for its owner's turn: see Lines.
	refusal *refusal
	// shared is true if the cause of a failed create, such as a quota, would stop the others of its kind too.
	shared  bool
	altered alteredBackoff
}

func (bs *backoffs) of(key writeKey) *backoff {
	if *bs == nil {
		*bs = backoffs{}
	}
	if (*bs)[key] == nil {
		(*bs)[key] = &backoff{}
	}
	return (*bs)[key]
}

func (bs *backoffs) add(failed Outcome, now time.Time) {
	write, err := failed.Write, failed.Err
	b := bs.of(keyOf(write))
	b.tries++
	if failed.Reported {
		b.err = err
	}
	if apierrors.IsConflict(err) && write.IfUnchanged {
		b.staleVersion, b.retryAt = write.Version, now.Add(firstConflictRetry)
		return
	}
	b.refusal, b.shared = nil, false
	if write.Verb == plan.Create && !apierrors.IsAlreadyExists(err) {
		if failed.Reported && !OutcomeUnknown(err) {
			b.refusal = &refusal{cause: object.CauseOfRefusal(err.Error()), message: err.Error()}
		}
		// A quota or an outage stops all of an owner's pods alike. Only a webhook or a policy is likely to refuse one and
		// admit another.
		b.shared = b.refusal == nil || b.refusal.cause != ""
	}
	bs.lengthen(write, now)
	b.shared = b.shared && !failed.Isolated
	if seconds, asked := apierrors.SuggestsClientDelay(err); asked {
		b.retryAt = now.Add(max(b.retryAt.Sub(now), time.Duration(seconds)*time.Second))
	}
}

// lengthen doubles the back-off of a write. A shared one continues from the longest shared streak of its kind.
func (bs backoffs) lengthen(write plan.Write, now time.Time) {
	b := bs[keyOf(write)]
	if b.shared {
		for key, other := range bs {
			if other.shared && key.kind == write.Kind && other.streak > b.streak {
				b.streak, b.last = other.streak, other.last
			}
		}
	}
	// Failures in one batch have the same time, and lengthen the back-off only once.
	if b.streak == 0 || now.After(b.last) {
		b.streak++
	}
	b.staleVersion, b.last, b.retryAt = "", now, now.Add(plan.Doubling(firstRetry, longestRetry, b.streak))
}

// paceRefusals delays the writes that were just refused, other than creates, so that those of one verb and kind
// are retried at about refusedRetriesPerSecond.
func (bs backoffs) paceRefusals(sent []Outcome, now time.Time) {
	if len(bs) < refusedRetriesPerSecond {
		return
	}
	alike := map[writeKey]int{}
	for key := range bs {
		alike[writeKey{verb: key.verb, kind: key.kind}]++
	}
	for _, outcome := range sent {
		b := bs[keyOf(outcome.Write)]
		refused := b != nil && b.err != nil && !OutcomeUnknown(b.err)
		if outcome.isCreate() || !refused {
			continue
		}
		seconds := alike[writeKey{verb: outcome.Write.Verb, kind: outcome.Write.Kind}] / refusedRetriesPerSecond
		// Rounding to a whole second lets the retries of that second share a pass.
		if paced := now.Add(time.Duration(seconds) * time.Second).Truncate(time.Second); paced.After(b.retryAt) {
			b.retryAt = paced
		}
	}
}

// spreadFailures makes the other planned creates of a kind wait after one has failed. If the cause would stop them too, they
// share its back-off. If it was a refusal that may concern only that object, they just wait for the owner's turn. A create
// that first appears in a later plan is tried at once.
func (bs *backoffs) spreadFailures(sent []Outcome, planned []plan.Write) {
	for _, outcome := range sent {
		if !outcome.StopsCreates() {
			continue
		}
		failed := *bs.of(keyOf(outcome.Write))
		concernsOthers := failed.shared || failed.refusal != nil
		for _, write := range planned {
			if !concernsOthers || !keyOf(write).isCreateOf(outcome.Write.Kind) {
				continue
			}
			switch b := bs.of(keyOf(write)); {
			case b.failedOnItsOwn(), b.altered.retryAt.After(failed.retryAt):
				// It has a back-off of its own, or a longer one.
			case failed.shared:
				b.streak, b.last, b.retryAt = failed.streak, failed.last, failed.retryAt
				b.refusal, b.shared = failed.refusal, true
				if outcome.Altered != nil {
					b.altered = failed.altered
				}
			default:
				b.refusal = failed.refusal
			}
		}
	}
}

// failedOnItsOwn reports whether the last failure had a cause that concerns only this write.
func (b *backoff) failedOnItsOwn() bool { return b.streak > 0 && !b.shared }

func (b *backoff) end() {
	b.streak, b.retryAt, b.refusal, b.shared, b.altered = 0, time.Time{}, nil, false, alteredBackoff{}
}

// endAfterSuccess ends the back-off of a write that has succeeded. After a create, it also ends the shared back-offs of the
// other creates of that kind.
func (bs backoffs) endAfterSuccess(write plan.Write) {
	delete(bs, keyOf(write))
	if write.UndoesAlteration {
		bs.endAltered(write.Kind)
	}
	if write.Verb != plan.Create {
		return
	}
	for key, b := range bs {
		if !key.isCreateOf(write.Kind) {
			continue
		}
		b.altered = alteredBackoff{}
		if !b.failedOnItsOwn() {
			b.end()
		}
	}
}

// forgetRefusals lets the creates that admission refused or altered be tried at once.
func (bs backoffs) forgetRefusals() {
	for _, b := range bs {
		if b.refusal != nil || b.altered.streak > 0 {
			b.end()
		}
	}
}

// firstRefusal returns the refused create that is due first, or nil.
func (bs backoffs) firstRefusal() *backoff {
	var first *backoff
	var firstKey writeKey
	for key, b := range bs {
		dueSooner := first == nil || cmp.Or(b.retryAt.Compare(first.retryAt), key.compare(firstKey)) < 0
		if b.refusal != nil && dueSooner {
			first, firstKey = b, key
		}
	}
	return first
}

// makeRefusalsDue cuts short the back-offs of refused creates, for an owner that was given its turn early.
func (bs backoffs) makeRefusalsDue(now time.Time) {
	for _, b := range bs {
		if b.refusal != nil {
			// The server's own caches may lag ours, so this try can still fail, and the next must follow soon.
			b.streak, b.retryAt = min(b.streak, 1), now
		}
	}
}

// keepOnlyFor forgets the failures of writes that p no longer wants. It reports whether the planner had been told of one of
// them. If so, p may still reflect that failure, say in a condition, and the owner needs another pass.
func (bs backoffs) keepOnlyFor(p plan.Plan, now time.Time) (forgotReported bool) {
	if len(bs) == 0 {
		return false
	}
	wanted := map[writeKey]bool{}
	for _, write := range p.Writes {
		wanted[keyOf(write)] = true
	}
	if p.Status != nil {
		wanted[keyOf(*p.Status)] = true
	}
	for key, b := range bs {
		if wanted[key] {
			continue
		}
		forgotReported = forgotReported || b.err != nil
		b.err, b.refusal = nil, nil
		if !b.altered.remembered(now) {
			delete(bs, key)
		}
	}
	return forgotReported
}

// sendable returns the writes that are not in a back-off, those with the fewest failures first, and when the next back-off
// ends. Refused creates are sendable only if the owner has its turn, and do not count towards retryAt.
func (bs backoffs) sendable(writes []plan.Write, hasTurn bool, now time.Time) (due []plan.Write, retryAt time.Time) {
	if len(bs) == 0 {
		return writes, time.Time{}
	}
	for _, write := range writes {
		switch b := bs.applyingTo(write); {
		case b == nil:
			due = append(due, write)
		case b.refusal != nil:
			if hasTurn && !now.Before(b.retryAt) {
				due = append(due, write)
			}
		case b.staleVersion != "" && b.staleVersion != write.Version:
			due = append(due, write) // The version that had the conflict has been replaced.
		case now.Before(b.retryAt):
			retryAt = plan.Earliest(retryAt, b.retryAt)
		default:
			due = append(due, write)
		}
	}
	slices.SortStableFunc(due, func(a, b plan.Write) int { return cmp.Compare(bs.tries(a), bs.tries(b)) })
	return due, retryAt
}

func (bs backoffs) tries(write plan.Write) int {
	if b := bs[keyOf(write)]; b != nil {
		return b.tries
	}
	return 0
}

func (bs backoffs) failures() (failures []plan.Failure) {
	for key, b := range bs {
		if b.err != nil {
			failures = append(failures, plan.Failure{Verb: key.verb, Kind: key.kind, Target: key.name, Err: b.err, RetryAt: b.retryAt})
		}
	}
	slices.SortFunc(failures, func(a, b plan.Failure) int {
		return cmp.Or(cmp.Compare(a.Verb, b.Verb), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Target, b.Target))
	})
	return failures
}
