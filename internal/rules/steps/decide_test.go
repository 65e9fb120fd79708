package steps

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

const minute = time.Minute

type stories map[string]struct {
	steps string
	tell  func(s *story)
}

func (all stories) run(t *testing.T) {
	for name, tc := range all {
		t.Run(name, func(t *testing.T) { tc.tell(newStory(t, tc.steps)) })
	}
}

func TestWaits(t *testing.T) {
	const two = "1:10m,50%:manual"
	stories{
		"a timed step is not passed early": {two, func(s *story) {
			s.held().said("for 10m0s, until 2030-06-15T12:10:00Z. To go on sooner: controller-manager promote statefulset/web -n test")
			s.after(10*minute - 1).wants("Held: 1 beside v1").after(1).wants("Progressing: 5 beside v1")
			s.updated(5).settle().after(1000 * time.Hour).wants("Held: 5 beside v1")
		}},
		"it begins when the pods are available": {two, func(s *story) {
			s.settle().updated(1, pt.Unready).settle().after(5 * minute).change(0).settle().after(9 * minute).wants("Held: 1 beside v1")
		}},
		"it starts again after a pod was unready": {two, func(s *story) {
			s.held().after(9*minute).change(0, pt.Unready).wants("Progressing: 1 beside v1")
			s.change(0).settle().after(9 * minute).wants("Held: 1 beside v1").after(minute).wants("Progressing: 5 beside v1")
		}},
		"even if nobody saw that": {two, func(s *story) {
			s.held().after(11*minute).change(0, readyAt(s.now.Add(-minute))).wants("Held: 1 beside v1")
		}},
		"a node's clock may be ahead": {two, func(s *story) {
			s.settle().updated(1, readyAt(s.now.Add(time.Hour))).settle().after(10 * minute).wants("Progressing: 5 beside v1")
		}},
		"a scale-up neither restarts nor ends it": {"10%:10m,50%:manual", func(s *story) {
			s.held().after(9 * minute).Wanted = 20
			s.wants("Held: 2 beside v1").updated(2, pt.Unready).settle().after(2 * minute).wants("Held: 2 beside v1")
			s.change(1).wants("Progressing: 10 beside v1")
		}},
		"nor does a scale-down that takes the updated pod": {two, func(s *story) {
			s.held().after(9 * minute).Wanted = 4
			s.updated(0).settle().updated(1).settle().after(minute).wants("Progressing: 2 beside v1")
		}},
		"nothing advances at zero": {two, func(s *story) {
			s.held().Wanted = 0
			s.Complete = true
			s.updated(0).settle().after(time.Hour).wants("Held: 0 beside v1")
			s.Wanted, s.Complete, s.Old[0].Available = 10, false, 0
			s.wants("Progressing: 1 beside v1")
		}},
		"but a DaemonSet that fits no node can be promoted": {two, func(s *story) {
			s.Wanted = 0
			s.wants("Held: 0 beside v1").give(PromoteFull).wants("Progressing: all")
		}},
		"a pause freezes the wait and a command": {two, func(s *story) {
			s.held().after(4 * minute).Paused = true
			s.settle().after(time.Hour).wants("Held: 1 beside v1").Paused = false
			s.settle().after(5 * minute).wants("Held: 1 beside v1").Paused = true
			s.give(Promote).wants("Held: 1 beside v1").Paused = false
			s.wants("Progressing: 5 beside v1")
		}},
		"the last old pod stays": {"100%:manual", func(s *story) { s.wants("Progressing: 9 beside v1") }},
		"without room only manual holds": {"1:1h,1:manual,1:1h", func(s *story) {
			s.Wanted = 1
			s.wants("Held: 0 beside v1").give(Promote).wants("Progressing: all")
		}},
		"a scale-down to one passes no step": {two, func(s *story) {
			s.held().Wanted = 1
			s.Complete = true // As when the nodes of all old pods are gone.
			s.wants("Held: 0 beside v1")
		}},
		"a partition stops the wait and the deadline": {"50%:1m", func(s *story) {
			s.Partitioned = 8
			s.settle().updated(2).settle().after(time.Hour).wants("Held: 5 beside v1")
		}},
	}.run(t)
}

