package object

import (
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestTableAgreesWithClientGo(t *testing.T) {
	for _, r := range table() {
		kinds, _, err := scheme.Scheme.ObjectKinds(r.example)
		if err != nil {
			t.Fatal(err)
		}
		want := kinds[0]
		resource, _ := meta.UnsafeGuessKindToResource(want)
		kind := KindOf(r.example)
		if got := kind.GroupVersion().WithKind(string(kind)); got != want || kind.Resource() != resource.Resource {
			t.Errorf("%T is %s as %q, want %s as %q", r.example, got, kind.Resource(), want, resource.Resource)
		}
	}
}

func TestStrangersAreNotInTheTable(t *testing.T) {
	if kind, found := LookupKind(&autoscalingv1.Scale{}); found {
		t.Errorf("a Scale is a %s", kind)
	}
	if (Owner{APIVersion: "v1", Kind: "Widget"}).Is("Widget") {
		t.Error("an unknown kind passes for one of the core group")
	}
}
