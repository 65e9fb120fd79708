package rollout

import (
	"maps"
	"math"
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// The manager lives through the restore, and the rollout that begins after it gets the sequence number of the one that was undone.
func TestARecordThatARestoreUndidIsForgotten(t *testing.T) {
	s := newStory(t, "1:manual")
	backup := map[string]map[string]string{}
	for _, r := range s.revisions {
		backup[r.Name] = maps.Clone(r.Annotations)
	}
	s.remove(optin.Steps).aborting().wants("Progressing: all")
	for _, r := range s.revisions {
		r.Annotations = backup[r.Name]
	}
	s.annotate(optin.Steps, "1:manual").wants("Progressing: 1 beside v1")
}

// The canary's ReplicaSet was deleted. The create that replaces it is slow, and carries a record from before the abort.
func TestALateCreateUndoesNoAbort(t *testing.T) {
	s := newStory(t, "1:manual").held().settle()
	base, canary := s.revision("v1"), s.revision("v2")
	canary.pods, canary.Annotations = nil, map[string]string{}
	lateCreate := s.decideBeforeCreate()["v2"] // That pass's write to the base is lost.
	s.after(time.Second).annotate(Abort.Key(), "revision=2")
	maps.Copy(base.Annotations, s.decideBeforeCreate()["v1"].Annotations)
	maps.Copy(canary.Annotations, lateCreate.Annotations)
	s.remove(Abort.Key()).wants("Aborted: back to v1")
}

// Only an edit of the annotation can bring the sequence number this far.
func TestARetryEndsAnAbortAtTheHighestSequence(t *testing.T) {
	s := newStory(t, "1:manual").held().give(Abort).settle().updated(0).wants("Aborted: back to v1")
	for name, stored := range Load(s.revisions).copies {
		stored.Sequence = math.MaxInt64
		s.revision(name).Annotations[optin.Progress] = stored.encode(name)
	}
	s.give(Retry).wants("Progressing: 1 beside v1")
}

// decideBeforeCreate returns the notes of a pass that finds the current revision missing.
func (s *story) decideBeforeCreate() map[string]Note {
	s.gather()
	s.Current.Exists = false
	verdict := Decide(&plan.Plan{}, s.Facts, s.now)
	s.Memory = verdict.Memory
	return verdict.Notes
}
