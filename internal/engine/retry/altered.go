package retry

import (
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	// Each retry of a create that admission alters leaves a useless object behind, so these are longer than other back-offs.
	firstAlteredRetry   = time.Second
	longestAlteredRetry = 5 * time.Minute
	// The back-off of an altered create is kept this long even if plans stop wanting the create. They may just be deleting
	// the object that the last try left behind, and will want the create again afterwards.
	alteredRemembered = time.Minute
)

// alteredBackoff follows the creates that were stored, but not as they were sent. It is apart from the count of other failures,
// since one of those may come between any two altered creates: the retry often finds its name taken by the last try's object.
type alteredBackoff struct {
	// streak counts the altered creates of a kind, of which last is the latest.
	streak        int
	last, retryAt time.Time
}

func (a alteredBackoff) remembered(now time.Time) bool {
	return a.streak > 0 && !now.After(a.retryAt.Add(alteredRemembered))
}

// addAltered notes a create whose reply failed the planner's check, or a patch that failed to undo that.
func (bs *backoffs) addAltered(write plan.Write, err error, now time.Time) {
	altered := bs.longestAltered(write.Kind)
	// Creates in one batch have the same time, and lengthen the back-off only once.
	if now.After(altered.last) {
		altered.streak++
	}
	altered.last, altered.retryAt = now, now.Add(plan.Doubling(firstAlteredRetry, longestAlteredRetry, altered.streak))
	b := bs.of(targetOf(write))
	*b = backoff{err: err, tries: b.tries + 1, retryAt: altered.retryAt, shared: true, altered: altered}
}

// endAltered ends the back-offs that altered creates of a kind have started.
func (bs backoffs) endAltered(kind object.Kind) {
	for t, b := range bs {
		if t.verb == plan.Create && t.kind == kind && b.altered.streak > 0 {
			delete(bs, t)
		}
	}
}

// longestAltered returns the back-off that the latest altered create of a kind started, or the zero value.
func (bs backoffs) longestAltered(kind object.Kind) (longest alteredBackoff) {
	for t, b := range bs {
		if t.kind == kind && b.altered.retryAt.After(longest.retryAt) {
			longest = b.altered
		}
	}
	return longest
}

// heldBy returns the back-off that applies to a write, or nil. A create with a new hashed name is a retry of the altered ones before it.
func (bs backoffs) heldBy(write plan.Write) *backoff {
	if b := bs[targetOf(write)]; b != nil || !write.HashedName {
		return b
	}
	return &backoff{retryAt: bs.longestAltered(write.Kind).retryAt}
}
