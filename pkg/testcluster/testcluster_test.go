package testcluster_test

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"go.uber.org/goleak"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// connectedAlready opens the test's own connection, and returns an option that keeps it from counting as a leak.
func connectedAlready(t *testing.T) goleak.Option {
	must(t, k8s.List(t.Context(), &corev1.NodeList{}))
	return goleak.IgnoreCurrent()
}

func TestRunsUntilStopAndLeavesNothingBehind(t *testing.T) {
	defer goleak.VerifyNone(t, connectedAlready(t))
	ctx, cancel := context.WithCancel(t.Context())
	cluster, err := testcluster.Start(ctx, config, testcluster.Options{})
	cancel()
	must(t, err)
	defer cluster.Stop()

	c, namespace := inNewNamespace(t, config)
	db, job := harness.StatefulSet("db", 1), harness.Job("job", 1, 1)
	db.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{harness.Claim("data")}
	must(t, c.Create(t.Context(), db))
	must(t, c.Create(t.Context(), job))
	claim := new(harness.Claim("data-db-0"))
	must(t, await(c, claim, func() bool { return claim.Status.Phase == corev1.ClaimBound }))
	must(t, await(c, db, func() bool { return db.Status.ReadyReplicas == 1 }))
	must(t, await(c, job, func() bool { return job.Status.Succeeded == 1 }))
	must(t, k8s.Delete(t.Context(), namespace))
	must(t, awaitGone(k8s, namespace))

	cluster.Stop()
	harness.Equal(t, "nodes after Stop", nodeNames(t, k8s), nil)
}

func nodeNames(t *testing.T, c client.Client) (names []string) {
	var nodes corev1.NodeList
	must(t, c.List(t.Context(), &nodes))
	for _, node := range nodes.Items {
		names = append(names, node.Name)
	}
	return names
}

func TestTwoInOneProcess(t *testing.T) {
	second, err := startServer()
	must(t, err)
	t.Cleanup(func() { must(t, second.Stop()) })
	first := start(t, config, testcluster.Options{Nodes: []testcluster.Node{{Name: "first"}}})
	start(t, second.Config, testcluster.Options{Nodes: []testcluster.Node{{Name: "second"}}})
	runsOn := func(config *rest.Config, node string) {
		c, _ := inNewNamespace(t, config)
		must(t, c.Create(t.Context(), harness.StatefulSet("db", 1)))
		pod := harness.Pod("db-0", "db")
		must(t, await(c, pod, func() bool { return pod.Status.Phase == corev1.PodRunning }))
		harness.Equal(t, "node", pod.Spec.NodeName, node)
	}
	runsOn(config, "first")
	runsOn(second.Config, "second")
	first.Stop()
	runsOn(second.Config, "second")

	// A suite may stop its server first.
	must(t, second.StopAPIServer())
}

func TestOnlyChosenControllersRun(t *testing.T) {
	start(t, config, testcluster.Options{Controllers: []string{"*", "-deployment"}})
	c, _ := inNewNamespace(t, config)
	web, rs := harness.Deployment("web", 1), harness.ReplicaSet("other", 1)
	must(t, c.Create(t.Context(), web))
	rs.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "Deployment", Name: web.Name, UID: web.UID}}
	must(t, c.Create(t.Context(), rs))
	must(t, await(c, rs, func() bool { return rs.Status.ReadyReplicas == 1 }))

	must(t, c.Get(t.Context(), client.ObjectKeyFromObject(web), web))
	harness.Equal(t, "the Deployment's status", web.Status, appsv1.DeploymentStatus{})
	must(t, c.Delete(t.Context(), web))
	must(t, awaitGone(c, rs))
}

