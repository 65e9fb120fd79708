package rollout

import (
	"maps"
	"testing"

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
