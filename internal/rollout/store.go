package rollout

import (
	"cmp"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// evidenceDelay is how long a change to only the evidence may go unstored. It spares several writes for each pod.
// To lose such a change in a crash is no worse than if the manager had stopped that much earlier.
const evidenceDelay = 15 * time.Second

// Stored is what a workload's revisions hold. The record is kept on the revision that is rolled out, where GitOps tools see
// no drift. The base has a copy from when the rollout began, first served or ended. So if the rolled-out revision is deleted,
// an abort stays, and a rollout under way falls back to an earlier step.
type Stored struct {
	revisions []metav1.Object
	// copies are by the name of their revision, and newest is the one that counts, or nil.
	copies map[string]record
	newest *record
}

// Load reads what a workload's revisions hold.
func Load[T metav1.Object](revisions []T) Stored {
	var s Stored
	for _, revision := range revisions {
		if !storesRollout(revision.GetAnnotations()) {
			continue
		}
		s.revisions = append(s.revisions, revision)
		r, valid := decodeRecord(revision.GetAnnotations()[optin.Progress], revision.GetName())
		if !valid {
			continue
		}
		if s.copies == nil {
			s.copies = map[string]record{}
		}
		s.copies[r.Of] = r
		if s.newest == nil || newer(r, *s.newest) {
			s.newest = &r
		}
	}
	return s
}

// storesRollout reports whether a revision has an annotation in which this release, or an earlier one, stores a rollout.
func storesRollout(annotations map[string]string) bool {
	return annotations[optin.Progress] != "" || annotations[optin.ServedBefore] != "" || annotations[optin.FailedRevision] != ""
}

// newer reports whether copy a counts over b. A write with an unknown outcome can leave two copies with one Sequence.
// The higher revision number then wins, after that an abort, which must last, and then the copy on the record's own revision.
func newer(a, b record) bool {
	// Once Sequence cannot rise, every later record ties with the abort, and must be able to end it.
	lastingAbort := func(r record) bool { return r.Phase == aborted && r.Sequence < math.MaxInt64 }
	return cmp.Or(
		cmp.Compare(a.Sequence, b.Sequence),
		cmp.Compare(a.Number, b.Number),
		rules.FalseFirst(lastingAbort(a), lastingAbort(b)),
		rules.FalseFirst(a.Of == a.Revision, b.Of == b.Revision),
	) > 0
}

// newestOrZero is the copy that counts, or the zero record if there is none.
func (s Stored) newestOrZero() record { return *cmp.Or(s.newest, &record{}) }

// Empty reports whether no revision holds anything.
func (s Stored) Empty() bool { return len(s.revisions) == 0 }

// Names reports whether the record is about the named revision, or has it as its base.
func (s Stored) Names(revision string) bool {
	return s.newest != nil && (s.newest.Revision == revision || s.newest.Base == revision)
}

// LowestNumber is the least that the named revision's number may be as the current one. A number is never given
// to a second revision, even if the first was deleted, since commands that name it may still be on the workload.
func (s Stored) LowestNumber(revision string) int64 {
	switch {
	case s.newest == nil:
		return 0
	case s.newest.Revision == revision:
		return s.newest.Number
	default:
		return min(s.newest.Number, math.MaxInt64-1) + 1
	}
}

// WasAborted reports whether a revision's own copy of the record says that it was aborted.
// It is only for explaining a deletion, as a later rollout's record may have replaced that copy.
func WasAborted(revision metav1.Object) bool {
	r, valid := decodeRecord(revision.GetAnnotations()[optin.Progress], revision.GetName())
	return valid && r.Phase == aborted && r.Revision == r.Of
}

// Note is a change to the annotations of a revision.
type Note struct {
	plan.Changes
	// Events are to be sent once the change is stored.
	Events []plan.Event
}

func noteOf(r record, holder string, events ...plan.Event) Note {
	return Note{Changes: plan.Changes{Annotations: map[string]string{optin.Progress: r.encode(holder)}}, Events: events}
}

// Memory is what one pass leaves for the next. The zero Memory is empty.
type Memory struct {
	// watchedSince is when this manager first decided for the workload.
	watchedSince time.Time
	// stored is the record that the last pass found stored, and observed is that record plus what the pods have shown since.
	stored   record
	observed *record
	// unstoredSince is when observed began to differ from the stored record, or zero.
	unstoredSince time.Time
}

// recall returns the stored record, or the remembered one if that only adds observations to the same stored record.
// It compares whole records, since after a restore from a backup one Sequence can stand for two.
func (m *machine) recall() *record {
	stored, observed := m.Stored.newest, m.Memory.observed
	if stored != nil && observed != nil && observed.Revision == stored.Revision && stored.same(m.Memory.stored) {
		return observed
	}
	return stored
}

// holder names the existing revision that is to hold the record, or is "" if there is none.
func (m *machine) holder() string {
	switch {
	case m.Current.Exists:
		return m.Current.Name
	case m.base != nil && m.base.Exists:
		return m.base.Name
	case m.Stored.newest != nil:
		return m.Stored.newest.Of
	default:
		return ""
	}
}

// store returns the notes that store next. If only the evidence has changed, the write may wait, and unstoredSince is when it first differed.
func (m *machine) store(next record, events []plan.Event) (notes map[string]Note, unstoredSince time.Time) {
	notes = m.dropOldFormats()
	stored, holder := m.Stored.newestOrZero(), m.holder()
	next.Sequence = stored.Sequence
	due := stored.Of != holder || !next.withoutEvidence().same(stored.withoutEvidence())
	if !due && !next.same(stored) {
		if unstoredSince = m.now; m.recall() == m.Memory.observed {
			unstoredSince = plan.Earliest(m.Memory.unstoredSince, m.now)
		}
		due = !m.now.Before(m.storeBy(unstoredSince))
	}
	if due {
		next.Sequence = min(next.Sequence, math.MaxInt64-1) + 1
		notes[cmp.Or(holder, m.Current.Name)] = noteOf(next, cmp.Or(holder, m.Current.Name), events...)
	}
	if !m.Current.Exists && holder != "" {
		notes[m.Current.Name] = noteOf(next, m.Current.Name)
	}
	baseHoldsCopy := m.base != nil && m.base.Exists && m.base.Name != holder
	if baseHoldsCopy && sameOutcome(stored, next) && !sameOutcome(m.Stored.copies[m.base.Name], next) {
		notes[m.base.Name] = noteOf(stored, m.base.Name)
	}
	return notes, unstoredSince
}

// storeBy is when the evidence must be stored. A short deadline shortens the delay.
func (m *machine) storeBy(unstoredSince time.Time) time.Time {
	if unstoredSince.IsZero() {
		return time.Time{}
	}
	return unstoredSince.Add(min(evidenceDelay, m.deadline/4))
}

// sameOutcome reports whether two records are of the same attempt, and agree on whether that has served, and on how it has ended.
func sameOutcome(a, b record) bool {
	sameAttempt := a.Revision == b.Revision && a.Number == b.Number && a.Attempt == b.Attempt && a.Served == b.Served
	return sameAttempt && (a.Phase == b.Phase || (a.underWay() && b.underWay()))
}

// dropOldFormats returns the notes that remove the annotations of formats 1 and 2, once a record has replaced them.
func (m *machine) dropOldFormats() map[string]Note {
	notes := map[string]Note{}
	if m.Stored.newest == nil {
		return notes
	}
	for _, revision := range m.Stored.revisions {
		_, hasRecord := m.Stored.copies[revision.GetName()]
		if keys := storedKeys(revision, !hasRecord); len(keys) > 0 {
			notes[revision.GetName()] = Note{Changes: plan.Changes{RemoveAnnotations: keys}}
		}
	}
	return notes
}

// dropAll returns the notes that remove everything. The newest copy goes last, or an older one would count again.
func (m *machine) dropAll() map[string]Note {
	notes := map[string]Note{}
	for _, revision := range m.Stored.revisions {
		if len(m.Stored.copies) <= 1 || revision.GetName() != m.Stored.newest.Of {
			notes[revision.GetName()] = Note{Changes: plan.Changes{RemoveAnnotations: storedKeys(revision, true)}}
		}
	}
	return notes
}

func storedKeys(revision metav1.Object, withProgress bool) []string {
	return slices.DeleteFunc([]string{optin.ServedBefore, optin.FailedRevision, optin.Progress}, func(key string) bool {
		return revision.GetAnnotations()[key] == "" || (key == optin.Progress && !withProgress)
	})
}
