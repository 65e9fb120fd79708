package endpointslice

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	st "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services/servicestest"
)

type passes = []string

// cases start from a world with no slices. If change is set, the world is settled and changed first.
type cases map[string]struct {
	world  *world
	change func(*world)
	want   passes
	// warning is a part of the one Warning at rest, if there is one.
	warning string
}

func (cs cases) run(t *testing.T) {
	for name, c := range cs {
		t.Run(name, func(t *testing.T) {
			if c.change != nil {
				c.world.settle()
				c.change(c.world)
			}
			if diff := cmp.Diff(c.want, c.world.settle()); diff != "" {
				t.Error(diff)
			}
			notices := c.world.plan().Notices
			if len(notices) != min(len(c.warning), 1) || (c.warning != "" && !strings.Contains(notices[0].Message, c.warning)) {
				t.Errorf("warnings %v, want %q", notices, c.warning)
			}
		})
	}
}

func withPods(pods ...[]*slim.PodAddresses) func(*world) {
	return func(w *world) { w.pods = slices.Concat(pods...) }
}

func editing(edit func(*corev1.Service)) func(*world) { return func(w *world) { edit(w.service) } }

func dualStack(service *corev1.Service) {
	service.Spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}
}

func TestMembers(t *testing.T) {
	mixed := slices.Concat(st.Pods(1, 1), st.Pods(2, 2, pt.Unready), st.Pods(3, 3, pt.Deleting))
	cases{
		"no pods":                  {world: newWorld(nil), want: passes{"create"}},
		"unready and terminating":  {world: newWorld(mixed), want: passes{"create :8080 1 2! 3!"}},
		"publishing":               {world: newWorld(mixed, st.Publishing), want: passes{"create :8080 1 2 3"}},
		"headless without ports":   {world: newWorld(st.Pods(1, 2), st.Headless, st.Targeting()), want: passes{"create 1 2"}},
		"dual stack, with no IPv6": {world: newWorld(st.Pods(1, 1), dualStack), want: passes{"create :8080 1; create IPv6"}},
		"dual stack": {
			world: newWorld(st.Pods(1, 1, st.At("10.0.0.1", "FD00::0:1")), dualStack), want: passes{"create :8080 1; create IPv6 :8080 1"},
		},
		"named ports": {
			world: newWorld(slices.Concat(st.Pods(1, 1, st.Serving("web", 81)), st.Pods(2, 2, st.Serving("web", 82)), st.Pods(3, 3)), st.Targeting("web")),
			want:  passes{"create 3; create :81 1; create :82 2"},
		},
		"a link-local address": {
			world: newWorld(append(st.Pods(1, 1), st.Pod(2, st.At("169.254.0.1")))), want: passes{"create :8080 1"}, warning: "p0002 with 169.254.0.1",
		},
		"a missing node":             {world: newWorld(podsOn("ax")), want: passes{"create :8080 1"}, warning: "Node x Not Found"},
		"a missing node, publishing": {world: newWorld(podsOn("ax"), st.Publishing), want: passes{"create :8080 1 2"}},
	}.run(t)
}

func TestPacking(t *testing.T) {
	cases{
		"full slices, and the rest":            {world: newWorld(st.Pods(1, 4)), want: passes{"create :8080 1 2 3; create :8080 4"}},
		"the placeholder takes the first pod":  {newWorld(nil), withPods(st.Pods(1, 1)), passes{"update s1 :8080 1"}, ""},
		"the last slice becomes a placeholder": {newWorld(st.Pods(1, 4)), withPods(), passes{"update s1; delete s2"}, ""},
		"an emptied slice goes":                {newWorld(st.Pods(1, 4)), withPods(st.Pods(1, 3)), passes{"delete s2"}, ""},
		"a slice that is written anyway fills": {newWorld(st.Pods(1, 4)), withPods(st.Pods(2, 5)), passes{"update s1 :8080 2 3 5"}, ""},
		"the rest goes where all of it fits":   {newWorld(st.Pods(1, 4)), withPods(st.Pods(1, 6)), passes{"update s2 :8080 4 5 6"}, ""},
		"or else into a new slice":             {newWorld(st.Pods(1, 5)), withPods(st.Pods(1, 7)), passes{"create :8080 6 7"}, ""},
		"new ports keep each slice's pods":     {newWorld(st.Pods(1, 4)), editing(st.Targeting("90")), passes{"update s1 :90 1 2 3; update s2 :90 4"}, ""},
		"a pod is added before it is taken out": {
			newWorld(slices.Concat(st.Pods(1, 2, st.Serving("web", 81)), st.Pods(3, 3, st.Serving("web", 82)))), editing(st.Targeting("web")),
			passes{"update s1 :81 1 2 3; create :82 3", "update s1 :81 1 2"}, "",
		},
		"a duplicate stays in one slice": {newWorld(st.Pods(1, 4)), func(w *world) {
			w.slices[1].Endpoints = append(w.slices[1].Endpoints, w.slices[0].Endpoints[0])
		}, passes{"update s2 :8080 4"}, ""},
		"order means nothing": {newWorld(st.Pods(1, 3), st.Targeting("1", "2")), func(w *world) {
			slices.Reverse(w.slices[0].Endpoints)
			slices.Reverse(w.slices[0].Ports)
		}, nil, ""},
	}.run(t)
}

