package integration

import (
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestExplainWatchesUntilAManualHold(t *testing.T) {
	forEachKind(t, map[string]string{"steps": "1:2s,2:manual,3:manual"}, func(w *steppedWorkload) {
		watch := "explain " + w.name() + " --watch --until=held --timeout=1m"
		w.setImage("v2")
		w.run(watch, 0, "Held: ", "step 2 of 3")
		harness.Equal(w.t, "images at the first manual step", countImages(w.Pods().Ready()), "v1:2 v2:2")
		w.run("promote "+w.name(), 0)
		w.run("explain --watch --until=held --timeout=1m", 0, "Held: ", "step 3 of 3")
		w.run("promote "+w.name(), 0)
		w.run(watch, 0, "Healthy: ")
	})
}

// asViewer returns the flag of a user who may list workloads and their pods, but no ConfigMap, Secret or claim.
func asViewer(s *harness.Scenario) string {
	name := metav1.ObjectMeta{Name: "viewer"}
	s.Create(
		&rbacv1.Role{ObjectMeta: name, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"apps"}, Resources: []string{"*"}, Verbs: []string{"list"}},
			{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"list"}},
		}},
		&rbacv1.RoleBinding{ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "viewer"}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "viewer"}}},
	)
	s.Eventually("the role to take effect", func() bool {
		_, err := s.TryKubectl("auth", "can-i", "list", "pods", "--as=viewer")
		return err == nil
	})
	return "--as=viewer"
}

func TestExplainSaysThatTheWayBackIsShut(t *testing.T) {
	forEachKind(t, nil, func(w *steppedWorkload) {
		v1 := metav1.ObjectMeta{Name: "v1"}
		settings, password := &corev1.ConfigMap{ObjectMeta: v1}, &corev1.Secret{ObjectMeta: v1}
		w.Create(settings, password)
		w.Edit(w.object, func() {
			main := &w.template().Spec.Containers[0]
			main.Image, main.EnvFrom = "configured", []corev1.EnvFromSource{
				{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "v1"}}},
				{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "v1"}}},
			}
		})
		w.awaitComplete("configured")
		w.annotate("steps", "1:manual")
		w.Edit(w.object, func() { w.template().Spec.Containers[0] = corev1.Container{Name: "main", Image: "v2"} })
		w.awaitHold("step 1 of 1")
		claimsNothing := func(args ...string) {
			w.t.Helper()
			if text, code := w.Subcommand(append(args, "explain", w.name())...); code != 0 || strings.Contains(text, "NoWayBack") {
				w.t.Errorf("explain %s exits with %d:\n%s", args, code, text)
			}
		}
		claimsNothing()

		w.Delete(settings)
		w.Delete(password)
		w.run("explain "+w.name(), 0, "ConfigMap/v1: NoWayBack: it is gone", "Secret/v1: NoWayBack: it is gone")
		w.run("explain", 0, "NoWayBack")
		claimsNothing(asViewer(w.Scenario))
	})
}

// replyRecorder copies the body of each reply to seen.
type replyRecorder struct {
	next http.RoundTripper
	seen io.Writer
}

func (r replyRecorder) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := r.next.RoundTrip(request)
	if err == nil {
		reply.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(reply.Body, r.seen), reply.Body}
	}
	return reply, err
}

func TestExplainIsSentNothingOfASecret(t *testing.T) {
	const password = "hunter2"
	s := harness.New(t)
	s.Create(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "login", Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: password}},
		Data:       map[string][]byte{"password": []byte(password)},
	})
	var seen strings.Builder
	config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig())
	s.Must(err)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return replyRecorder{next, &seen} })
	source, err := snapshot.Connect(config)
	s.Must(err)
	exists, err := source.Exists(t.Context(), snapshot.Reference{Kind: "Secret", Namespace: s.Namespace, Name: "login"})
	s.Must(err)
	reply := seen.String()
	leaked := strings.Contains(reply, password) || strings.Contains(reply, base64.StdEncoding.EncodeToString([]byte(password)))
	if !exists || !strings.Contains(reply, "login") || leaked {
		t.Errorf("got %t from the reply %s", exists, reply)
	}
}

func TestExplainListsReadyPodsThatKeepRestarting(t *testing.T) {
	s := harness.New(t)
	s.Create(harness.Deployment("web", 1))
	pod := s.AwaitReadyPods(1)[0]
	s.Kubectl("rollout", "status", "deploy/web")
	s.SetPodFate(simnode.LeaveAlone(), pod)
	for reason, listed := range map[string]bool{"Unknown": false, "OOMKilled": true} {
		s.EditStatus(pod, func() {
			main, now := &pod.Status.ContainerStatuses[0], metav1.Now()
			main.RestartCount, main.State.Running.StartedAt = 5, now
			main.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
				ExitCode: 137, Reason: reason, StartedAt: metav1.NewTime(now.Add(-time.Minute)), FinishedAt: now,
			}
		})
		if text, code := s.Subcommand("explain"); code != 0 || strings.Contains(text, "container main has restarted 5 times") != listed {
			t.Errorf("after a restart with the reason %s, explain exits with %d:\n%s", reason, code, text)
		}
	}
}
