package steps

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// story follows a workload of 10 pods from the revision v1 to v2. It stores what Decide notes, and moves no pod by itself.
type story struct {
	*Facts
	t       *testing.T
	now     time.Time
	plan    plan.Plan
	verdict Verdict
	events  []string
}

func revision(number, pods int64) Revision {
	name := fmt.Sprint("v", number)
	return Revision{
		Name: name, Number: number, Exists: true, Pods: pods, Available: pods, Annotations: map[string]string{},
		Template: func() *corev1.PodTemplateSpec { return new(pt.Template(name)) },
	}
}

func good(r Revision) Revision {
	r.Annotations[optin.Progress] = progress{Good: r.Number}.encode(r.Name)
	return r
}

func newStory(t *testing.T, steps string) *story {
	s := &story{t: t, now: pt.Now(), Facts: &Facts{
		Kind: object.StatefulSet, Workload: &appsv1.StatefulSet{ObjectMeta: pt.Meta("web")}, Strategy: RollingUpdate, Wanted: 10,
		Current: revision(2, 0), Old: []Revision{revision(1, 10)}, WatchedSince: pt.Now(),
	}}
	s.Room = func(*Revision) int64 { return max(0, s.Wanted-1) }
	s.Workload.SetAnnotations(map[string]string{})
	if steps != "" {
		s.annotate(optin.Steps, steps)
	}
	return s
}

func (s *story) annotate(key, value string) *story {
	s.Workload.GetAnnotations()[key] = value
	return s
}

// pod is an updated pod that has just turned ready, unless options say otherwise.
func (s *story) pod(i int, options ...pt.PodOption) Pod {
	age := pt.Now().Sub(s.now)
	pod := pt.Pod(nil, fmt.Sprint("web-", i), slices.Concat([]pt.PodOption{pt.ReadyFor(age), pt.Aged(age)}, options)...)
	return Pod{Pod: pod, Serving: pod.Ready}
}

// updated adds or removes pods until that many are updated.
func (s *story) updated(n int, options ...pt.PodOption) *story {
	for len(s.Pods) < n {
		s.Pods = append(s.Pods, s.pod(len(s.Pods), options...))
	}
	s.Pods, s.Current.Pods = s.Pods[:n], int64(n)
	return s
}

func (s *story) change(i int, options ...pt.PodOption) *story {
	s.Pods[i] = s.pod(i, options...)
	return s
}

// restartedInPlace counts a restart without a change of readiness.
func (s *story) restartedInPlace(i int) *story {
	pod := *s.Pods[i].Pod
	pod.TotalRestarts++
	s.Pods[i].Pod = &pod
	return s
}

func crashLooping(pod *corev1.Pod) {
	pt.Unready(pod)
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
		RestartCount:         3,
		State:                corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
		LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1}},
	}}
}

func readyAt(at time.Time) pt.PodOption { return pt.ReadyFor(pt.Now().Sub(slim.TimeOf(at).Time())) }

func (s *story) after(d time.Duration) *story {
	s.now = s.now.Add(d)
	return s
}

func (s *story) decide() {
	s.plan = plan.Plan{}
	s.verdict = Decide(&s.plan, s.Facts, s.now)
}

// settle runs passes until one has nothing to store.
func (s *story) settle() *story {
	s.t.Helper()
	for range 10 {
		s.decide()
		events := s.plan.Notices
		for name, note := range s.verdict.Notes {
			stored := s.Current.Annotations
			if at := slices.IndexFunc(s.Old, func(old Revision) bool { return old.Name == name }); at >= 0 {
				stored = s.Old[at].Annotations
			}
			delete(stored, optin.Progress)
			maps.Copy(stored, note.Changes().Annotations)
			events = append(events, note.Events...)
		}
		for _, event := range events {
			s.events = append(s.events, event.Reason+": "+event.Message)
		}
		if len(s.verdict.Notes) == 0 {
			return s
		}
	}
	s.t.Fatalf("the progress keeps changing: %s", s.Current.Annotations[optin.Progress])
	return s
}

func describe(t Target) string {
	switch {
	case t.Aborted:
		return "back to " + t.Old
	case t.Old == "":
		return "all"
	default:
		return fmt.Sprintf("%d beside %s", t.Updated, t.Old)
	}
}

// wants settles, and compares the phase and the target, as in "Held: 1 beside v1".
func (s *story) wants(want string) *story {
	s.t.Helper()
	s.settle()
	if got := fmt.Sprintf("%s: %s", s.plan.Rollout.Phase, describe(s.verdict.Target)); got != want {
		s.t.Fatalf("got %q, want %q; stored: %s", got, want, s.Current.Annotations[optin.Progress])
	}
	return s
}

func (s *story) said(text string) *story {
	s.t.Helper()
	if !slices.ContainsFunc(s.events, func(event string) bool { return strings.Contains(event, text) }) {
		s.t.Fatalf("no event says %q: %q", text, s.events)
	}
	return s
}

// give gives a command as the command line does.
func (s *story) give(command Command) *story {
	s.t.Helper()
	value, err := command.For(s.settle().plan.Rollout)
	if err != nil {
		s.t.Fatal(err)
	}
	return s.annotate(command.Key(), value)
}

// held brings the rollout to its first step, which must be of one pod.
func (s *story) held() *story {
	s.t.Helper()
	return s.wants("Progressing: 1 beside v1").updated(1).wants("Held: 1 beside v1")
}
