package integration

import (
	"encoding/json"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// This file has what the rollout scenarios check of a steppedWorkload.

// standing is where explain says that a rollout stands. It is zero for one that is complete.
type standing struct {
	Phase   string `json:"phase"`
	Attempt int    `json:"attempt"`
	// Step is kept for a hold only.
	Step int `json:"step"`
}

func heldAt(step int) standing { return standing{Phase: "Held", Attempt: 1, Step: step} }
func failedRollout() standing  { return standing{Phase: "Failed", Attempt: 1} }
func abortedRollout() standing { return standing{Phase: "Aborted", Attempt: 1} }

func (w *steppedWorkload) standing() standing {
	w.t.Helper()
	printed, _ := w.Subcommand("explain", w.name(), "--output=json")
	var explanation struct {
		Rollout standing `json:"rollout"`
	}
	if err := json.Unmarshal([]byte(printed), &explanation); err != nil {
		w.t.Fatalf("explain %s: %v\n%s", w.name(), err, printed)
	}
	stands := explanation.Rollout
	if stands.Phase != "Held" {
		stands.Step = 0
	}
	return stands
}

func (w *steppedWorkload) awaitStanding(want standing) {
	w.t.Helper()
	w.Eventually(fmt.Sprintf("%s to stand at %+v", w.name(), want), func() bool { return w.standing() == want })
}

// awaitWarning waits for a Warning with the reason, and checks that its message has each of wanted.
func (w *steppedWorkload) awaitWarning(reason string, wanted ...string) (message string) {
	w.t.Helper()
	event := w.AwaitEvent(w.object, reason, "")
	harness.Equal(w.t, "the type of "+reason, event.Type, corev1.EventTypeWarning)
	if !containsAll(event.Message, wanted) {
		w.t.Errorf("%s should name %q: %s", reason, wanted, event.Message)
	}
	return event.Message
}

// awaitCondition waits until Reconciling and Stalled are as in want: the type and reason of the one that is true, or "" if neither exists.
// It checks that the message has each of texts.
func (w *steppedWorkload) awaitCondition(want string, texts ...string) {
	w.t.Helper()
	w.Await(w.object, fmt.Sprintf("the condition %q with %q", want, texts), func() bool {
		ours := slices.DeleteFunc(w.conditions(), func(c metav1.Condition) bool { return c.Type != "Reconciling" && c.Type != "Stalled" })
		if len(ours) != 1 {
			return len(ours) == 0 && want == ""
		}
		return ours[0].Status == metav1.ConditionTrue && ours[0].Type+" "+ours[0].Reason == want && containsAll(ours[0].Message, texts)
	})
}

// conditions returns the conditions of the object as it was last read, in one type for all kinds.
func (w *steppedWorkload) conditions() []metav1.Condition {
	w.t.Helper()
	var common struct {
		Status struct{ Conditions []metav1.Condition }
	}
	encoded, err := json.Marshal(w.object)
	w.Must(err)
	w.Must(json.Unmarshal(encoded, &common))
	return common.Status.Conditions
}

// neverMoreThan guards the number of active pods with an image.
func (w *steppedWorkload) neverMoreThan(n int, image string) (stop func()) {
	w.t.Helper()
	return w.Always(fmt.Sprintf("at most %d of %s", n, image), func(pods harness.Pods) bool { return len(pods.Active().WithImage(image)) <= n })
}

// noNewPodOf guards against any pod with the image but those that exist now.
func (w *steppedWorkload) noNewPodOf(image string) (stop func()) {
	w.t.Helper()
	existing := w.Pods()
	return w.Always("no new pod of "+image, func(pods harness.Pods) bool {
		return len(among(pods.WithImage(image), existing)) == len(pods.WithImage(image))
	})
}

// keepsAtLeast checks from here on that at least n of these very pods stay active.
func (w *steppedWorkload) keepsAtLeast(n int, kept harness.Pods) (stop func()) {
	w.t.Helper()
	return w.Always(fmt.Sprintf("%d of %v are kept", n, kept.Names()), func(pods harness.Pods) bool { return len(among(pods.Active(), kept)) >= n })
}

// keepsItsPods guards against the deletion of any pod that exists now.
func (w *steppedWorkload) keepsItsPods() (stop func()) {
	w.t.Helper()
	pods := w.Pods()
	return w.keepsAtLeast(len(pods), pods)
}

// among returns the pods that are also in others. It compares UIDs, since a StatefulSet's pod has the name of its predecessor.
func among(pods, others harness.Pods) harness.Pods {
	return pods.Where(func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(others, func(other *corev1.Pod) bool { return other.UID == pod.UID })
	})
}

// outlast returns once the manager's own timers have run for more than that many seconds, and it has acted on them.
// It is for showing that a wait or a deadline does not run, when the rollout has no state to wait for.
// It measures the time by a Job without pods, which fails at its deadline.
func (w *steppedWorkload) outlast(seconds int64) {
	w.t.Helper()
	timer := harness.Job("timer", 1, 0)
	// A Job's start is rounded down to the second, and a rollout's times may be rounded up.
	timer.Spec.ActiveDeadlineSeconds = new(seconds + 2)
	w.Create(timer)
	w.Await(timer, "its deadline", func() bool { return jobIs(timer, batchv1.JobFailed) })
	w.Delete(timer)
	w.Settle(w.object)
}

// outlastDeadline leaves the rollout as it is for longer than its deadline, which is a long one again afterwards.
func (w *steppedWorkload) outlastDeadline() {
	w.t.Helper()
	w.setDeadline(shortDeadline)
	w.outlast(shortDeadline)
	w.setDeadline(longDeadline)
}
