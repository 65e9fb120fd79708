package rollout

import (
	"maps"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

func TestBase(t *testing.T) {
	const one = "1:manual"
	stories{
		"a rollout that completed": {one, func(s *story) { s.give(PromoteFull).settle().finish().apply("v3").wants("Progressing: 1 beside v2") }},
		"not a held canary, however many pods it has": {"9:manual", func(s *story) {
			s.settle().updated(9).has("v1", 1).apply("v3").wants("Progressing: 9 beside v1")
		}},
		"not a canary that has only lost the old pods": {one, func(s *story) { s.held().has("v1", 0).apply("v3").wants("Progressing: 1 beside v1") }},
		"nor one whose pods are all that are wanted, since the other nodes died": {"5:manual", func(s *story) {
			s.settle().updated(5).has("v1", 0).settle().Wanted = 5
			s.settle().apply("v3").settle().give(Abort).wants("Aborted: back to v1")
		}},
		"and a restart then passes no step": {"5:manual", func(s *story) {
			s.settle().updated(5).has("v1", 0).settle().Wanted = 5
			s.settle().apply("v2@noon").settle().Wanted = 10
			s.wants("Progressing: 5 beside v1")
		}},
		"not one whose abort comes together with the next template": {"all:manual", func(s *story) {
			s.settle().finish().give(Abort).apply("v3").annotate(optin.Steps, one).wants("Progressing: 1 beside v1")
		}},
		"not a canary whose steps the next template removes during a pause": {"all:manual", func(s *story) {
			s.settle().finish().Paused = true
			s.give(Abort).remove(optin.Steps).apply("v3").settle().Paused = false
			s.annotate(optin.Steps, one).wants("Progressing: 1 beside v1")
		}},
		"not one that crashed in a pause, and would have been aborted": {"all:1h", func(s *story) {
			s.aborting().settle().finish().settle().Paused = true
			s.canary(restarts).settle().apply("v3").settle().Paused = false
			s.annotate(optin.Steps, one).wants("Progressing: 1 beside v1").said("EarlierRolloutAborted")
		}},
		"one that crashed in a pause, and was then told to finish without steps": {"all:1h", func(s *story) {
			s.aborting().settle().finish().settle().Paused = true
			s.canary(restarts, unready).settle().remove(optin.Steps).settle().Paused = false
			s.settle().annotate(optin.Steps, one).apply("v3").wants("Progressing: 1 beside v2")
		}},
		"not one that crashed, though the write of its abort was lost": {"all:1h", func(s *story) {
			s.aborting().settle().finish().settle().canary(restarts).decide()
			s.annotate(optin.Steps, one).apply("v3").wants("Progressing: 1 beside v1").said("EarlierRolloutAborted")
		}},
		"one whose crash was tolerated, though the next template tolerates none": {"all:1h", func(s *story) {
			s.aborting().annotate(optin.Tolerance, "1").settle().finish().settle().canary(restarts, ready).wants("Held: all")
			s.remove(optin.Tolerance).annotate(optin.Steps, one).apply("v3").wants("Progressing: 1 beside v2")
		}},
		"not a canary that was due for all pods before an edit": {"all:1h", func(s *story) {
			s.settle().updated(1).settle().annotate(optin.Steps, "5:manual").settle().updated(5).has("v1", 0).settle()
			s.apply("v3").wants("Progressing: 5 beside v1")
		}},
		"a revision that serves everywhere but on a dead node": {one, func(s *story) {
			s.give(PromoteFull).settle().updated(9).has("v1", 1, unready).nodeDown("v1-0").apply("v3").wants("Progressing: 1 beside v2")
		}},
		"never an aborted revision": {"all:manual", func(s *story) {
			s.settle().finish().give(Abort).settle().apply("v3").annotate(optin.Steps, one).wants("Progressing: 1 beside v1")
		}},
		"a return that is half done": {one, func(s *story) {
			s.give(PromoteFull).settle().finish().apply("v1").settle().updated(2).has("v2", 8).apply("v3").wants("Progressing: 1 beside v1")
		}},
		"without a record, the most available pods": {"", func(s *story) {
			s.updated(7).has("v1", 3).apply("v3").annotate(optin.Steps, one).wants("Progressing: 1 beside v2")
		}},
		"a revision that stock has rolled out since the record": {one, func(s *story) {
			s.updated(10).has("v1", 0).apply("v3").wants("Progressing: 1 beside v2")
		}},
		"not a template that was only set during a pause": {one, func(s *story) {
			s.give(PromoteFull).settle().finish().Paused = true
			s.apply("v1").settle().apply("v3").Paused = false
			s.wants("Progressing: 1 beside v2")
		}},
		"not a canary whose undo was never recorded": {"9:manual", func(s *story) {
			s.settle().updated(9).has("v1", 1).settle().apply("v1").apply("v3").wants("Progressing: 9 beside v1")
		}},
		"the base outlasts going back to a canary that has the only pods": {one, func(s *story) {
			s.held().has("v1", 0).apply("v3").settle().apply("v2").wants("Held: 1 beside v1")
		}},
		"a base that is deleted passes no step": {one, func(s *story) {
			s.held().deleteRevision("v1").wants("Held: 1 beside nothing").said("RolloutNoWayBack")
		}},
	}.run(t)
}

func TestPauses(t *testing.T) {
	const one = "1:manual"
	stories{
		"steps that come with the next template move no pod": {"all:1h", func(s *story) {
			s.settle().finish().settle().Paused = true
			s.annotate(optin.Steps, one).apply("v3").settle().Wanted = 20
			s.wants("Held: all")
		}},
		"nor does their removal show yet": {one, func(s *story) {
			s.held().Paused = true
			s.remove(optin.Steps).apply("v3").wants("Held: 1 beside v1")
		}},
		"nor does the next template's tolerance judge the pods": {"all:1h", func(s *story) {
			s.aborting().annotate(optin.Tolerance, "10%").settle().finish().settle().canary(restarts, ready).settle().Paused = true
			s.remove(optin.Tolerance).annotate(optin.Steps, one).apply("v3").settle().Paused = false
			s.wants("Progressing: 1 beside v2")
		}},
		"a restart keeps an abort that waits for the resume": {one, func(s *story) {
			s.held().Paused = true
			s.give(Abort).settle().apply("v2@noon").settle().Paused = false
			s.wants("Aborted: back to v1")
		}},
		"a crash is not forgotten when the old pods are replaced": {one, func(s *story) {
			s.aborting().held().Paused = true
			s.canary(restarts, ready).later(minute).has("v1", 0).has("v1", 9).later(minute).Paused = false
			s.wants("Aborted: back to v1").give(Retry).settle().updated(0).updated(1).wants("Held: 1 beside v1")
		}},
	}.run(t)
}

func TestReturns(t *testing.T) {
	const one = "1:manual"
	stories{
		"to the base":                    {one, func(s *story) { s.held().apply("v1").wants("Progressing: return").said("StepsSkipped") }},
		"to the base with a restartedAt": {one, func(s *story) { s.held().apply("v1@noon").wants("Progressing: return") }},
		"to an older revision that completed": {one, func(s *story) {
			s.give(PromoteFull).settle().finish().apply("v3").settle().apply("v1").wants("Progressing: return")
		}},
		"not to a revision that was undone": {one, func(s *story) {
			s.give(PromoteFull).settle().finish().apply("v1").settle().finish().apply("v2").wants("Progressing: 1 beside v1")
		}},
		"an undone revision that is applied again keeps its pods": {one, func(s *story) {
			s.give(PromoteFull).settle().finish().apply("v1").settle().updated(2).has("v2", 8).apply("v2").wants("Held: 8 beside v1")
		}},
		"a return is never aborted": {one, func(s *story) {
			s.aborting().give(PromoteFull).settle().finish().apply("v1").settle().updated(1, unready).later(time.Hour).wants("Blocked: return")
		}},
	}.run(t)
}

func TestAbortLasts(t *testing.T) {
	for name, happen := range map[string]func(s *story){
		"without the annotations":                     func(s *story) { clear(s.Workload.GetAnnotations()) },
		"through a restart":                           func(s *story) { s.apply("v2@noon").settle().said("RolloutNotRestarted") },
		"under another strategy":                      func(s *story) { s.Strategy = Recreate },
		"without its revision":                        func(s *story) { s.deleteRevision("v2").apply("v2") },
		"without its revision, and through a restart": func(s *story) { s.deleteRevision("v2").apply("v2@noon") },
		"through zero replicas": func(s *story) {
			s.has("v1", 0).Wanted = 0
			s.settle().Wanted = 10
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t, "1:manual").aborting().held().canary(restarts).settle().updated(0).settle()
			happen(s.withNewManager())
			s.wants("Aborted: back to v1")
		})
	}
}