func TestLifeCycle(t *testing.T) {
	cases{
		"a slice that a finalizer keeps is replaced": {
			newWorld(st.Pods(1, 1)), func(w *world) { w.slices[0].DeletionTimestamp = new(pt.Ago(0)) }, passes{"create :8080 1"}, "",
		},
		"an earlier Service's slice goes after its successor is stored": {
			newWorld(st.Pods(1, 1)), func(w *world) { w.service.UID = "later" }, passes{"create :8080 1", "delete s1"}, "",
		},
		"a family that is dropped": {
			newWorld(st.Pods(1, 1), dualStack), func(w *world) { w.service = st.Service() }, passes{"delete s2"}, "",
		},
		"a foreign label is removed": {
			newWorld(st.Pods(1, 1)), func(w *world) { w.slices[0].Labels[corev1.IsHeadlessService] = "" }, passes{"update s1 :8080 1"}, "",
		},
		"a Service that is being deleted gets no new slice": {newWorld(st.Pods(1, 3)), func(w *world) {
			w.service.DeletionTimestamp, w.pods = new(pt.Ago(0)), st.Pods(2, 5)
		}, passes{"update s1 :8080 2 3 4"}, ""},
	}.run(t)
}

func TestHints(t *testing.T) {
	unzoned := func(w *world) { w.nodes[2].Zone = "" }
	cases{
		"PreferClose":         {world: newWorld(append(podsOn("ab"), st.Pod(3, pt.Unready)), distributed("PreferClose")), want: passes{"create :8080 1>a 2>b 3!"}},
		"PreferSameNode":      {world: newWorld(podsOn("b"), distributed("PreferSameNode")), want: passes{"create :8080 1>b/b"}},
		"an unknown value":    {world: newWorld(podsOn("b"), distributed("Far")), want: passes{"create :8080 1"}},
		"Auto":                {world: newWorld(podsOn("abc"), auto), want: passes{"create :8080 1>a 2>b 3>c"}},
		"Auto, all in a zone": {world: newWorld(podsOn("aaa"), auto), want: passes{"create :8080 1>a 2>c 3>b"}},
		"Auto wins, even with too few": {
			world: newWorld(podsOn("ab"), auto, distributed("PreferClose")), want: passes{"create :8080 1 2"}, warning: "(2 endpoints, 3 zones)",
		},
		"Auto would overload": {world: newWorld(podsOn("abca"), auto), want: passes{"create :8080 1 2 3; create :8080 4"}, warning: "overload threshold"},
		"acceptable hints stay": {newWorld(podsOn("abc"), auto), func(w *world) {
			e := w.slices[0].Endpoints
			e[0].Hints, e[1].Hints = e[1].Hints, e[0].Hints
		}, nil, ""},
		"a node without a zone": {newWorld(podsOn("aab"), auto), unzoned, passes{"update s1 :8080 1 2 3"}, "Insufficient Node information"},
		"hints return with the zone": {newWorld(podsOn("abc"), auto), func(w *world) {
			unzoned(w)
			w.settle()
			w.nodes[2].Zone = "c"
		}, passes{"update s1 :8080 1>a 2>b 3>c"}, ""},
	}.run(t)
}

func TestTriggerTime(t *testing.T) {
	w := newWorld(st.Pods(1, 2))
	for _, step := range []struct {
		what string
		pods []*slim.PodAddresses
		want string
	}{
		{"the first slice", w.pods, w.service.CreationTimestamp.Format(time.RFC3339)},
		{"a new pod", append(st.Pods(1, 2), st.Pod(3, pt.ReadyFor(time.Minute))), pt.Ago(time.Minute).Format(time.RFC3339)},
		{"a deletion", st.Pods(1, 2), ""},
	} {
		w.pods = step.pods
		write := w.plan().Writes[0]
		if got := write.Body.(*discoveryv1.EndpointSlice).Annotations[corev1.EndpointsLastChangeTriggerTime]; got != step.want {
			t.Errorf("%s: %q, want %q", step.what, got, step.want)
		}
		w.store(write)
	}
}
