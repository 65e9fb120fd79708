package rollout

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/intervals"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// ordinalMachine returns the machine for a StatefulSet whose template is v3 and whose base is v1.
// pods has a word for each ordinal: the pod's revision and state, as in "v1,unready", or "_" for no pod.
func ordinalMachine(t *testing.T, steps, pods string) *machine {
	words := strings.Fields(pods)
	s := newInstall(t, steps).apply("v2").apply("v3")
	s.Wanted, s.Ordinals = int64(len(words)), &Ordinals{End: len(words), InOrder: true}
	s.decide()
	m := &machine{Facts: s.Facts, settings: readSettings(&s.plan, s.Facts), now: s.now}
	states := map[string]pt.PodOption{"": func(*corev1.Pod) {}, "unready": pt.Unready, "deleting": pt.Deleting}
	for ordinal, word := range words {
		name, state, _ := strings.Cut(word, ",")
		revision := m.old(name)
		if name == "v3" {
			revision = &m.Current
		}
		if revision != nil {
			revision.Pods, revision.Size = append(revision.Pods, Pod{Pod: pt.Pod(nil, word, states[state]), Ordinal: ordinal}), revision.Size+1
		}
	}
	return m.withBase("v1")
}

func TestChoiceOfOrdinals(t *testing.T) {
	for name, tc := range map[string]struct{ steps, pods, listed, want string }{
		"the highest":                                {"2:manual", "v1 v1 v1 v1", "", "2,3"},
		"a pod that is updated counts":               {"2:manual", "v1 v3 v1 v1", "", "1,3"},
		"a listed ordinal without a pod counts":      {"1:manual", "v1 _ v1 v1", "1", "1"},
		"a listed ordinal being replaced counts":     {"1:manual", "v1 v1,deleting v1 v1", "1", "1"},
		"an untouched listed ordinal does not count": {"1:manual", "v1 v1 v1 v1", "1", "3"},
		"the lowest stands in for a timed wait":      {"2:1h", "v1 v1 v1", "3,4", "0,3,4"},
		"one that was scaled away still counts":      {"1:manual", "v1 v1", "3", "3"},
		"none is taken back":                         {"1:manual", "v1 v1 v3 v3", "2,3", "2,3"},
		"a broken pod of a superseded revision":      {"1:manual", "v1 v2,unready v2,unready v2", "", "1"},
		"not a broken pod of the base":               {"1:manual", "v1,unready v1 v1 v1", "", "3"},
	} {
		t.Run(name, func(t *testing.T) {
			m := ordinalMachine(t, tc.steps, tc.pods)
			r := m.atStep(record{Base: "v1", Ordinals: assignment{Updated: tc.listed, Superseded: map[string]string{"v2": "1-3"}}}, 1)
			if got := m.withOrdinals(r).Ordinals.Updated; got != tc.want {
				t.Errorf("the ordinals are %q, want %q", got, tc.want)
			}
		})
	}
}

func TestScalingGivesNoFurtherOrdinalAFailedOrEditedRevision(t *testing.T) {
	for _, phase := range []phase{failed, waiting} {
		m := ordinalMachine(t, "1:manual", "v1 v1 v3")
		const step, kept = 1, 2
		r := m.placed(record{Base: "v1", Ordinals: assignment{Updated: "2,3"}}, step, kept)
		if r.Phase = phase; m.withOrdinals(r).Ordinals.Updated != "2,3" {
			t.Errorf("in %s, the ordinals are %q, want no other than 2 and 3", phase, m.withOrdinals(r).Ordinals.Updated)
		}
	}
}

func TestAnAbortIsNotTakenForACompletion(t *testing.T) {
	// The only wanted ordinal is listed. Its pod was lost, and has returned.
	lost, m := ordinalMachine(t, "1:manual", "_"), ordinalMachine(t, "1:manual", "v3")
	r := lost.observe(lost.atStep(record{Base: "v1", Ordinals: assignment{Updated: "0"}}, 1))
	if m.finishedByOthers(m.observe(m.toAborted(m.observe(r)))) {
		t.Error("the aborted rollout counts as finished by somebody else")
	}
}

func TestOrdinalsOutliveTheirRollout(t *testing.T) {
	for name, tc := range map[string]struct {
		last       record
		pods, want string
	}{
		"with or without a pod":             {record{Phase: waiting, Ordinals: assignment{Updated: "2,3,7"}}, "v1 v1 v2 _", "2,3,7"},
		"unless the old pod is still there": {record{Phase: filling, Ordinals: assignment{Updated: "0-3"}}, "v1 v1,deleting _ v2", "2,3"},
		"unless the rollout was aborted":    {record{Phase: aborted}, "v1 v1 v1 v2", ""},
	} {
		t.Run(name, func(t *testing.T) {
			tc.last.Revision, tc.last.Base = "v2", "v1"
			inherited := ordinalMachine(t, "1:manual", tc.pods).inheritedOrdinals(&tc.last)
			if got := intervals.Parse(inherited.Superseded["v2"]).String(); got != tc.want {
				t.Errorf("v2 keeps %q, want %q", got, tc.want)
			}
		})
	}
}

func TestUndoGivesASupersededRevisionItsOrdinalsBack(t *testing.T) {
	// v3 had the ordinals 1 and 2 until v2 took the ordinal 2, and is now applied again.
	last := record{Phase: waiting, Revision: "v2", Number: 2, Base: "v1", Completed: []string{"v1"}}
	last.Ordinals = assignment{Updated: "2", Superseded: map[string]string{"v3": "1,2"}}
	m := ordinalMachine(t, "1:manual", "v1 v3 v2 v1")
	r, _ := m.begin(&last)
	if got := m.withOrdinals(r).Ordinals; got.Updated != "1,2" || got.Superseded != nil {
		t.Errorf("the ordinals are %+v, want 1 and 2 updated, and none left to v2", got)
	}
}

func TestTwoBillionOrdinalsCostNoMoreThanTwo(t *testing.T) {
	m := ordinalMachine(t, "50%:manual", "v1 v1")
	m.Wanted, m.Ordinals.End, m.room = 2e9, 2e9, 2e9-1
	if got, want := m.withOrdinals(m.atStep(record{Base: "v1"}, 1)).Ordinals.Updated, "1000000000-1999999999"; got != want {
		t.Errorf("the ordinals are %q, want %q", got, want)
	}
}
