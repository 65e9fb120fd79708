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
	// A conflict normally ends with the next watch event. This covers one that does not.
	firstConflictRetry = 2 * time.Second
	// refusedRetriesPerSecond is for one owner's writes of one verb and kind, other than creates. Thousands of refused ones would
	// otherwise use up the controller's rate limit.
	refusedRetriesPerSecond = 20
)

// backoffs keeps an owner's failed writes from being retried too soon. Each target has its own: one pod that cannot be
// deleted delays no other, and an ordinal that admission refuses does not delay the replacement of its neighbour.
type backoffs map[target]*backoff

// target is what a write is about: an object, or the slot that one is to be created for.
type target struct {
	verb              plan.Verb
	kind              object.Kind
	name, subresource string
}

func targetOf(write plan.Write) target {
	return target{verb: write.Verb, kind: write.Kind, name: write.Target(), subresource: write.Subresource}
}

func (t target) compare(other target) int {
	return cmp.Or(cmp.Compare(t.verb, other.verb), cmp.Compare(t.kind, other.kind), cmp.Compare(t.name, other.name), cmp.Compare(t.subresource, other.subresource))
}

type backoff struct {
	// err is the last failure that the user should hear of.
	err error
	// tries counts all failures, so that a target which always fails cannot starve the others.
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

func (bs *backoffs) of(t target) *backoff {
	if *bs == nil {
		*bs = backoffs{}
	}
	if (*bs)[t] == nil {
		(*bs)[t] = &backoff{}
	}
	return (*bs)[t]
}

// add notes a failed write.
func (bs *backoffs) add(failed Outcome, now time.Time) {
	write, err, reported := failed.Write, failed.Err, failed.Reported
	b := bs.of(targetOf(write))
	b.tries++
	if reported {
		b.err = err
	}
	if apierrors.IsConflict(err) && write.IfUnchanged {
		b.staleVersion, b.retryAt = write.Version, now.Add(firstConflictRetry)
		return
	}
	b.refusal, b.shared = nil, false
	if write.Verb == plan.Create && !apierrors.IsAlreadyExists(err) {
		if reported && !OutcomeUnknown(err) {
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

func (bs backoffs) lengthen(write plan.Write, now time.Time) {
	b := bs[targetOf(write)]
	if b.shared {
		for t, other := range bs {
			if other.shared && t.kind == write.Kind && other.streak > b.streak {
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

// paceRefusals lengthens the back-offs of the writes that admission has just refused, by how many like them are waiting.
func (bs backoffs) paceRefusals(sent []Outcome, now time.Time) {
	if len(bs) < refusedRetriesPerSecond {
		return
	}
	alike := map[target]int{}
	for t := range bs {
		alike[target{verb: t.verb, kind: t.kind}]++
	}
	for _, outcome := range sent {
		b := bs[targetOf(outcome.Write)]
		if outcome.isCreate() || b == nil || b.err == nil || OutcomeUnknown(b.err) {
			continue
		}
		seconds := alike[target{verb: outcome.Write.Verb, kind: outcome.Write.Kind}] / refusedRetriesPerSecond
		// Those that are due in the same second share a pass.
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
		failed := *bs.of(targetOf(outcome.Write))
		for _, write := range planned {
			if write.Verb != plan.Create || write.Kind != outcome.Write.Kind || (!failed.shared && failed.refusal == nil) {
				continue
			}
			switch b := bs.of(targetOf(write)); {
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

// failedOnItsOwn reports whether the last failure had a cause that concerns only this target.
func (b *backoff) failedOnItsOwn() bool { return b.streak > 0 && !b.shared }

func (b *backoff) end() {
	b.streak, b.retryAt, b.refusal, b.shared, b.altered = 0, time.Time{}, nil, false, alteredBackoff{}
}

// endAfterSuccess ends the back-off of a write that has succeeded. After a create, it also ends the shared back-offs of the
// other creates of that kind.
func (bs backoffs) endAfterSuccess(write plan.Write) {
	delete(bs, targetOf(write))
	if write.UndoesAlteration {
		bs.endAltered(write.Kind)
	}
	if write.Verb != plan.Create {
		return
	}
	for t, b := range bs {
		if t.verb != plan.Create || t.kind != write.Kind {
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
	var firstTarget target
	for t, b := range bs {
		if b.refusal != nil && (first == nil || cmp.Or(b.retryAt.Compare(first.retryAt), t.compare(firstTarget)) < 0) {
			first, firstTarget = b, t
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
	wanted := map[target]bool{}
	for _, write := range p.Writes {
		wanted[targetOf(write)] = true
	}
	if p.Status != nil {
		wanted[targetOf(*p.Status)] = true
	}
	for t, b := range bs {
		if wanted[t] {
			continue
		}
		forgotReported = forgotReported || b.err != nil
		b.err, b.refusal = nil, nil
		if !b.altered.remembered(now) {
			delete(bs, t)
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
		switch b := bs.heldBy(write); {
		case b == nil:
			due = append(due, write)
		case b.refusal != nil:
			if hasTurn && !now.Before(b.retryAt) {
				due = append(due, write)
			}
		case now.Before(b.retryAt) && (b.staleVersion == "" || b.staleVersion == write.Version):
			retryAt = plan.Earliest(retryAt, b.retryAt)
		default:
			due = append(due, write)
		}
	}
	slices.SortStableFunc(due, func(a, b plan.Write) int { return cmp.Compare(bs.tries(a), bs.tries(b)) })
	return due, retryAt
}

func (bs backoffs) tries(write plan.Write) int {
	if b := bs[targetOf(write)]; b != nil {
		return b.tries
	}
	return 0
}

func (bs backoffs) failures() (failures []plan.Failure) {
	for t, b := range bs {
		if b.err != nil {
			failures = append(failures, plan.Failure{Verb: t.verb, Kind: t.kind, Target: t.name, Err: b.err, RetryAt: b.retryAt})
		}
	}
	slices.SortFunc(failures, func(a, b plan.Failure) int {
		return cmp.Or(cmp.Compare(a.Verb, b.Verb), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Target, b.Target))
	})
	return failures
}
