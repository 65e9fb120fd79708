package integration

import (
	"fmt"
	"slices"
	"testing"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const replaceLabels = `{"op":"add","path":"/metadata/labels","value":{"mesh":"on"}}`

// alterPods has a webhook apply one operation of a JSON patch to new pods.
func alterPods(t *testing.T, s *harness.Scenario, operation string) {
	const mark = `{"op":"add","path":"/spec/containers/0/workingDir","value":"/altered"}`
	addWebhook(t, s, "pods", func() string { return "[" + operation + "," + mark + "]" }, registrationv1.Create)
	s.Eventually("the webhook to be called", func() bool {
		stored, err := s.Client.CoreV1().Pods(s.Namespace).Create(s.Context(), harness.Pod("probe", "probe"), dryRun())
		return err == nil && stored.Spec.Containers[0].WorkingDir != ""
	})
}

// expectDoublingDelays waits until list returns n objects, and checks that they were created at least 1 s, 2 s, 4 s... apart.
func expectDoublingDelays[T metav1.Object](t *testing.T, s *harness.Scenario, n int, list func() []T) {
	t.Helper()
	s.Eventually(fmt.Sprint(n, " creates"), func() bool { return len(list()) >= n })
	var created []time.Time
	for _, obj := range list() {
		created = append(created, obj.GetCreationTimestamp().Time)
	}
	slices.SortFunc(created, time.Time.Compare)
	for i := range n - 1 {
		if gap, least := created[i+1].Sub(created[i]), time.Second<<i; gap < least {
			t.Errorf("create %d came %s after the one before, want at least %s", i+2, gap, least)
		}
	}
}

func TestWebhookThatEstrangesPodsCostsFew(t *testing.T) {
	t.Parallel()
	if harness.NotForStock(t, "stock makes pods without end when a webhook changes what it knows them by") {
		return
	}
	const (
		keepOnlyApp = `{"op":"add","path":"/metadata/labels","value":{"app":"web"}}`
		otherOwner  = `{"op":"add","path":"/metadata/ownerReferences","value":[{"apiVersion":"v1","kind":"ConfigMap","name":"a","uid":"a","controller":true}]}`
	)
	for _, c := range []struct{ kind, operation, why string }{
		{"ReplicaSet", replaceLabels, "selector"},
		{"ReplicationController", replaceLabels, "selector"},
		{"DaemonSet", replaceLabels, "selector"},
		{"Job", replaceLabels, "selector"},
		{"ReplicaSet", otherOwner, "owner reference"},
		{"DaemonSet", keepOnlyApp, "controller-revision-hash"},
		{"StatefulSet", keepOnlyApp, "controller-revision-hash"},
		{"IndexedJob", `{"op":"add","path":"/metadata/annotations","value":{}}`, "job-completion-index"},
	} {
		t.Run(c.kind+" "+c.why, func(t *testing.T) {
			s := harness.New(t)
			s.SetFate(simnode.Ready())
			alterPods(t, s, c.operation)
			owner := onePodOwner(s, c.kind)
			s.Create(owner)

			harness.Equal(t, "event type", s.AwaitEvent(owner, "AlteredOnCreate", c.why).Type, corev1.EventTypeWarning)
			expectDoublingDelays(t, s, 3, func() []*corev1.Pod { return s.History().Created })
		})
	}
}

const stripFinalizers = `{"op":"add","path":"/metadata/finalizers","value":[]}`

func TestWebhookThatStripsFinalizersCostsFewPods(t *testing.T) {
	if harness.NotForStock(t, "stock makes a pod a second when a webhook strips its finalizer") {
		return
	}
	s := harness.New(t)
	addWebhook(t, s, "pods", func() string { return "[" + stripFinalizers + "]" }, registrationv1.Create, registrationv1.Update)
	s.Eventually("the webhook to be called", func() bool {
		probe := harness.Pod("probe", "probe")
		probe.Finalizers = []string{"example.com/probe"}
		stored, err := s.Client.CoreV1().Pods(s.Namespace).Create(s.Context(), probe, dryRun())
		return err == nil && len(stored.Finalizers) == 0
	})
	job := harness.Job("once", 1, 1)

	s.Create(job)

	expectDoublingDelays(t, s, 4, func() []*corev1.Pod { return s.History().Created })
	s.AwaitEvent(job, "AlteredOnCreate", "finalizer")
}

func TestWebhookThatStripsFinalizersOnlyFromNewPodsDelaysNone(t *testing.T) {
	if harness.NotForStock(t, "stock does not give a pod its finalizer back") {
		return
	}
	s := harness.New(t)
	s.SetFate(simnode.Ready())
	alterPods(t, s, stripFinalizers)
	job := harness.Job("work", 20, 20)

	s.Create(job)

	s.AwaitPods("20 with the finalizer", func(pods harness.Pods) bool {
		return len(pods.Where(func(pod *corev1.Pod) bool { return len(pod.Finalizers) > 0 })) == 20
	})
	s.SetFate(simnode.Fate{})
	s.Await(job, "complete", func() bool { return job.Status.CompletionTime != nil })
	harness.Equal(t, "pods created", len(s.History().Created), 20)
}

// A StatefulSet's pod has a fixed name, so no second pod can be created.
func TestWebhookThatRelabelsStatefulPodsIsReported(t *testing.T) {
	if harness.NotForStock(t, "stock does not say why the pod is not the set's") {
		return
	}
	s := harness.New(t)
	alterPods(t, s, replaceLabels)
	set := onePodOwner(s, "StatefulSet")
	s.Create(set)

	s.AwaitEvent(set, "AlteredOnCreate", "selector")
	s.Settle(set)
	harness.Equal(t, "pods created", len(s.History().Created), 1)
}

func TestWebhookThatAddsALabelCostsNothing(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"ReplicaSet", "DaemonSet", "StatefulSet", "IndexedJob"} {
		t.Run(kind, func(t *testing.T) {
			s := harness.New(t)
			s.SetFate(simnode.Ready())
			alterPods(t, s, `{"op":"add","path":"/metadata/labels/mesh","value":"on"}`)
			owner := onePodOwner(s, kind)
			s.Create(owner)

			s.AwaitReadyPods(1)
			s.Settle(owner)
			harness.Equal(t, "pods created", len(s.History().Created), 1)
			harness.Equal(t, "a warning", hasEvent(s, owner, "AlteredOnCreate"), false)
		})
	}
}

