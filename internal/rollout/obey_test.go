package rollout

import (
	"fmt"
	"strings"
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

func TestCommands(t *testing.T) {
	stories{
		"a retry after an abort begins at the first step": {"1:manual,5:manual", func(s *story) {
			s.held().give(Promote).settle().updated(5).give(Abort).wants("Aborted: back to v1")
			s.updated(0).give(Retry).held().said("RolloutRetried")
		}},
		"an abort needs no other annotation": {"", func(s *story) { s.updated(3).give(Abort).wants("Aborted: back to v1") }},
		"a promotion from before the attempt is not obeyed": {"1:manual,2:manual", func(s *story) {
			const leftOver = "revision=2,attempt=1,step=all"
			s.annotate(optin.Promote, leftOver).held().said("CommandIgnored")
			s.give(Promote).settle().annotate(optin.Promote, leftOver).wants("Progressing: 2 beside v1").give(PromoteFull).wants("Progressing: all")
		}},
		"a retry from before the failure is not obeyed": {"1:manual", func(s *story) {
			s.held().annotate(optin.Retry, "revision=2").canary(restarts).wants("Failed: 1 beside v1").give(Retry).wants("Held: 1 beside v1")
		}},
		"no number is used twice": {"1:manual", func(s *story) {
			s.held().updated(0).deleteRevision("v2").apply("v3").held().said("Revision 3 is held")
		}},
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

func TestCommandsSayWhyThereIsNothingToDo(t *testing.T) {
	held := func() *story { return newStory(t, "1:manual").held() }
	paused := held()
	paused.Paused = true
	for i, tc := range []struct {
		story   *story
		command Command
		want    string
	}{
		{newStory(t, "1:manual").finish(), Promote, "revision 2 is rolled out"},
		{newInstall(t, ""), Abort, "none to go back to"},
		{held().apply("v1"), Abort, "none to go back to"},
		{held(), Retry, "has not failed"},
		{held().give(Abort), Abort, "go back to revision 1"},
		{held().give(Abort), PromoteFull, "retry starts it again"},
		{held().give(PromoteFull), Promote, "no step holds"},
		{newStory(t, "typo"), Promote, "--full"},
		{paused.give(Promote), Promote, "given already"},
	} {
		if _, err := tc.command.For(progress.In(tc.story.settle().plan)); !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("case %d: %s gives %v, want %q", i, tc.command, err, tc.want)
		}
	}
}

func TestRolloutThatOthersFinishedTakesNoPodBack(t *testing.T) {
	for _, s := range []*story{newStory(t, "1:manual").held(), newStory(t, "1:manual").held().give(Abort).settle().updated(0).settle()} {
		s.has("v1", 0).updated(10).decide()
		if s.verdict.Target.Limited() {
			t.Errorf("the first pass moves to %s", describeTarget(s.verdict.Target))
		}
	}
}
