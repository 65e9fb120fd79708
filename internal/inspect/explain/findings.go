package explain

import (
	"cmp"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
)

// Cause is why an object is not as it should be, in the cluster's own words where it has any.
type Cause struct {
	Object  string `json:"object"`
	Reason  string `json:"reason"`
	Message string `json:"message"`

	rank rank
	// forces, if set, is the health that the cause gives a workload, however well its status looks.
	forces workload.Health
}

// ReasonForbidden is the reason of a cause that only says what the user may not list.
const ReasonForbidden = "Forbidden"

func (c Cause) String() string { return words.Joined(": ", c.Object, c.Reason, c.Message) }

// rank orders causes, so that the first is the one to act on. The zero rank is trouble.
type rank int

const (
	// underlying trouble brings about the rest, as an unbound claim does an unschedulable pod.
	underlying rank = iota - 2
	// inPod is what a pod's status or events say.
	inPod
	// trouble is what an owner's conditions or events say.
	trouble
	// unexplained is trouble for which no status or event gives a reason.
	unexplained
	// looming trouble holds nothing up yet, and so leaves the health as it is.
	looming
	// intended is a delay or a limit that the spec asks for.
	intended
	// aside is worth knowing, and holds nothing up.
	aside
)

// hasRankUpTo reports whether some cause has the rank last, or a more urgent one.
func hasRankUpTo(causes []Cause, last rank) bool {
	return slices.ContainsFunc(causes, func(cause Cause) bool { return cause.rank <= last })
}

// findings are what a rule has to say. The zero value is nothing.
type findings struct {
	// planned is true if a planner was asked, so that an empty next means something.
	planned bool
	next    []preview.Change
	waits   []preview.Wait
	causes  []Cause
	try     []words.Suggestion
}

func found(cause Cause, try ...words.Suggestion) findings {
	return findings{causes: []Cause{cause}, try: try}
}

// together merges findings in order. Among causes of one rank the earlier is shown first, and of two with one object and reason only the earlier.
func together(parts ...findings) (all findings) {
	for _, f := range parts {
		all.planned = all.planned || f.planned
		all.next, all.waits = append(all.next, f.next...), append(all.waits, f.waits...)
		all.causes, all.try = append(all.causes, f.causes...), append(all.try, f.try...)
	}
	return all
}

// ranked returns one cause for each object and reason, the one to act on first.
func (f findings) ranked() []Cause {
	causes := firstOfEach(f.causes, func(cause Cause) [2]string { return [2]string{cause.Object, cause.Reason} })
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(a.rank, b.rank) })
	return causes
}

// firstOfEach never returns nil, which JSON would show as null.
func firstOfEach[T any, Key comparable](all []T, keyOf func(T) Key) []T {
	first, seen := []T{}, map[Key]bool{}
	for _, item := range all {
		if key := keyOf(item); !seen[key] {
			first, seen[key] = append(first, item), true
		}
	}
	return first
}

// complete returns e with the findings in it.
func (f findings) complete(e Explanation) *Explanation {
	e.Next, e.WaitingFor, e.Causes = append([]preview.Change{}, f.next...), append([]preview.Wait{}, f.waits...), f.ranked()
	e.Try = firstOfEach(f.try, func(suggestion words.Suggestion) words.Suggestion { return suggestion })
	switch {
	case !f.planned:
	case e.Health == workload.Failed, e.Health != workload.Healthy && hasRankUpTo(e.Causes, unexplained):
		e.WhyNoWrite = "no write would help now; see Because"
	case e.Health == workload.Progressing, e.Health == workload.Held:
		e.WhyNoWrite = "no write until the wait is over"
	default:
		e.WhyNoWrite = "nothing to do now"
	}
	return &e
}

func gaps(all snapshot.Gaps) (f findings) {
	for _, gap := range all {
		f.causes = append(f.causes, Cause{Object: gap.Resource, Reason: ReasonForbidden, Message: "they may not be listed, so " + gap.Consequence, rank: aside})
	}
	return f
}