func TestEnds(t *testing.T) {
	stories{
		"stock has finished an aborted rollout": {"1:manual", func(s *story) { s.held().give(Abort).settle().finish().wants("Complete: all") }},
		"stock has finished a rollout that was scaled down at a hold": {"50%:manual", func(s *story) {
			s.settle().updated(5).settle().Wanted = 4
			s.updated(2).settle().finish().wants("Complete: all")
		}},
		"stock has finished the rollout of a single replica": {"1:manual", func(s *story) {
			s.Wanted, s.Interchangeable, s.Room = 1, true, func(*corev1.PodTemplateSpec) int64 { return 1 }
			s.has("v1", 1).held().finish().wants("Complete: all")
		}},
		"deleting the base of a single replica finishes nothing": {"1:manual", func(s *story) {
			s.Wanted, s.Interchangeable, s.Room = 1, true, func(*corev1.PodTemplateSpec) int64 { return 1 }
			s.has("v1", 1).held().deleteRevision("v1").wants("Held: 1 beside nothing")
		}},
		"a canary that comes first after zero replicas finishes nothing": {"1:manual", func(s *story) {
			s.Wanted, s.Interchangeable, s.Room = 0, true, func(*corev1.PodTemplateSpec) int64 { return 1 }
			s.has("v1", 0).settle().Wanted = 1
			s.held()
		}},
		"pods that we made for want of a base end no abort": {"1:manual", func(s *story) {
			s.held().give(Abort).settle().deleteRevision("v1").settle().finish().wants("Aborted: back to ")
		}},
		"a complete rollout is not reopened": {"1:manual", func(s *story) {
			s.aborting().give(PromoteFull).settle().finish().canary(unready, restarts).later(time.Hour).wants("Complete: all")
		}},
		"opting in begins no rollout": {"", func(s *story) { s.finish().canary(unready).aborting().later(time.Hour).wants("Complete: all") }},
		"after opting out, nothing is left by the next template": {"1:manual", func(s *story) {
			for _, r := range s.held().remove(optin.Steps).settle().finish().apply("v3").settle().revisions {
				if len(r.Annotations) > 0 {
					s.t.Errorf("%s still has %v", r.Name, r.Annotations)
				}
			}
		}},
		"a record that was copied is void": {"1:manual", func(s *story) {
			s.give(PromoteFull).settle()
			maps.Copy(s.revision("v1").Annotations, s.current().Annotations)
			clear(s.current().Annotations)
			s.withNewManager().wants("Progressing: 1 beside v1")
		}},
	}.run(t)
}

