package retry

import (
	"maps"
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

// alteredBackoff delays creates after admission has altered one. It is counted apart from other failures, which would otherwise
// restart it: the retry of an altered create often fails because the last try's object still has the name.
type alteredBackoff struct {
	// streak counts the altered creates of a kind, of which last is the latest.
	streak        int
	last, retryAt time.Time
}

func (a alteredBackoff) remembered(now time.Time) bool {
	return a.streak > 0 && !now.After(a.retryAt.Add(alteredRemembered))
}

// addAltered notes a create whose reply failed the planner's check, or a patch that failed to undo the alteration.
func (bs *backoffs) addAltered(write plan.Write, err error, now time.Time) {
	altered := bs.latestAltered(write.Kind)
	// Creates in one batch have the same time, and lengthen the back-off only once.
	if now.After(altered.last) {
		altered.streak++
	}
	altered.last, altered.retryAt = now, now.Add(plan.Doubling(firstAlteredRetry, longestAlteredRetry, altered.streak))
	b := bs.of(keyOf(write))
	*b = backoff{err: err, tries: b.tries + 1, retryAt: altered.retryAt, shared: true, altered: altered}
}

// endAltered ends the back-offs that altered creates of a kind have started.
func (bs backoffs) endAltered(kind object.Kind) {
	maps.DeleteFunc(bs, func(key writeKey, b *backoff) bool { return key.isCreateOf(kind) && b.altered.streak > 0 })
}

// latestAltered returns the back-off that the latest altered create of a kind started, or the zero value.
func (bs backoffs) latestAltered(kind object.Kind) (latest alteredBackoff) {
	for key, b := range bs {
		if key.kind == kind && b.altered.retryAt.After(latest.retryAt) {
			latest = b.altered
		}
	}
	return latest
}

// applyingTo returns the back-off that applies to a write, or nil. A create with a new hashed name is a retry of the altered ones before it.
func (bs backoffs) applyingTo(write plan.Write) *backoff {
	if b := bs[keyOf(write)]; b != nil || !write.HashedName {
		return b
	}
	return &backoff{retryAt: bs.latestAltered(write.Kind).retryAt}
}