func TestEdits(t *testing.T) {
	stories{
		"added steps take no pod back": {"", func(s *story) {
			s.updated(3).wants("Progressing: all").annotate(optin.Steps, "1:manual,40%:manual").wants("Progressing: 4 beside v1")
		}},
		"nor do edited ones": {"3:manual", func(s *story) {
			s.settle().updated(3).annotate(optin.Steps, "1:manual,2:manual").wants("Progressing: all")
		}},
		"an edit of a later step keeps the wait": {"1:10m,2:manual", func(s *story) {
			s.held().after(9*minute).annotate(optin.Steps, "1:10m,3:manual").settle().after(minute).wants("Progressing: 3 beside v1")
		}},
		"an obeyed command does not pass an edited step": {"1:manual,3:manual", func(s *story) {
			s.held().give(Promote).settle().updated(3).annotate(optin.Steps, "3:manual,6:manual").wants("Held: 3 beside v1")
			s.give(Promote).wants("Progressing: 6 beside v1")
		}},
		"a typo holds before the first pod": {"1:10", func(s *story) {
			s.wants("Held: 0 beside v1").said("InvalidAnnotation").after(time.Hour).wants("Held: 0 beside v1")
			s.annotate(optin.Steps, "1:10m").wants("Progressing: 1 beside v1")
		}},
		"or where the rollout is": {"1:manual", func(s *story) { s.held().annotate(optin.Steps, "1").wants("Held: 1 beside v1") }},
		"removing them lets it finish": {"1:manual", func(s *story) {
			delete(s.held().Workload.GetAnnotations(), optin.Steps)
			if s.wants("Progressing: all"); len(s.Current.Annotations) > 0 {
				s.t.Errorf("%v is left", s.Current.Annotations)
			}
		}},
		"Recreate ignores them": {"1:manual", func(s *story) {
			s.Strategy = Recreate
			s.wants("Progressing: all").said("StepsIgnored")
		}},
	}.run(t)
}

func TestLastGoodAndSkips(t *testing.T) {
	stories{
		"a first install": {"typo", func(s *story) {
			s.Old = nil
			s.wants("Progressing: all")
		}},
		"a return to a revision that completed": {"typo", func(s *story) {
			s.Current, s.Old = good(revision(1, 0)), []Revision{good(revision(2, 10))}
			s.Current.Number = 3
			s.wants("Progressing: all")
		}},
		"a return to one that did not begins anew": {"1:manual,5:manual", func(s *story) {
			s.held().give(Promote).settle().updated(5).settle().Current.Number = 4
			s.wants("Held: 1 beside v1")
		}},
		"a restart": {"typo", func(s *story) {
			s.Current.Template = func() *corev1.PodTemplateSpec {
				template := pt.Template("v1")
				template.Annotations = map[string]string{restartedAtKey: "now"}
				return &template
			}
			s.wants("Progressing: all")
		}},
		"no old pod is available": {"1:manual", func(s *story) {
			s.Old[0].Available = 0
			s.wants("Progressing: all").said("StepsSkipped")
		}},
		"losing them later changes nothing": {"1:manual", func(s *story) {
			s.held().Old[0].Available = 0
			s.wants("Held: 1 beside v1")
		}},
		"the last good revision is deleted": {"1:manual", func(s *story) {
			s.held().Old = nil
			s.wants("Progressing: all").said("StepsSkipped")
		}},
		"a complete revision beats one with more pods": {"1:manual", func(s *story) {
			s.Current, s.Old = revision(3, 0), []Revision{good(revision(1, 1)), revision(2, 9)}
			s.wants("Progressing: 1 beside v1")
		}},
		"unless that has taken over unseen": {"1:manual", func(s *story) {
			s.Current, s.Old = revision(3, 0), []Revision{good(revision(1, 0)), revision(2, 10)}
			s.wants("Progressing: 1 beside v2")
		}},
		"a mark that was copied is void": {"1:manual", func(s *story) {
			s.Current.Annotations = good(revision(1, 0)).Annotations
			s.wants("Progressing: 1 beside v1")
		}},
		"stock has finished the rollout": {"1:manual", func(s *story) {
			s.held().give(Abort).settle().updated(10).Complete = true
			s.wants("Complete: all")
		}},
		"a complete rollout is not reopened": {"1:manual", func(s *story) {
			s.annotate(optin.AbortOnFailure, "true").updated(10).Complete = true
			s.settle().Complete = false
			s.change(0, crashLooping).settle().after(time.Hour).wants("Complete: all")
		}},
	}.run(t)
}

