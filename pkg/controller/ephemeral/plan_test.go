package ephemeral

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

type claims = []*corev1.PersistentVolumeClaim

// web returns a pod with the ephemeral volumes a and b, and one that names a claim.
func web(options ...func(*corev1.Pod)) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: pt.Meta("web")}
	pod.Spec.Volumes = []corev1.Volume{{Name: "named", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "shared"},
	}}}
	for _, name := range []string{"a", "b"} {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
			Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{}},
		}})
	}
	return pt.With(pod, options...)
}

func claim(name string, options ...func(*corev1.PersistentVolumeClaim)) *corev1.PersistentVolumeClaim {
	meta := pt.Meta(name)
	meta.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(web())}
	return pt.With(&corev1.PersistentVolumeClaim{ObjectMeta: meta}, options...)
}

func observe(existing claims, attempt int, answer *plan.Answer) observed {
	o := observed{pod: slim.VolumesOf(web()), claim: pt.Finder(existing), now: pt.Now()}
	if answer != nil {
		o.feedback.Answers = map[plan.Question]plan.Answer{rules.WholePod{Name: "web", Attempt: attempt}: *answer}
	}
	return o
}

func describe(p plan.Plan) []string {
	lines := pt.Writes(p)
	for _, notice := range p.Notices {
		lines = append(lines, notice.Reason+": "+notice.Message)
	}
	for _, wait := range p.WaitingFor {
		lines = append(lines, "wait for "+wait.What)
	}
	return lines
}

func TestDecide(t *testing.T) {
	const createA, createB = "create PersistentVolumeClaim web-a", "create PersistentVolumeClaim web-b"
	const backOff = "wait for the back-off after a failed read of the pod"
	conflict := []string{
		"FailedBinding: ephemeral volume a: PVC test/web-a was not created for pod test/web (pod is not owner)",
		"wait for the claim web-a, which is not this pod's, to be deleted",
	}
	read := &plan.Answer{Value: web()}
	deleted := func(c *corev1.PersistentVolumeClaim) { c.DeletionTimestamp = new(pt.Ago(0)) }
	ofNamesake := func(c *corev1.PersistentVolumeClaim) { c.OwnerReferences[0].UID = "earlier" }
	notControlled := func(c *corev1.PersistentVolumeClaim) { c.OwnerReferences[0].Controller = nil }
	for name, c := range map[string]struct {
		claims claims
		answer *plan.Answer
		want   []string
	}{
		"the pod is read first":            {want: []string{"wait for pod web to be read"}},
		"both are missing":                 {answer: read, want: []string{createA, createB}},
		"one is missing":                   {claims{claim("web-a")}, read, []string{createB}},
		"both exist, so nothing is read":   {claims: claims{claim("web-a"), claim("web-b")}},
		"one is being deleted":             {claims: claims{claim("web-a", deleted), claim("web-b")}},
		"a conflict stops no other volume": {claims{claim("web-a", ofNamesake)}, read, slices.Concat([]string{createB}, conflict)},
		"a plain owner is not enough":      {claims: claims{claim("web-a", notControlled), claim("web-b")}, want: conflict},
		"the server has it deleted":        {answer: &plan.Answer{Value: web(pt.Deleting)}},
		"the server has a successor":       {answer: &plan.Answer{Value: web(func(pod *corev1.Pod) { pod.UID = "later" })}, want: []string{backOff}},
		"the server has no such pod":       {answer: &plan.Answer{Err: apierrors.NewNotFound(corev1.Resource("pods"), "web")}, want: []string{backOff}},
		"the read fails": {
			answer: &plan.Answer{Err: errors.New("timeout")},
			want:   []string{"FailedBinding: ephemeral volume a: read the claim template: timeout", backOff},
		},
	} {
		p, _ := decide(observe(c.claims, 0, c.answer))
		if diff := cmp.Diff(c.want, describe(p)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestNeedsClaims(t *testing.T) {
	for name, c := range map[string]struct {
		pod  *corev1.Pod
		want bool
	}{
		"without a node":      {web(), true},
		"finished":            {web(pt.In(corev1.PodSucceeded)), true},
		"being deleted":       {web(pt.Deleting), false},
		"with a named volume": {web(func(pod *corev1.Pod) { pod.Spec.Volumes = pod.Spec.Volumes[:1] }), false},
	} {
		if got := needsClaims(slim.VolumesOf(c.pod)); got != c.want {
			t.Errorf("%s: %t, want %t", name, got, c.want)
		}
	}
}

func TestFailedReadsBackOffUntilOneSucceeds(t *testing.T) {
	now, failed := pt.Now(), failedReads{}
	pass := func(attempt int, answer plan.Answer) (p plan.Plan) {
		o := observe(nil, attempt, &answer)
		o.now, o.failed = now, failed
		p, failed = decide(o)
		return p
	}
	for attempt, delay := range []time.Duration{firstRetry, 2 * firstRetry, 4 * firstRetry} {
		timeout := plan.Answer{Err: errors.New("timeout")}
		if p := pass(attempt, timeout); p.WakeAt.Sub(now) != delay {
			t.Fatalf("attempt %d is retried after %s, want %s", attempt, p.WakeAt.Sub(now), delay)
		}
		if p := pass(attempt, timeout); len(p.Questions) > 0 || len(p.Notices) != 1 || p.WakeAt.Sub(now) != delay {
			t.Fatalf("an early pass after attempt %d plans %+v", attempt, p)
		}
		now = now.Add(delay)
	}
	// One answer serves for as long as the creates are refused.
	for range 2 {
		if p := pass(3, plan.Answer{Value: web()}); len(p.Writes) != 2 || len(p.Notices) > 0 {
			t.Fatalf("after a good read: %q", describe(p))
		}
	}
}
