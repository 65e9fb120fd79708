package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

const minute = time.Minute

// stories are test cases by name. Each starts with a workload of 10 pods that has just been given the template v2, after v1 completed.
type stories map[string]struct {
	steps string
	tell  func(s *story)
}

func (all stories) run(t *testing.T) {
	for name, tc := range all {
		t.Run(name, func(t *testing.T) { tc.tell(newStory(t, tc.steps)) })
	}
}

// story drives Decide and stores its notes. Pods change only when the test says so.
type story struct {
	Facts
	t   *testing.T
	now time.Time
	// revisions end with the current one.
	revisions []*storedRevision
	// deadNodes and nodeChanges are keyed by node. Each pod has a node of its own, with the pod's name.
	deadNodes   map[string]bool
	nodeChanges map[string]slim.Time
	created     int

	plan    plan.Plan
	verdict Verdict
	events  []string
}

type storedRevision struct {
	metav1.ObjectMeta
	number   int64
	template corev1.PodTemplateSpec
	pods     []*slim.Pod
	// scaledToZero is true for a ReplicaSet whose pods are yet to be deleted.
	scaledToZero bool
}

// newInstall is a story in which v1 has yet to get a pod.
func newInstall(t *testing.T, steps string) *story {
	s := &story{t: t, now: pt.Now(), deadNodes: map[string]bool{}, nodeChanges: map[string]slim.Time{}, Facts: Facts{
		Kind: object.StatefulSet, Workload: &appsv1.StatefulSet{ObjectMeta: pt.Meta("web")}, Strategy: RollingUpdate, Wanted: 10,
	}}
	s.Room = func(*corev1.PodTemplateSpec) int64 { return max(0, s.Wanted-1) }
	s.Nodes = func(name string) (bool, slim.Time) { return !s.deadNodes[name], s.nodeChanges[name] }
	s.Workload.SetAnnotations(map[string]string{})
	if steps != "" {
		s.annotate(optin.Steps, steps)
	}
	return s.apply("v1")
}

func newStory(t *testing.T, steps string) *story {
	return newInstall(t, steps).updated(10).settle().apply("v2")
}

func (s *story) annotate(key, value string) *story {
	s.Workload.GetAnnotations()[key] = value
	return s
}

func (s *story) remove(key string) *story {
	delete(s.Workload.GetAnnotations(), key)
	return s
}

func (s *story) aborting() *story { return s.annotate(optin.AbortOnFailure, "true") }

func (s *story) current() *storedRevision { return s.revisions[len(s.revisions)-1] }

func (s *story) revision(name string) *storedRevision {
	if at := slices.IndexFunc(s.revisions, func(r *storedRevision) bool { return r.Name == name }); at >= 0 {
		return s.revisions[at]
	}
	return nil
}

// apply makes a template the current one. A name such as "v1@noon" is v1 with a restartedAt.
func (s *story) apply(name string) *story {
	image, restartedAt, restarted := strings.Cut(name, "@")
	fresh := &storedRevision{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{}}, template: pt.Template(image)}
	if restarted {
		fresh.template.Annotations = map[string]string{restartedAtKey: restartedAt}
	}
	next, number := cmp.Or(s.revision(name), fresh), Load(s.revisions).LowestNumber(name)
	for _, other := range s.revisions {
		number = max(number, other.number+1)
	}
	next.number = max(1, number)
	s.deleteRevision(name)
	s.revisions = append(s.revisions, next)
	return s
}

func (s *story) deleteRevision(name string) *story {
	s.revisions = slices.DeleteFunc(s.revisions, func(r *storedRevision) bool { return r.Name == name })
	return s
}

// has adds or removes pods until a revision has that many. New ones have just turned ready, unless changes say otherwise.
func (s *story) has(name string, pods int, changes ...podChange) *story {
	r := s.revision(name)
	for len(r.pods) < pods {
		s.created++
		podName := fmt.Sprint(name, "-", len(r.pods))
		pod := pt.Pod(nil, podName, pt.On(podName))
		pod.UID, pod.Created = types.UID(fmt.Sprint("uid-", s.created)), slim.TimeOf(s.now)
		for _, change := range slices.Concat([]podChange{ready}, changes) {
			change(pod, slim.TimeOf(s.now))
		}
		r.pods = append(r.pods, pod)
	}
	r.pods = r.pods[:pods]
	return s
}

func (s *story) updated(pods int, changes ...podChange) *story {
	return s.has(s.current().Name, pods, changes...)
}

// finish gives the current revision all the pods.
func (s *story) finish() *story {
	for _, r := range s.revisions {
		r.pods = nil
	}
	return s.updated(int(s.Wanted)).settle()
}

// podChange is something that happens to a pod.
type podChange func(pod *slim.Pod, now slim.Time)

func ready(pod *slim.Pod, now slim.Time) {
	pod.Phase, pod.Started, pod.Ready, pod.ReadyChanged = corev1.PodRunning, true, true, now
}

