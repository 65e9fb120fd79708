package housekeeping

import (
	"context"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata/fake"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/ktesting"
)

func TestPanicsHarmOnlyTheirObject(t *testing.T) {
	scheme := fake.NewTestScheme()
	if err := metav1.AddMetaToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	pod := func(name string) *Object {
		return &Object{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: metav1.ObjectMeta{Name: name}}
	}
	client := fake.NewSimpleMetadataClient(scheme, pod("bad-event"), pod("bad-once"), pod("good"))
	logger := ktesting.NewLogger(t, ktesting.NewConfig(ktesting.BufferLogs(true)))
	ctx, cancel := context.WithTimeout(klog.NewContext(t.Context(), logger), time.Minute)
	defer cancel()

	queue := NewQueue[string]("")
	watcher := NewWatcher(logger, client, corev1.SchemeGroupVersion.WithResource("pods"), func(_, next *Object) {
		if next.Name == "bad-event" {
			panic("in the handler")
		}
		queue.Add(next.Name)
	})
	looks := map[string]int{}
	queue.Work(ctx, 1, func(_ context.Context, name string) error {
		if looks[name]++; name == "bad-once" && looks[name] == 1 {
			panic("in the worker")
		}
		if looks["good"] == 1 && looks["bad-once"] == 2 {
			cancel()
		}
		return nil
	}, watcher)

	if looks["good"] != 1 || looks["bad-once"] != 2 {
		t.Errorf("got looks %v, want one at good and two at bad-once", looks)
	}
	log := logger.GetSink().(ktesting.Underlier).GetBuffer().String()
	for _, want := range []string{"in the handler", "in the worker", "panic_test.go"} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q", want)
		}
	}
}