func TestFailures(t *testing.T) {
	stories{
		"it stays where it is": {"50%:manual", func(s *story) {
			s.settle().updated(2, crashLooping).after(10*minute - 1).wants("Progressing: 5 beside v1").after(1).wants("Failed: 2 beside v1")
			s.change(0).change(1).wants("Failed: 2 beside v1").said("pod web-0: CrashLoopBackOff, exit 1")
		}},
		"or goes back, and keeps the cause": {"", func(s *story) {
			s.annotate(optin.AbortOnFailure, "true").annotate(optin.ProgressDeadline, "1m").settle().updated(1, crashLooping)
			s.after(minute).wants("Aborted: back to v1").updated(0).events = nil
			s.wants("Aborted: back to v1").said("CrashLoopBackOff, exit 1")
		}},
		"a deadline alone only warns": {"", func(s *story) {
			s.annotate(optin.ProgressDeadline, "1m").settle().after(minute).wants("Failed: all").said("RolloutFailed")
		}},
		"progress puts the deadline off": {"9:manual", func(s *story) {
			s.settle().after(8 * minute).updated(1).settle().after(9 * minute).wants("Progressing: 9 beside v1")
			s.after(minute).wants("Failed: 1 beside v1")
		}},
		"a time without a manager does not count": {"9:manual", func(s *story) {
			s.settle().updated(1).settle().after(time.Hour).WatchedSince = s.now
			s.wants("Progressing: 9 beside v1").updated(2, pt.Unready).after(9 * minute).wants("Progressing: 9 beside v1")
		}},
		"except against a pod that had it": {"9:manual", func(s *story) {
			s.settle().updated(1, pt.Unready).after(time.Hour).WatchedSince = s.now
			s.wants("Failed: 1 beside v1")
		}},
		"a restart during the wait": {"1:manual", func(s *story) { s.held().restartedInPlace(0).wants("Failed: 1 beside v1") }},
		"which is counted after the pod turned unready": {"1:10m", func(s *story) {
			s.held().change(0, pt.Unready).settle().change(0).restartedInPlace(0).wants("Failed: 1 beside v1")
		}},
		"but none before it": {"200:10m", func(s *story) {
			s.Wanted = 500
			for i := range s.settle().updated(200).Pods {
				s.restartedInPlace(i)
			}
			if s.wants("Held: 200 beside v1"); len(s.Current.Annotations[optin.Progress]) > 2000 {
				s.t.Error("the progress grows with the pods")
			}
		}},
		"a retry begins at the first step, and old commands are void": {"1:manual,5:manual", func(s *story) {
			s.held().give(Promote).settle().updated(5).give(Abort).wants("Aborted: back to v1")
			s.updated(0).give(Retry).held().said("RolloutRetried")
		}},
		"an abort needs no other annotation": {"", func(s *story) { s.updated(3).give(Abort).wants("Aborted: back to v1") }},
	}.run(t)
}

func TestOtherCommandsAreIgnored(t *testing.T) {
	for _, value := range []string{"true", "revision=1,step=1", "revision=3,step=all", "revision=2,step=2", "revision=2,attempt=2,step=1"} {
		newStory(t, "1:manual,5:manual").held().annotate(optin.Promote, value).wants("Held: 1 beside v1")
	}
	for _, value := range []string{"true", "revision=1", "revision=2,attempt=2"} {
		newStory(t, "1:manual").held().annotate(optin.Abort, value).wants("Held: 1 beside v1")
	}
}

func TestNoPodMovesBeforeTheProgressIsStored(t *testing.T) {
	s := newStory(t, "1:manual,5:manual")
	for _, want := range []string{"0 beside v1", "1 beside v1"} {
		if s.decide(); describe(s.verdict.Target) != want || len(s.verdict.Notes) == 0 {
			t.Errorf("the target is %s with the notes %v, want %s", describe(s.verdict.Target), s.verdict.Notes, want)
		}
		s.settle().updated(1).give(Promote)
	}
}

func TestCommandsSayWhyThereIsNothingToDo(t *testing.T) {
	held := func() *story { return newStory(t, "1:manual").held() }
	complete, first := newStory(t, "1:manual").updated(10), newStory(t, "")
	complete.Complete, first.Old = true, nil
	paused := held()
	paused.Paused = true
	for i, tc := range []struct {
		story   *story
		command Command
		want    string
	}{
		{complete, Promote, "revision 2 is rolled out"},
		{first, Abort, "none to go back to"},
		{held(), Retry, "has not failed"},
		{held().give(Abort), Abort, "go back to revision 1"},
		{held().give(Abort), PromoteFull, "retry starts it again"},
		{held().give(PromoteFull), Promote, "no step holds"},
		{newStory(t, "typo"), Promote, "--full"},
		{paused.give(Promote), Promote, "given already"},
	} {
		if _, err := tc.command.For(tc.story.settle().plan.Rollout); !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("case %d: %s gives %v, want %q", i, tc.command, err, tc.want)
		}
	}
}

// FuzzProgress stores anything on the revision, as a user can.
func FuzzProgress(f *testing.F) {
	digest := schedule{{size: 1, manual: true}}.digest()
	for _, rest := range []string{"", `,"step":7,"limit":3`, `,"step":0,"noRoom":true,"hold":{}`, `,"failure":{}`, `,"limit":-1`} {
		f.Add(`{"of":"v2","revision":2,"attempt":1,"from":"v1","steps":"` + digest + `"` + rest + "}")
	}
	f.Fuzz(func(t *testing.T, stored string) {
		s := newStory(t, "1:manual").updated(1).annotate(optin.Promote, "revision=2,step=7")
		s.Current.Annotations[optin.Progress] = stored
		if target := s.settle().verdict.Target; target.Updated < 0 || target.Updated > 9 {
			t.Errorf("%s gives %+v", stored, target)
		}
	})
}
