package harness

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

func TestRecorderCatchesAPassingViolation(t *testing.T) {
	r := recorder{
		pods:       map[types.UID]*corev1.Pod{},
		invariants: []*invariant{{"one pod", func(pods Pods) bool { return len(pods.Active()) <= 1 }}},
	}
	first, second := Pod("first", "web"), Pod("second", "web")
	first.UID, second.UID = "1", "2"
	leaving := first.DeepCopy()
	leaving.DeletionTimestamp = new(metav1.Now())

	const exists, gone = false, true
	r.record(first, exists)
	r.record(second, exists)
	r.record(leaving, exists)
	r.record(leaving, gone)
	r.record(second, gone)

	Equal(t, "created", r.history.Created.Names(), []string{"first", "second"})
	Equal(t, "deleted", r.history.Deleted.Names(), []string{"first", "second"})
	if err := r.takeViolation(); err == nil || !strings.Contains(err.Error(), `"one pod" was false after a change to second`) {
		t.Errorf("got the violation %v", err)
	}
}

func TestOffences(t *testing.T) {
	for request, want := range map[controlplane.Request]bool{
		{Code: 403, Denied: true}:          true,
		{Code: 403}:                        false,
		{Code: 422, Subresource: "status"}: true,
		{Code: 409, Subresource: "status"}: false,
		{Code: 422}:                        false,
	} {
		Equal(t, request.String(), offence(request) != nil, want)
	}
}

func TestEveryKindOfPanicInALogFailsTheScenario(t *testing.T) {
	for line, want := range map[string]bool{
		`"A pass panicked; other objects are not affected" err="panic: bug" object="ours/web"`:   true,
		`"A pass panicked; other objects are not affected" err="panic: bug" object="theirs/web"`: false,
		`"An event handler panicked; the others are not affected" err="panic: bug"`:              true,
		`"A worker panicked; other objects are not affected" err="panic: bug" object="some-uid"`: true,
		`	panic: bug`:                      true,
		`"Deleted pod" pod="ours/panic-1"`: false,
	} {
		Equal(t, line, showsPanic(line, "ours"), want)
	}
}