func TestWebhookThatRelabelsReplicaSetsCostsFew(t *testing.T) {
	if harness.NotForStock(t, "stock makes ReplicaSets without end when a webhook replaces their labels") {
		return
	}
	s := harness.New(t)
	addWebhook(t, s, "replicasets", func() string { return "[" + replaceLabels + "]" }, registrationv1.Create)
	s.Eventually("the webhook to be called", func() bool {
		stored, err := s.Client.AppsV1().ReplicaSets(s.Namespace).Create(s.Context(), harness.ReplicaSet("probe", 0), dryRun())
		return err == nil && stored.Labels["mesh"] != ""
	})
	d := harness.Deployment("web", 1)
	s.Create(d)

	s.AwaitEvent(d, "AlteredOnCreate", "selector")
	expectDoublingDelays(t, s, 4, s.ReplicaSets)
}

func TestWebhookThatEstrangesRevisionsCostsFew(t *testing.T) {
	t.Parallel()
	if harness.NotForStock(t, "stock makes ControllerRevisions without end when a webhook alters them") {
		return
	}
	const patch = `[{"op":"add","path":"/metadata/annotations","value":{"mesh":"on"}},{"op":"add","path":"/data","value":{"spec":{}}}]`
	for _, kind := range []string{"StatefulSet", "DaemonSet"} {
		t.Run(kind, func(t *testing.T) {
			s := harness.New(t)
			addWebhook(t, s, "controllerrevisions", func() string { return patch }, registrationv1.Create)
			s.Eventually("the webhook to be called", func() bool {
				probe := &appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Name: "probe"}}
				stored, err := s.Client.AppsV1().ControllerRevisions(s.Namespace).Create(s.Context(), probe, dryRun())
				return err == nil && stored.Annotations["mesh"] != ""
			})
			owner := onePodOwner(s, kind)
			s.Create(owner)

			s.AwaitEvent(owner, "AlteredOnCreate", "template")
			expectDoublingDelays(t, s, 3, s.Revisions)
		})
	}
}
