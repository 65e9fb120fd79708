package expectations_test

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/expectations"
)

type thing = *metav1.ObjectMeta

// world is a server that only we write to, and a cache that lags it.
type world struct {
	states []map[string]thing // by version
	cached int
	ledger expectations.Ledger[thing]
}

func (w *world) server() map[string]thing { return w.states[len(w.states)-1] }

func (w *world) lookup(name string) (thing, bool) {
	obj, found := w.states[w.cached][name]
	return obj, found
}

func (w *world) write(name string) {
	version := strconv.Itoa(len(w.states))
	obj := &metav1.ObjectMeta{Name: name, UID: types.UID("uid" + version), ResourceVersion: version}
	if old, found := w.server()[name]; found {
		obj.UID = old.UID
	}
	w.states = append(w.states, maps.Clone(w.server()))
	w.server()[name] = obj
	w.ledger.Saw(obj)
}

// remove replies with the object's old version, which is all that some deletions give.
func (w *world) remove(name string) {
	if old, found := w.server()[name]; found {
		w.states = append(w.states, maps.Clone(w.server()))
		delete(w.server(), name)
		w.ledger.Gone(name, old.UID, old.ResourceVersion)
	}
}

func sorted(state map[string]thing) (things []thing) {
	for _, name := range slices.Sorted(maps.Keys(state)) {
		things = append(things, state[name])
	}
	return things
}

func TestCacheWithOverlayAlwaysShowsTheServer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &world{states: []map[string]thing{{}}}
		names := []string{"a", "b", "c"}
		name := rapid.SampledFrom(names)
		t.Repeat(map[string]func(*rapid.T){
			"write":  func(t *rapid.T) { w.write(name.Draw(t, "name")) },
			"delete": func(t *rapid.T) { w.remove(name.Draw(t, "name")) },
			"watch":  func(*rapid.T) { w.cached = min(w.cached+1, len(w.states)-1) },
			"relist": func(*rapid.T) { w.cached = len(w.states) - 1 },
			"settle": func(t *rapid.T) {
				w.ledger.Settle(strconv.Itoa(w.cached), w.lookup)
				if w.cached == len(w.states)-1 && w.ledger.Len() > 0 {
					t.Fatalf("%d entries outlast a cache that has caught up", w.ledger.Len())
				}
			},
			"": func(t *rapid.T) {
				got := w.ledger.Overlay(sorted(w.states[w.cached]), func(thing) bool { return true })
				if want := sorted(w.server()); !slices.Equal(got, want) {
					t.Fatalf("Overlay shows %v, the server has %v", got, want)
				}
				for _, name := range names {
					if got, _ := w.ledger.Get(name, w.lookup); got != w.server()[name] {
						t.Fatalf("Get shows %v, the server has %v", got, w.server()[name])
					}
				}
			},
		})
	})
}

func TestReplyCanLeaveASelection(t *testing.T) {
	var ledger expectations.Ledger[thing]
	ledger.Saw(&metav1.ObjectMeta{Name: "a", UID: "1", ResourceVersion: "2", Labels: map[string]string{"released": "yes"}})
	cached := []thing{{Name: "a", UID: "1", ResourceVersion: "1"}}
	if got := ledger.Overlay(cached, func(obj thing) bool { return obj.Labels == nil }); len(got) > 0 {
		t.Errorf("the selection still holds %v", got)
	}
}

func TestLateReplyDoesNotUndoANewerOne(t *testing.T) {
	nothingCached := func(string) (thing, bool) { return nil, false }
	var ledger expectations.Ledger[thing]
	ledger.Saw(&metav1.ObjectMeta{Name: "a", UID: "1", ResourceVersion: "10"})
	ledger.Saw(&metav1.ObjectMeta{Name: "a", UID: "1", ResourceVersion: "9"})
	if got, _ := ledger.Get("a", nothingCached); got.ResourceVersion != "10" {
		t.Errorf("version %s replaced version 10", got.ResourceVersion)
	}
	ledger.Gone("a", "1", "10")
	ledger.Saw(&metav1.ObjectMeta{Name: "a", UID: "1", ResourceVersion: "10"})
	if got, found := ledger.Get("a", nothingCached); found {
		t.Errorf("%v came back after its deletion", got)
	}
}
