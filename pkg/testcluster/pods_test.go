package testcluster_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func fatedPod(name, fate string) *corev1.Pod {
	pod := harness.Pod(name, name, harness.RestartPolicy(corev1.RestartPolicyNever))
	pod.Annotations = map[string]string{"workload-controller-manager/fate": fate}
	return pod
}

func becomes(t *testing.T, c client.Client, pod *corev1.Pod, want string) {
	t.Helper()
	if err := await(c, pod, func() bool { return summary(pod) == want }); err != nil {
		t.Fatalf("%s is %q, want %q: %v", pod.Name, summary(pod), want, err)
	}
}

func awaitEvent(t *testing.T, c client.Client, about client.Object, reason, text string) {
	t.Helper()
	var events corev1.EventList
	err := poll(func(ctx context.Context) (bool, error) {
		err := c.List(ctx, &events, client.MatchingFields{"involvedObject.name": about.GetName()})
		return slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == reason && strings.Contains(e.Message, text) }), err
	})
	if err != nil {
		t.Fatalf("%s got no event %s with %q, only %v", about.GetName(), reason, text, events.Items)
	}
}

func TestPodsTakeTimeAndLeaveEvents(t *testing.T) {
	start(t, config, testcluster.Options{Fate: func(pod *corev1.Pod) testcluster.Fate {
		if pod.Name != "oom" {
			return testcluster.Fate{}
		}
		oomKilled := testcluster.Exit(137).WithReason("OOMKilled").WithMessage("too big").After(100 * time.Millisecond)
		return testcluster.Ready().WithContainer(pod.Spec.Containers[0].Name, oomKilled)
	}})
	c, _ := inNewNamespace(t, config)
	oom, typo, late := fatedPod("oom", "cpu=1"), fatedPod("typo", "exit=banana"), fatedPod("late", "ready")
	slow, stubborn := fatedPod("slow", "stop=1h"), fatedPod("stubborn", "stop=1h")
	late.Spec.ActiveDeadlineSeconds = new(int64(1))
	stubborn.Finalizers = []string{"example.com/keep"}
	for _, pod := range []*corev1.Pod{oom, typo, late, slow, stubborn} {
		must(t, c.Create(t.Context(), pod))
	}

	becomes(t, c, slow, "Running Ready")
	becomes(t, c, stubborn, "Running Ready")
	must(t, c.Delete(t.Context(), slow, client.GracePeriodSeconds(7200)))
	must(t, c.Delete(t.Context(), stubborn, client.GracePeriodSeconds(1)))
	becomes(t, c, stubborn, "Failed exit=137")
	for _, reason := range []string{"Scheduled", "Pulled", "Created", "Started", "Killing"} {
		awaitEvent(t, c, slow, reason, "")
	}
	becomes(t, c, slow, "Running Ready")
	must(t, c.Patch(t.Context(), slow, client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"annotations":null}}`))))
	must(t, awaitGone(c, slow))

	becomes(t, c, late, "Failed DeadlineExceeded exit=137")
	becomes(t, c, oom, "Failed exit=137")
	end := oom.Status.ContainerStatuses[0].State.Terminated
	harness.Equal(t, "the end", end.Reason+": "+end.Message, "OOMKilled: too big")
	becomes(t, c, typo, "Running Ready")
	awaitEvent(t, c, typo, "InvalidFate", `"exit=banana"`)

	var node corev1.Node
	must(t, k8s.Get(t.Context(), client.ObjectKey{Name: typo.Spec.NodeName}, &node))
	harness.Equal(t, "hostIP", typo.Status.HostIP, node.Status.Addresses[0].Address)
	if id, version := typo.Status.ContainerStatuses[0].ContainerID, node.Status.NodeInfo.KubeletVersion; id == "" || !strings.HasPrefix(version, "v1.") {
		t.Errorf("got the container ID %q and the kubelet version %q", id, version)
	}
}

func TestManualPodKeepsTheStatusThatTheTestWrites(t *testing.T) {
	start(t, config, testcluster.Options{Fate: func(*corev1.Pod) testcluster.Fate { return testcluster.Manual() }})
	c, _ := inNewNamespace(t, config)
	job := harness.Job("job", 1, 1)
	must(t, c.Create(t.Context(), job))
	var pods corev1.PodList
	must(t, poll(func(ctx context.Context) (bool, error) {
		err := c.List(ctx, &pods)
		return len(pods.Items) == 1 && pods.Items[0].Spec.NodeName != "", err
	}))
	pod := &pods.Items[0]
	harness.Equal(t, "the pod", summary(pod), "Pending")
	pod.Status.Phase = corev1.PodSucceeded
	must(t, c.Status().Update(t.Context(), pod))
	must(t, await(c, job, func() bool { return job.Status.Succeeded == 1 }))
}

func TestEachSimulatedPartCanBeOff(t *testing.T) {
	type done struct{ FreePodScheduled, BoundPodRunning, ClaimBound bool }
	for name, tc := range map[string]struct {
		options testcluster.Options
		want    done
	}{
		"scheduler": {testcluster.Options{NoScheduler: true}, done{BoundPodRunning: true, ClaimBound: true}},
		"kubelets":  {testcluster.Options{NoKubelets: true}, done{FreePodScheduled: true, ClaimBound: true}},
		"volumes":   {testcluster.Options{NoVolumes: true}, done{FreePodScheduled: true, BoundPodRunning: true}},
	} {
		t.Run(name, func(t *testing.T) {
			start(t, config, tc.options)
			c, _ := inNewNamespace(t, config)
			free, bound, claim := harness.Pod("free", "app"), harness.Pod("bound", "app"), new(harness.Claim("data"))
			bound.Spec.NodeName = "node-1"
			objects := []client.Object{free, bound, claim}
			for _, object := range objects {
				must(t, c.Create(t.Context(), object))
			}
			observe := func() done {
				for _, object := range objects {
					must(t, c.Get(t.Context(), client.ObjectKeyFromObject(object), object))
				}
				return done{
					FreePodScheduled: free.Spec.NodeName != "",
					BoundPodRunning:  bound.Status.Phase == corev1.PodRunning,
					ClaimBound:       claim.Status.Phase == corev1.ClaimBound,
				}
			}
			must(t, poll(func(context.Context) (bool, error) { return observe() == tc.want, nil }))
			inNewNamespace(t, config) // A part that is on would have acted by the end of this round trip.
			harness.Equal(t, "what was done", observe(), tc.want)
		})
	}
}

func TestFailedNodeLosesItsPodsUntilItIsRestored(t *testing.T) {
	cluster := start(t, config, testcluster.Options{Nodes: []testcluster.Node{{Name: "a"}, {Name: "b"}}})
	c, namespace := inNewNamespace(t, config)
	web, db, patient := harness.Deployment("web", 1), harness.StatefulSet("db", 1), harness.Pod("patient", "patient")
	patient.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	patient.Spec.NodeName = "a"
	must(t, cluster.FailNode(t.Context(), "b"))
	for _, object := range []client.Object{web, db, patient} {
		must(t, c.Create(t.Context(), object))
	}
	db0 := harness.Pod("db-0", "db")
	becomes(t, c, db0, "Running Ready")
	becomes(t, c, patient, "Running Ready")
	must(t, await(c, web, func() bool { return web.Status.ReadyReplicas == 1 }))

	must(t, cluster.RestoreNode(t.Context(), "b"))
	must(t, cluster.FailNode(t.Context(), "a"))
	must(t, poll(func(ctx context.Context) (bool, error) {
		var pods corev1.PodList
		err := c.List(ctx, &pods, client.MatchingFields{"spec.nodeName": "b", "status.phase": "Running"})
		return len(pods.Items) == 1, err
	}))
	must(t, await(c, db0, func() bool { return db0.DeletionTimestamp != nil }))
	harness.Equal(t, "the StatefulSet's pod", db0.Spec.NodeName+" "+summary(db0), "a Running")
	becomes(t, c, patient, "Running")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	must(t, await(c, db, func() bool { return db.Status.ReadyReplicas == 0 }))
	if why := cluster.Explain(ended, namespace.Name); !strings.Contains(why, "StatefulSet/db") {
		t.Errorf("the explanation does not name the stuck StatefulSet:\n%s", why)
	}

	old := db0.UID
	must(t, cluster.RestoreNode(t.Context(), "a"))
	must(t, await(c, db0, func() bool { return db0.UID != old && summary(db0) == "Running Ready" }))
	becomes(t, c, patient, "Running Ready")
	if err := cluster.FailNode(t.Context(), "typo"); !apierrors.IsNotFound(err) {
		t.Errorf("got the error %v for a node that does not exist", err)
	}
}

func TestUsageIsServedOnlyIfAskedFor(t *testing.T) {
	metrics, err := metricsclient.NewForConfig(config)
	must(t, err)
	registered := func() bool {
		err := metrics.Discovery().RESTClient().Get().AbsPath("/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.metrics.k8s.io").Do(t.Context()).Error()
		must(t, client.IgnoreNotFound(err))
		return err == nil
	}
	plain := start(t, config, testcluster.Options{})
	harness.Equal(t, "an APIService with the zero Options", registered(), false)
	plain.Stop()

	cluster := start(t, config, testcluster.Options{Metrics: true, Fate: func(*corev1.Pod) testcluster.Fate {
		return testcluster.Fate{}.WithUsage(corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m")})
	}})
	c, namespace := inNewNamespace(t, config)
	must(t, c.Create(t.Context(), fatedPod("busy", "memory=64Mi")))
	must(t, poll(func(ctx context.Context) (bool, error) {
		pods, err := metrics.MetricsV1beta1().PodMetricses(namespace.Name).List(ctx, metav1.ListOptions{LabelSelector: "app=busy"})
		if err != nil || len(pods.Items) == 0 {
			return false, err
		}
		usage := pods.Items[0].Containers[0].Usage
		harness.Equal(t, "usage", usage.Cpu().String()+" "+usage.Memory().String(), "250m 64Mi")
		return true, nil
	}))
	cluster.Stop()
	harness.Equal(t, "an APIService after Stop", registered(), false)
}

// The server here accepts requests and never answers, so that only a timeout can show that it is gone.
func TestStopDoesNotWaitForAServerThatIsGone(t *testing.T) {
	var gone atomic.Bool
	silenced := rest.CopyConfig(config)
	silenced.Wrap(func(next http.RoundTripper) http.RoundTripper { return silencer{next, &gone} })
	var logged strings.Builder
	var mu sync.Mutex
	logger := funcr.New(func(_, line string) {
		mu.Lock()
		defer mu.Unlock()
		logged.WriteString(line)
	}, funcr.Options{})
	cluster := start(t, silenced, testcluster.Options{Nodes: []testcluster.Node{}, Logger: logger})
	gone.Store(true)
	cluster.Stop()
	mu.Lock()
	defer mu.Unlock()
	if !strings.Contains(logged.String(), "Leaving the simulated nodes") || strings.Contains(logged.String(), "Cannot remove") {
		t.Errorf("Stop waited for its clean-up to time out: %s", &logged)
	}
}

type silencer struct {
	next   http.RoundTripper
	silent *atomic.Bool
}

func (s silencer) RoundTrip(request *http.Request) (*http.Response, error) {
	if s.silent.Load() {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	return s.next.RoundTrip(request)
}
