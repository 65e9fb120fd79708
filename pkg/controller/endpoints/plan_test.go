package endpoints

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	st "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services/servicestest"
)

func observe(pods []*slim.PodAddresses, options ...func(*corev1.Service)) observed {
	return observed{service: st.Service(options...), pods: pods, serverMinor: 34}
}

// written returns what the plan stores, or nil.
func written(o observed) *endpoints {
	if writes := decide(o).Writes; len(writes) > 0 {
		return writes[0].Body.(*endpoints)
	}
	return nil
}

// describe gives ":8080 1 2!" for a subset where pod 2 is not ready, and sorts ports and subsets.
func describe(stored *endpoints) string {
	var subsets []string
	for i, s := range stored.Subsets {
		var words []string
		for _, port := range s.Ports {
			words = append(words, fmt.Sprint(":", port.Port))
		}
		slices.Sort(words)
		for address, ready := range addressesIn(&stored.Subsets[i]) {
			words = append(words, strings.TrimLeft(address.TargetRef.Name, "p0")+map[bool]string{false: "!"}[ready])
		}
		subsets = append(subsets, strings.Join(words, " "))
	}
	slices.Sort(subsets)
	return strings.Join(subsets, "; ")
}

func TestSubsets(t *testing.T) {
	mixed := slices.Concat(st.Pods(1, 1), st.Pods(2, 2, pt.Unready), st.Pods(3, 3, pt.Deleting))
	named := slices.Concat(st.Pods(1, 1, st.Serving("web", 81)), st.Pods(2, 2, st.Serving("web", 82)), st.Pods(3, 3))
	for name, c := range map[string]struct {
		observed observed
		want     string
		warnings int
	}{
		"no pods":                       {observed: observe(nil)},
		"unready and terminating":       {observed: observe(mixed), want: ":8080 1 2!"},
		"publishing":                    {observed: observe(mixed, st.Publishing), want: ":8080 1 2 3"},
		"headless without ports":        {observed: observe(st.Pods(1, 2), st.Headless, st.Targeting()), want: "1 2"},
		"addresses sort as strings":     {observed: observe(st.Pods(9, 10)), want: ":8080 10 9"},
		"ports with the same pods":      {observed: observe(st.Pods(1, 2), st.Targeting("1", "2")), want: ":1 :2 1 2"},
		"a pod where no port resolves":  {observed: observe(named, st.Targeting("web")), want: ":81 1; :82 2"},
		"a pod can be in two subsets":   {observed: observe(named, st.Targeting("web", "9")), want: ":81 1; :82 2; :9 1 2 3"},
		"only the first family":         {observed: observe(append(st.Pods(1, 1), st.Pod(2, st.At("fd00::2")))), want: ":8080 1"},
		"a loopback address is skipped": {observed: observe(append(st.Pods(1, 1), st.Pod(2, st.At("127.0.0.1")))), want: ":8080 1", warnings: 1},
	} {
		t.Run(name, func(t *testing.T) {
			o := c.observed
			o.stored = written(o)
			if got, warnings := describe(o.stored), len(decide(o).Notices); got != c.want || warnings != c.warnings {
				t.Errorf("got %q with %d warnings, want %q with %d", got, warnings, c.want, c.warnings)
			}
			if again := written(o); again != nil {
				t.Errorf("written again as %q", describe(again))
			}
		})
	}
}

