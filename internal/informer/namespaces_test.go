package informer_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

func podIn(namespace, name, version string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(namespace + name), ResourceVersion: version}}
}

func TestEachNamespaceOfLimitedCachesIsListedAndStaleByItself(t *testing.T) {
	caches := &informer.Caches{}
	caches.LimitToNamespaces()
	pods := caches.Pods()
	var heard []string
	pods.OnChange(func(change informer.Change[*slim.Pod]) {
		heard = append(heard, fmt.Sprint(object.KeyOf(change.States()[0]), " exists=", change.New != nil, " stale=", caches.Stale(change.States()[0].Namespace)))
	})
	expect := func(when, wantStale string, wantHeard ...string) {
		t.Helper()
		if got := fmt.Sprint(caches.Stale("a"), caches.Stale("b")); got != wantStale || !slices.Equal(heard, wantHeard) {
			t.Errorf("%s: a and b are stale: %s, and the handler heard %q; want %s and %q", when, got, heard, wantStale, wantHeard)
		}
		heard = nil
	}
	a, b := caches.AddNamespace("a")[0], caches.AddNamespace("b")[0]
	expect("before any list", "true true")

	a.Replace([]object.Object{a.Shrink(podIn("a", "x", "5"))}, "5")
	expect("after the list of a", "false true", "a/x exists=true stale=false")
	b.Replace([]object.Object{b.Shrink(podIn("b", "y", "9"))}, "9")
	expect("after the list of b", "false false", "b/y exists=true stale=false")
	b.Invalidate()
	expect("after the watch of b broke", "false true")
	b.Replace(nil, "10")
	expect("after another list of b", "false false", "b/y exists=false stale=false")

	// The watch of b is ahead of this reply, and says nothing about a.
	view := caches.NewView("a")
	view.Saw(podIn("a", "z", "7"))
	view.Settle(func(object.Kind, string) { t.Error("a reply was dropped") })
	if _, found := pods.Get(view, "z"); !found {
		t.Error("the version of another namespace ended a reply")
	}

	caches.RemoveNamespace("a")
	expect("after a was removed", "true false", "a/x exists=false stale=true")
	if caches.Covers("a") || !view.Outdated() || len(pods.All()) > 0 {
		t.Errorf("a is covered: %t, its view is outdated: %t, and %d pods are left", caches.Covers("a"), view.Outdated(), len(pods.All()))
	}
	caches.InvalidateAll()
	expect("after a restore", "true true")
}
