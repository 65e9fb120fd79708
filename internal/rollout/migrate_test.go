package rollout

import (
	"strings"
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// storedByFormat2 is a story in which v1 and v2 have these annotations, and no record.
func storedByFormat2(t *testing.T, steps string, v1, v2 map[string]string) *story {
	s := newStory(t, steps).withNewManager()
	s.revision("v1").Annotations, s.current().Annotations = v1, v2
	return s
}

func TestMigrationOfSteps(t *testing.T) {
	// These are the digests that format 2 has for the steps.
	const manual, twoManual = `"steps":"3b4a610d",`, `"steps":"0ca654dc",`
	const hold = `"hold":{"since":"2030-06-15T11:55:00Z","available":1,"readyBy":1907755200}`
	for name, tc := range map[string]struct{ steps, progress, want string }{
		"filling":                {"1:manual,2:manual", twoManual + `"step":2,"limit":2`, "Progressing: 2 beside v1"},
		"held":                   {"1:manual,2:manual", twoManual + `"step":1,"limit":1,` + hold, "Held: 1 beside v1"},
		"edited meanwhile":       {"0:manual,1:manual", twoManual + `"step":1,"limit":1,` + hold, "Held: 1 beside v1"},
		"past its steps":         {"1:manual", manual + `"step":2`, "Progressing: all"},
		"promoted in full":       {"1:manual", manual + `"step":2,"full":true`, "Progressing: all"},
		"with its steps skipped": {"1:manual", `"skipped":"NoOldPodAvailable"`, "Progressing: all"},
		"a restart":              {"1:manual", `"skipped":"Restart"`, "Progressing: all"},
		"failed":                 {"1:manual", manual + `"step":1,"limit":1,"failure":{"reason":"Restarted"}`, "Failed: 1 beside v1"},
		"aborted":                {"1:manual", manual + `"step":1,"limit":1,"failure":{"reason":"AbortCommand"}`, "Aborted: back to v1"},
	} {
		t.Run(name, func(t *testing.T) {
			v2 := `{"of":"v2","revision":2,"attempt":1,"from":"v1",` + tc.progress + "}"
			s := storedByFormat2(t, tc.steps, map[string]string{optin.Progress: `{"of":"v1","good":1}`}, map[string]string{optin.Progress: v2})
			s.updated(1).wants(tc.want).apply("v1").wants("Progressing: return")
		})
	}
}

func TestMigrationOfARolloutThatHadNoRoom(t *testing.T) {
	parsed, _ := parseSchedule("1:10m")
	for noRoom, want := range map[string]string{"true": "Progressing: all", "false": "Progressing: 0 beside v1"} {
		v2 := `{"of":"v2","revision":2,"attempt":1,"from":"v1","steps":"` + parsed.digestUpTo(2) + `","step":1,"limit":0,"noRoom":` + noRoom + "}"
		s := storedByFormat2(t, "1:10m", map[string]string{}, map[string]string{optin.Progress: v2})
		s.Wanted = 1
		s.has("v1", 1).wants(want)
	}
}

func TestMigrationKeepsTheTimeThatWasWaited(t *testing.T) {
	parsed, _ := parseSchedule("1:10m")
	v2 := `{"of":"v2","revision":2,"attempt":1,"from":"v1","steps":"` + parsed.digestUpTo(2) +
		`","step":1,"limit":1,"hold":{"since":"2030-06-15T11:55:00Z","available":1,"readyBy":1907755200}}`
	s := storedByFormat2(t, "1:10m", map[string]string{}, map[string]string{optin.Progress: v2})
	s.updated(1).later(5*minute - time.Second).wants("Held: 1 beside v1").after(time.Second).wants("Progressing: all")
}

func TestMigrationOfMarks(t *testing.T) {
	for name, tc := range map[string]struct {
		served, failed string
		timedOut       bool
		want           string
	}{
		"under way":                              {served: "2", want: "Progressing: all"},
		"aborted by format 1":                    {served: "2", timedOut: true, want: "Aborted: back to v1"},
		"aborted by format 2, and then restored": {served: "2", failed: "2", want: "Aborted: back to v1"},
		"marks of another rollout":               {served: "7", failed: "7", timedOut: true, want: "Progressing: all"},
	} {
		t.Run(name, func(t *testing.T) {
			s := storedByFormat2(t, "", map[string]string{optin.ServedBefore: tc.served}, map[string]string{optin.FailedRevision: tc.failed})
			s.TimedOut = tc.timedOut
			for _, r := range s.aborting().wants(tc.want).revisions {
				if len(r.Annotations[optin.ServedBefore]+r.Annotations[optin.FailedRevision]) > 0 || !strings.Contains(r.Annotations[optin.Progress], `"version":3`) {
					t.Errorf("%s has %v, want only a record", r.Name, r.Annotations)
				}
			}
		})
	}
}