func TestWhatCallsForAWrite(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*endpoints)
		want bool
	}{
		"another order": {func(e *endpoints) {
			slices.Reverse(e.Subsets[0].Addresses)
			slices.Reverse(e.Subsets[0].Ports)
		}, false},
		"no managed-by label":       {func(e *endpoints) { delete(e.Labels, managedByLabel) }, false},
		"a foreign annotation":      {func(e *endpoints) { e.Annotations["note"] = "x" }, false},
		"a version in a targetRef":  {func(e *endpoints) { e.Subsets[0].Addresses[0].TargetRef.ResourceVersion = "1" }, false},
		"a foreign label":           {func(e *endpoints) { e.Labels["note"] = "x" }, true},
		"a missing address":         {func(e *endpoints) { e.Subsets[0].Addresses = e.Subsets[0].Addresses[1:] }, true},
		"one address twice":         {func(e *endpoints) { e.Subsets[0].Addresses[0] = e.Subsets[0].Addresses[1] }, true},
		"an address made by hand":   {func(e *endpoints) { e.Subsets[0].Addresses[0].TargetRef = nil }, true},
		"an earlier pod's UID":      {func(e *endpoints) { e.Subsets[0].Addresses[0].TargetRef.UID = "old" }, true},
		"another port":              {func(e *endpoints) { e.Subsets[0].Ports[0].Port++ }, true},
		"an outdated over-capacity": {func(e *endpoints) { e.Annotations[corev1.EndpointsOverCapacity] = truncated }, true},
	} {
		t.Run(name, func(t *testing.T) {
			o := observe(st.Pods(1, 3), st.Targeting("1", "2"))
			o.stored = written(o)
			c.edit(o.stored)
			if got := written(o) != nil; got != c.want {
				t.Errorf("written: %t, want %t", got, c.want)
			}
		})
	}
}

func TestOverCapacity(t *testing.T) {
	for _, c := range []struct{ ready, notReady, keptReady, keptNotReady int }{
		{ready: 1001, notReady: 5, keptReady: 1000, keptNotReady: 0},
		{ready: 900, notReady: 200, keptReady: 900, keptNotReady: 100},
	} {
		o := observe(slices.Concat(st.Pods(1, c.ready), st.Pods(c.ready+1, c.ready+c.notReady, pt.Unready)))
		o.stored = written(o)
		kept := o.stored.Subsets[0]
		if len(kept.Addresses) != c.keptReady || len(kept.NotReadyAddresses) != c.keptNotReady || o.stored.Annotations[corev1.EndpointsOverCapacity] != truncated {
			t.Errorf("%v: kept %d and %d, with %v", c, len(kept.Addresses), len(kept.NotReadyAddresses), o.stored.Annotations)
		}
		// This pod sorts first, and would push another out.
		o.pods = append(st.Pods(0, 0, pt.Unready), o.pods...)
		if written(o) != nil {
			t.Errorf("%v: written again, although the stored choice is as good", c)
		}
	}
}

func TestManagedByLabelFollowsTheServer(t *testing.T) {
	for minor, want := range map[int]string{32: "", 33: managedBy} {
		o := observe(nil)
		o.serverMinor = minor
		if got := written(o).Labels[managedByLabel]; got != want {
			t.Errorf("1.%d: %q, want %q", minor, got, want)
		}
	}
}

func TestEndpointsAreNotMadeAgainForAServiceThatIsGone(t *testing.T) {
	deleting := func(service *corev1.Service) { service.DeletionTimestamp = new(pt.Ago(0)) }
	for name, c := range map[string]struct {
		observed             observed
		seenBefore, wantRead bool
	}{
		"a new Service costs no read":      {observed: observe(nil)},
		"the Endpoints has vanished":       {observed: observe(nil), seenBefore: true, wantRead: true},
		"a Service that a finalizer keeps": {observed: observe(nil, deleting), seenBefore: true},
	} {
		t.Run(name, func(t *testing.T) {
			c.observed.seenBefore = c.seenBefore
			if got := decide(c.observed).Writes[0].IfOwnerAlive; got != c.wantRead {
				t.Errorf("the Service is read first: %t, want %t", got, c.wantRead)
			}
		})
	}
}

func TestLeftoverIsDeletedOnceOldAndConfirmed(t *testing.T) {
	stored := written(observe(nil))
	stored.CreationTimestamp = pt.Ago(time.Second)
	if p := decideLeftover(stored, pt.Now()); len(p.Writes) > 0 || p.WakeAt.IsZero() {
		t.Errorf("a young one: %v", p)
	}
	if write := decideLeftover(stored, pt.Now().Add(leftoverAge)).Writes[0]; !write.IfNone.Matches(st.Service()) {
		t.Error("a Service that only the server knows would not stop the delete")
	}
	if !madeByController(stored) || madeByController(&endpoints{}) {
		t.Error("only an Endpoints with the managed-by label may be deleted")
	}
}
