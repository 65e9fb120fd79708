package main

import (
	"context"
	"testing"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
)

func TestApp(t *testing.T) {
	c, ctx := setUp(t), t.Context()
	app := &App{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "shop"},
		Spec:       AppSpec{Image: "shop:1", CheckImage: "broken"},
	}
	must(t, c.Create(ctx, app))

	eventually(t, "the Deployment is available and the Job has failed", func() bool {
		must(t, c.Get(ctx, client.ObjectKeyFromObject(app), app))
		return app.Status == AppStatus{Available: true, Check: "Failed"}
	})

	must(t, c.Delete(ctx, app))
	eventually(t, "the children have gone with their parent", func() bool {
		left := 0
		for _, list := range []client.ObjectList{&appsv1.DeploymentList{}, &appsv1.ReplicaSetList{}, &batchv1.JobList{}, &corev1.PodList{}} {
			must(t, c.List(ctx, list))
			left += meta.LenList(list)
		}
		return left == 0
	})
}

// setUp starts envtest, gives it working workloads, and runs the operator on it.
func setUp(t *testing.T) client.Client {
	ctrl.SetLogger(logr.Discard())
	env := newEnvironment()
	config, err := env.Start()
	must(t, err)
	t.Cleanup(func() { must(t, env.Stop()) })

	cluster, err := testcluster.Start(t.Context(), config, testcluster.Options{Fate: brokenImagesFail})
	must(t, err)
	t.Cleanup(cluster.Stop)

	stopped := make(chan error)
	go func() { stopped <- run(t.Context(), config, deployment{}) }()
	t.Cleanup(func() { must(t, <-stopped) })

	scheme, err := newScheme()
	must(t, err)
	c, err := client.New(config, client.Options{Scheme: scheme})
	must(t, err)
	return c
}

func newEnvironment() *envtest.Environment {
	env := &envtest.Environment{
		CRDDirectoryPaths: []string{"config/crd/bases"}, ErrorIfCRDPathMissing: true, UseExistingCluster: new(false),
		ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: time.Minute,
	}
	// This lets the server start on a machine with no default route.
	env.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	return env
}

func brokenImagesFail(pod *corev1.Pod) testcluster.Fate {
	if pod.Spec.Containers[0].Image == "broken" {
		return testcluster.Exit(1)
	}
	return testcluster.Fate{}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil })
	if err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
