package garbage

import (
	"errors"
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
)

// owned has its name for a UID, and blocks each of its owners.
func owned(name string, owners ...string) item {
	obj := &housekeeping.Object{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, UID: types.UID(name)}}
	for _, owner := range owners {
		obj.OwnerReferences = append(obj.OwnerReferences, refTo(owner))
	}
	return item{Object: obj}
}

func refTo(name string) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: name, UID: types.UID(name), BlockOwnerDeletion: new(true)}
}

func deleted(it item, finalizer string) item {
	it.DeletionTimestamp, it.Finalizers = &metav1.Time{}, []string{finalizer}
	return it
}

func foreground(it item) item { return deleted(it, metav1.FinalizerDeleteDependents) }

func TestVerdictFor(t *testing.T) {
	for name, c := range map[string]struct {
		owners        []ownerState
		finalizers    []string
		hasDependents bool
		want          verdict
	}{
		"no owner":              {},
		"owner present":         {owners: []ownerState{present}},
		"owner unknown":         {owners: []ownerState{unknown}},
		"one gone, one unknown": {owners: []ownerState{gone, unknown}},
		"one gone, one present": {owners: []ownerState{gone, present}, want: verdict{keepOnly: []metav1.OwnerReference{refTo("b")}}},
		"one present, one leaving": {
			owners: []ownerState{present, leaving}, want: verdict{keepOnly: []metav1.OwnerReference{refTo("a")}},
		},
		"all gone":                 {owners: []ownerState{gone, gone}, hasDependents: true, want: verdict{deleteWith: "Background"}},
		"leaving, no dependents":   {owners: []ownerState{leaving}, want: verdict{deleteWith: "Background"}},
		"leaving, with dependents": {owners: []ownerState{gone, leaving}, hasDependents: true, want: verdict{deleteWith: "Foreground"}},
		"asks for foreground": {
			owners: []ownerState{gone}, finalizers: []string{"foregroundDeletion"}, want: verdict{deleteWith: "Foreground"},
		},
		"asks to orphan, even if its owner is leaving": {
			owners: []ownerState{leaving}, finalizers: []string{"orphan"}, hasDependents: true, want: verdict{deleteWith: "Orphan"},
		},
	} {
		obj := owned("x", []string{"a", "b"}[:len(c.owners)]...).Object
		obj.Finalizers = c.finalizers
		if diff := cmp.Diff(c.want, verdictFor(obj, c.owners, c.hasDependents), cmp.AllowUnexported(verdict{})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestOnlyAClearAnswerMakesAnOwnerGone(t *testing.T) {
	resource := corev1.Resource("configmaps")
	for name, c := range map[string]struct {
		found item
		err   error
		want  ownerState
	}{
		"same UID":          {found: owned("a"), want: present},
		"held by another":   {found: deleted(owned("a"), "example.com/hold"), want: present},
		"orphaning":         {found: deleted(owned("a"), "orphan"), want: present},
		"in the foreground": {found: foreground(owned("a")), want: leaving},
		"another UID":       {found: owned("b"), want: gone},
		"no UID":            {found: owned(""), want: unknown},
		"no such object":    {err: apierrors.NewNotFound(resource, "a"), want: gone},
		"no such resource":  {err: apierrors.NewNotFound(schema.GroupResource{}, ""), want: unknown},
		"a proxy's 404":     {err: apierrors.NewGenericServerResponse(http.StatusNotFound, "GET", resource, "a", "page not found", 0, true), want: unknown},
		"forbidden":         {err: apierrors.NewForbidden(resource, "a", errors.New("no")), want: unknown},
		"unavailable":       {err: apierrors.NewServiceUnavailable("later"), want: unknown},
		"no answer":         {err: errors.New("connection reset"), want: unknown},
	} {
		if got := ownerStateIn(c.found.Object, c.err, refTo("a")); got != c.want {
			t.Errorf("%s: got ownerState %d, want %d", name, got, c.want)
		}
	}
}

func TestBlocked(t *testing.T) {
	lenient, elsewhere := owned("b", "a"), owned("b", "a")
	lenient.OwnerReferences[0].BlockOwnerDeletion, elsewhere.Namespace = nil, "other"
	for name, c := range map[string]struct {
		items []item // The first is the owner in question.
		want  bool
	}{
		"no dependents":          {items: []item{owned("a")}},
		"a dependent":            {items: []item{owned("a"), owned("b", "a")}, want: true},
		"one that doesn't block": {items: []item{owned("a"), lenient}},
		"one out of reach":       {items: []item{owned("a"), elsewhere}},
		"itself":                 {items: []item{owned("a", "a")}},
		"a ring, half deleted":   {items: []item{owned("a", "c"), foreground(owned("b", "a")), owned("c", "b")}, want: true},
		"a ring, all deleted":    {items: []item{owned("a", "c"), foreground(owned("b", "a")), foreground(owned("c", "b"))}},
		"a ring further down":    {items: []item{owned("a"), foreground(owned("b", "a", "c")), foreground(owned("c", "b"))}, want: true},
	} {
		g, owner := newGraph(), foreground(c.items[0])
		for _, it := range c.items {
			g.put(it)
		}
		if got := g.blocked(owner); got != c.want {
			t.Errorf("%s: blocked is %t, want %t", name, got, c.want)
		}
	}
}

func TestGraphWakesOnlyWhatAChangeConcerns(t *testing.T) {
	g := newGraph()
	wakes := func(change string, got []types.UID, want ...types.UID) {
		t.Helper()
		if slices.Sort(got); !slices.Equal(slices.Compact(got), want) {
			t.Errorf("%s woke %v, want %v", change, got, want)
		}
	}
	wakes("an object with no owner", g.put(owned("a")))
	wakes("one whose owner is there", g.put(owned("b", "a")))
	wakes("one whose owner is not", g.put(owned("c", "a", "z")), "c")
	wakes("a foreground deletion", g.put(foreground(owned("a"))), "a", "b", "c")
	wakes("a dropped reference", g.put(owned("c")), "a")
	wakes("an owner's going", g.remove(owned("a")), "b")
	wakes("a leaf's going", append(g.remove(owned("b")), g.remove(owned("c"))...))
	if len(g.items)+len(g.owned) > 0 {
		t.Errorf("the graph still holds %v and %v", g.items, g.owned)
	}
}