func TestFates(t *testing.T) {
	cases := map[string]struct {
		fate    testcluster.Fate
		restart corev1.RestartPolicy
		want    string
	}{
		"default":       {want: "Running Ready"},
		"ready":         {fate: testcluster.Ready(), want: "Running Ready"},
		"never-ready":   {fate: testcluster.NeverReady(), want: "Running"},
		"success":       {fate: testcluster.Exit(0), restart: corev1.RestartPolicyNever, want: "Succeeded exit=0"},
		"failure":       {fate: testcluster.Exit(42), restart: corev1.RestartPolicyNever, want: "Failed exit=42"},
		"crash-loop":    {fate: testcluster.CrashLoop(), want: "Running CrashLoopBackOff"},
		"image-pull":    {fate: testcluster.ImagePullFailure(), want: "Pending ImagePullBackOff"},
		"unschedulable": {fate: testcluster.Unschedulable(), want: "Pending Unschedulable"},
		"evicted":       {fate: testcluster.Evicted(), want: "Failed Evicted exit=137"},
	}
	cluster := start(t, config, testcluster.Options{Fate: func(pod *corev1.Pod) testcluster.Fate { return cases[pod.Name].fate }})
	c, _ := inNewNamespace(t, config)
	for name, tc := range cases {
		must(t, c.Create(t.Context(), harness.Pod(name, name, harness.RestartPolicy(tc.restart))))
		becomes(t, c, harness.Pod(name, name), tc.want)
	}

	cluster.SetFate(nil)
	for _, name := range []string{"never-ready", "crash-loop", "image-pull", "unschedulable"} {
		becomes(t, c, harness.Pod(name, name), "Running Ready")
	}
}

func summary(pod *corev1.Pod) string {
	words := []string{string(pod.Status.Phase), pod.Status.Reason}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			words = append(words, "Ready")
		} else if condition.Type == corev1.PodScheduled {
			words = append(words, condition.Reason)
		}
	}
	for _, container := range pod.Status.ContainerStatuses {
		if state := container.State; state.Waiting != nil {
			words = append(words, state.Waiting.Reason)
		} else if state.Terminated != nil {
			words = append(words, fmt.Sprint("exit=", state.Terminated.ExitCode))
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestFailedStartNamesTheCauseAndCleansUp(t *testing.T) {
	defer goleak.VerifyNone(t, connectedAlready(t))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for want, c := range map[string]struct {
		ctx     context.Context
		config  *rest.Config
		options testcluster.Options
	}{
		"the rest.Config is nil":     {t.Context(), nil, testcluster.Options{}},
		"context canceled":           {ended, config, testcluster.Options{}},
		"nodes is forbidden":         {t.Context(), impersonating("nobody"), testcluster.Options{}},
		`unknown controller "typo"`:  {t.Context(), config, testcluster.Options{Controllers: []string{"typo"}}},
		"registering node Not Valid": {t.Context(), config, testcluster.Options{Nodes: []testcluster.Node{{Name: "valid"}, {Name: "Not Valid"}}}},
	} {
		if _, err := testcluster.Start(c.ctx, c.config, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
		harness.Equal(t, "nodes after "+want, nodeNames(t, k8s), nil)
	}
}

func impersonating(user string) *rest.Config {
	config := rest.CopyConfig(config)
	config.Impersonate.UserName = user
	return config
}

func TestSecondClusterOnAServerFailsAndSparesTheFirst(t *testing.T) {
	start(t, config, testcluster.Options{})
	if _, err := testcluster.Start(t.Context(), config, testcluster.Options{}); err == nil || !strings.Contains(err.Error(), "already exists") {
		t.Errorf("got the error %v, want one about a node that exists", err)
	}
	harness.Equal(t, "nodes", nodeNames(t, k8s), []string{"node-1", "node-2", "node-3"})
}

func TestImportsNoTestFramework(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	must(t, err)
	for path := range strings.FieldsSeq(string(out)) {
		if path == "testing" || strings.HasPrefix(path, "sigs.k8s.io/controller-runtime") {
			t.Errorf("the package imports %s", path)
		}
	}
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		cluster, err := testcluster.Start(b.Context(), config, testcluster.Options{})
		must(b, err)
		b.StopTimer()
		cluster.Stop()
		b.StartTimer()
	}
}