func TestNoPodMovesBeforeTheRecordIsStored(t *testing.T) {
	s := newStory(t, "1:manual,5:manual")
	if s.decide(); !s.verdict.Target.Provisional || !progress.In(s.plan).Unrecorded {
		t.Errorf("the first target is %+v, want a provisional one", s.verdict.Target)
	}
	for _, command := range []Command{Promote, Abort} {
		before := describeTarget(s.settle().updated(int(s.verdict.Target.Updated)).settle().verdict.Target)
		if s.give(command).decide(); describeTarget(s.verdict.Target) != before || len(s.verdict.Notes) == 0 {
			t.Errorf("%s changes the target from %s to %s before it is stored", command, before, describeTarget(s.verdict.Target))
		}
	}
}

func TestEvidenceIsStoredOnceInAWhile(t *testing.T) {
	s := newStory(t, "1000:manual")
	s.Wanted = 2000
	s.settle().updated(1).settle()
	before := s.Stored.newest.Sequence
	for pods := range 60 {
		s.after(time.Second).updated(pods + 2).decide()
		for name, note := range s.verdict.Notes {
			maps.Copy(s.revision(name).Annotations, note.Annotations)
		}
	}
	if writes := s.Stored.newest.Sequence - before; writes < 3 || writes > 4 {
		t.Errorf("a pod a second for a minute took %d writes, want one every %v", writes, evidenceDelay)
	}
}

// A step is held as soon as its updated pods are available, and the base may shrink only after that.
func TestNothingIsStoredOnceThePodsOfAHoldAreAtRest(t *testing.T) {
	s := newInstall(t, "1:manual").updated(9).after(minute).updated(10).settle().apply("v2").held()
	before := s.has("v1", 9).settle().Stored.newest.Sequence
	s.later(minute).wants("Held: 1 beside v1")
	if writes := s.Stored.newest.Sequence - before; writes > 0 {
		t.Errorf("the hold took %d writes: %s", writes, s.current().Annotations[optin.Progress])
	}
}

// FuzzRecord stores anything on the revision, as a user can.
func FuzzRecord(f *testing.F) {
	digest := schedule{{size: amount{number: 1}, manual: true}}.digestUpTo(1)
	const head = `{"version":3,"of":"v2","sequence":9,"revision":"v2","number":2,"attempt":1,"base":"v1"`
	for _, rest := range []string{
		`,"phase":"Waiting","position":{"step":1,"steps":"` + digest + `","kept":99}`, `,"phase":"Filling","position":{"step":7,"steps":"x"}`,
		`,"phase":"Failed"`, `,"phase":"Aborted","base":"gone"`, `,"phase":"Waiting","position":{"skip":"BaseDown"},"blocked":"x"`,
		`,"phase":"Waiting"`, `,"phase":"Filling","sequence":9223372036854775807`,
	} {
		f.Add(head + rest + "}")
	}
	for _, rest := range []string{"", `,"step":7,"limit":3`, `,"step":0,"noRoom":true,"hold":{}`, `,"failure":{}`, `,"limit":-1`} {
		f.Add(`{"of":"v2","revision":2,"attempt":1,"from":"v1","steps":"0ca654dc"` + rest + "}")
	}
	f.Fuzz(func(t *testing.T, stored string) {
		s := newStory(t, "1:manual").updated(1).annotate(optin.Promote, "revision=2,step=7")
		clear(s.revision("v1").Annotations)
		s.current().Annotations[optin.Progress] = stored
		if target := s.withNewManager().settle().verdict.Target; target.Updated < 0 || target.Updated > s.Wanted {
			t.Errorf("%s gives %+v", stored, target)
		}
	})
}
