package newer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

func TestWhichFieldsAreUnknown(t *testing.T) {
	for name, tc := range map[string]struct {
		kind       object.Kind
		spec, want string
	}{
		"known ones":                  {object.Job, `{"template":{"metadata":{"creationTimestamp":null},"spec":{"containers":[{"name":"a","resources":{}}]}}}`, ""},
		"one in a list":               {object.Job, `{"template":{"spec":{"containers":[{"name":"a"},{"new":false}]}}}`, "spec.template.spec.containers[1].new"},
		"a struct and a list":         {object.Job, `{"template":{"spec":{"a":{"b":1},"c":[{}]}}}`, "spec.template.spec.a.b spec.template.spec.c"},
		"empty ones":                  {object.Job, `{"template":{"spec":{"a":{},"b":[],"c":null}}}`, ""},
		"an empty source of a volume": {object.Job, `{"template":{"spec":{"volumes":[{"name":"a","new":{}},{"emptyDir":{}}]}}}`, "spec.template.spec.volumes[0].new"},
		"one beside a template":       {object.Job, `{"templateNew":1,"new":{"template":1}}`, ""},
		"in a Job's template":         {object.CronJob, `{"jobTemplate":{"spec":{"new":1}}}`, "spec.jobTemplate.spec.new"},
		"in a claim's":                {object.StatefulSet, `{"volumeClaimTemplates":[{"spec":{"new":1}}]}`, "spec.volumeClaimTemplates[0].spec.new"},
		"in an ephemeral one":         {object.Pod, `{"new":1,"volumes":[{"ephemeral":{"new":1}}]}`, "spec.volumes[0].ephemeral.new"},
	} {
		got, err := unknownInTemplates(tc.kind, json.RawMessage(`{"spec":`+tc.spec+`}`))
		if err != nil || strings.Join(got, " ") != tc.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, tc.want)
		}
	}
}

func TestWhatIsLeftOfAPlan(t *testing.T) {
	const known, newer = `"spec":{"template":{"$patch":"replace"}}`, `"spec":{"template":{"spec":{"new":1}}}`
	for name, tc := range map[string]struct {
		kind                 object.Kind
		owner, revision      string
		generation, observed int
		want                 string
	}{
		"nothing is lost":                   {kind: object.StatefulSet, owner: known, revision: known, generation: 2, observed: 1, want: "[create delete] status"},
		"a set still shrinks and reports":   {kind: object.ReplicaSet, owner: newer, generation: 2, observed: 1, want: "[delete] status warning"},
		"a release stands still":            {kind: object.Deployment, owner: newer, generation: 2, observed: 1, want: "[] warning"},
		"one that stock saw keeps a status": {kind: object.Deployment, owner: newer, generation: 2, observed: 2, want: "[] status warning"},
		"the owner has changed since":       {kind: object.ReplicaSet, owner: known, generation: 3, observed: 1, want: "[delete] status"},
		"only the old revision has it":      {kind: object.DaemonSet, owner: known, revision: newer, generation: 2, observed: 1, want: "[] status warning"},
	} {
		reads := 0
		screen := NewScreen(func(_ context.Context, kind object.Kind, _, _ string) (json.RawMessage, error) {
			if reads++; kind == object.ControllerRevision {
				return fmt.Appendf(nil, `{"data":{%s}}`, tc.revision), nil
			}
			return fmt.Appendf(nil, `{"metadata":{"generation":%d},"status":{"observedGeneration":%d},%s}`, tc.generation, tc.observed, tc.owner), nil
		})
		owner := reconcile.Owner{Kind: tc.kind, Generation: 2}
		for range 3 {
			left, err := screen.Apply(t.Context(), owner, fullPlan())
			if got := describe(left); err != nil || got != tc.want {
				t.Errorf("%s: got %s, %v; want %s", name, got, err, tc.want)
			}
		}
		if reads > 2 && tc.generation == 2 {
			t.Errorf("%s: %d reads of one generation", name, reads)
		}
	}
}

func TestOnlyAPlanThatCouldLoseAFieldNeedsTheRead(t *testing.T) {
	failure := errors.New("no answer")
	screen := NewScreen(func(context.Context, object.Kind, string, string) (json.RawMessage, error) { return nil, failure })
	owner, p := reconcile.Owner{Kind: object.ReplicaSet}, fullPlan()
	if _, err := screen.Apply(t.Context(), owner, p); !errors.Is(err, failure) {
		t.Errorf("with a create, the error is %v", err)
	}
	p.Writes = slices.DeleteFunc(p.Writes, isMadeFromTemplate)
	if _, err := screen.Apply(t.Context(), owner, p); err != nil {
		t.Errorf("without one, the error is %v", err)
	}
}

func TestNoCheckIsMadeFromACronJobWithAnUnknownField(t *testing.T) {
	for field, want := range map[string]string{"hostname": "[create]", "new": "[] warning"} {
		screen := NewScreen(func(_ context.Context, kind object.Kind, _, _ string) (json.RawMessage, error) {
			if kind == object.CronJob {
				return fmt.Appendf(nil, `{"spec":{"jobTemplate":{"spec":{"template":{"spec":{%q:"x"}}}}}}`, field), nil
			}
			return json.RawMessage(`{"spec":{}}`), nil
		})
		create := plan.CreateObject(&batchv1.Job{})
		create.MadeFrom = &batchv1.CronJob{}
		left, err := screen.Apply(t.Context(), reconcile.Owner{Kind: object.Deployment}, plan.Plan{Writes: []plan.Write{create}})
		if got := describe(left); err != nil || got != want {
			t.Errorf("with the field %s: got %s, %v; want %s", field, got, err, want)
		}
	}
}

func fullPlan() (p plan.Plan) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web-0", Labels: map[string]string{appsv1.ControllerRevisionHashLabelKey: "1"}}}
	p.Add(plan.CreateObject(pod), plan.DeleteObject(pod))
	p.SetStatus(&appsv1.ReplicaSet{}, plan.Urgent)
	return p
}

func describe(p plan.Plan) string {
	var verbs []plan.Verb
	for _, write := range p.Writes {
		verbs = append(verbs, write.Verb)
	}
	text := fmt.Sprint(verbs)
	if p.Status != nil {
		text += " status"
	}
	return text + strings.Repeat(" warning", len(p.Notices))
}