func unready(pod *slim.Pod, now slim.Time) { pod.Ready, pod.ReadyChanged = false, now }
func restarts(pod *slim.Pod, _ slim.Time) {
	pod.TotalRestarts, pod.RestartedWithNode = pod.TotalRestarts+1, false
}
func reboots(pod *slim.Pod, _ slim.Time) {
	pod.TotalRestarts, pod.RestartedWithNode = pod.TotalRestarts+1, true
}

func unscheduled(pod *slim.Pod, _ slim.Time) {
	pod.Phase, pod.Started, pod.Ready, pod.ReadyChanged, pod.Node, pod.Bound = corev1.PodPending, false, false, 0, "", false
}

func evictedByKubelet(pod *slim.Pod, now slim.Time) {
	pod.Phase, pod.Ready, pod.End = corev1.PodFailed, false, &slim.End{Reason: "Evicted", At: now}
}

// canary changes the first updated pod.
func (s *story) canary(changes ...podChange) *story {
	return s.change(s.current().pods[:1], changes...)
}

// base changes all pods of v1.
func (s *story) base(changes ...podChange) *story { return s.change(s.revision("v1").pods, changes...) }

func (s *story) change(pods []*slim.Pod, changes ...podChange) *story {
	for _, pod := range pods {
		for _, change := range changes {
			change(pod, slim.TimeOf(s.now))
		}
	}
	return s
}

func (s *story) nodeDown(name string) *story {
	s.deadNodes[name], s.nodeChanges[name] = true, slim.TimeOf(s.now)
	return s
}

func (s *story) nodeUp(name string) *story {
	s.deadNodes[name], s.nodeChanges[name] = false, slim.TimeOf(s.now)
	return s
}

// after moves the clock, and runs no pass.
func (s *story) after(d time.Duration) *story {
	s.now = s.now.Add(d)
	return s
}

// later moves the clock, and settles before and after.
func (s *story) later(d time.Duration) *story { return s.settle().after(d).settle() }

// withNewManager forgets what was not stored.
func (s *story) withNewManager() *story {
	s.Memory = Memory{}
	return s
}

// gather fills in the Facts about revisions.
func (s *story) gather() {
	s.Old, s.Stored = nil, Load(s.revisions)
	for _, stored := range s.revisions {
		r := Revision{
			Name: stored.Name, UID: types.UID(stored.Name), Number: stored.number, Exists: true, Untried: true, Size: int64(len(stored.pods)),
			Template: func() *corev1.PodTemplateSpec { return &stored.template },
		}
		if stored.scaledToZero {
			r.Size = 0
		}
		for _, pod := range stored.pods {
			r.Pods = append(r.Pods, Pod{Pod: pod})
		}
		if s.Current = r; stored != s.current() {
			s.Old = append(s.Old, r)
		}
	}
}

func (s *story) decide() {
	s.gather()
	s.plan = plan.Plan{}
	s.verdict = Decide(&s.plan, s.Facts, s.now)
	s.Memory = s.verdict.Memory
}

// settle runs passes until one has nothing to store.
func (s *story) settle() *story {
	s.t.Helper()
	for range 10 {
		s.decide()
		events := s.plan.Notices
		for name, note := range s.verdict.Notes {
			stored := s.revision(name).Annotations
			maps.DeleteFunc(stored, func(key, _ string) bool { return slices.Contains(note.RemoveAnnotations, key) })
			maps.Copy(stored, note.Annotations)
			events = append(events, note.Events...)
		}
		for _, event := range events {
			s.events = append(s.events, event.Reason+": "+event.Message)
		}
		if len(s.verdict.Notes) == 0 {
			return s
		}
	}
	s.t.Fatalf("the record keeps changing: %s", s.current().Annotations[optin.Progress])
	return s
}

func describeTarget(t Target) string {
	switch t.Course {
	case Back:
		return "back to " + t.Base
	case Split:
		return fmt.Sprintf("%d beside %s", t.Updated, cmp.Or(t.Base, "nothing"))
	case Return:
		return "return"
	default:
		return "all"
	}
}

// wants settles, and compares the phase that users see and the target, as in "Held: 1 beside v1".
func (s *story) wants(want string) *story {
	s.t.Helper()
	s.settle()
	if got := fmt.Sprintf("%s: %s", progress.In(s.plan).Phase, describeTarget(s.verdict.Target)); got != want {
		s.t.Fatalf("got %q, want %q; stored: %s", got, want, s.current().Annotations[optin.Progress])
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
	value, err := command.For(progress.In(s.settle().plan))
	if err != nil {
		s.t.Fatal(err)
	}
	return s.annotate(command.Key(), value)
}

// held brings the rollout to its first step, which must be of one pod.
func (s *story) held() *story {
	s.t.Helper()
	return s.wants("Progressing: 1 beside v1").after(time.Second).updated(1).wants("Held: 1 beside v1").after(time.Second)
}

// flaps takes the canary's readiness away for a moment, so many times.
func (s *story) flaps(times int) *story {
	for range times {
		s.canary(unready).later(5 * time.Second).canary(ready).later(5 * time.Second)
	}
	return s
}
