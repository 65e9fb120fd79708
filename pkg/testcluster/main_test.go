package testcluster_test

import (
	"context"
	"log"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// The API server that the tests and examples take turns on, and a client for it.
var (
	config *rest.Config
	k8s    client.Client
)

func TestMain(m *testing.M) {
	plane, err := startServer()
	if err != nil {
		log.Fatal(err)
	}
	config = plane.Config
	if k8s, err = client.New(config, client.Options{}); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := plane.Stop(); err != nil {
		log.Fatal(err)
	}
}

func startServer() (*controlplane.ControlPlane, error) {
	programs, err := controlplane.FindPrograms(context.Background())
	if err != nil {
		return nil, err
	}
	return controlplane.Start(context.Background(), controlplane.Options{Programs: programs})
}

// await re-reads obj until holds is true.
func await(c client.Client, obj client.Object, holds func() bool) error {
	return poll(func(ctx context.Context) (bool, error) {
		err := c.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		return err == nil && holds(), client.IgnoreNotFound(err)
	})
}

func awaitGone(c client.Client, obj client.Object) error {
	return poll(func(ctx context.Context) (bool, error) {
		err := c.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		return err != nil, client.IgnoreNotFound(err)
	})
}

func poll(done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(context.Background(), 20*time.Millisecond, 2*time.Minute, true, done)
}

// createAndAwait is for the examples.
func createAndAwait(obj client.Object, holds func() bool) {
	obj.SetNamespace(metav1.NamespaceDefault)
	if err := k8s.Create(context.Background(), obj); err != nil {
		log.Fatal(err)
	}
	if err := await(k8s, obj, holds); err != nil {
		log.Fatal(err)
	}
}

func newDeployment(name string, replicas int32) *appsv1.Deployment {
	return harness.Deployment(name, replicas)
}

func newDaemonSet(name string) *appsv1.DaemonSet { return harness.DaemonSet(name) }

// start runs a cluster until the test ends.
func start(t *testing.T, config *rest.Config, options testcluster.Options) *testcluster.Cluster {
	t.Helper()
	cluster, err := testcluster.Start(t.Context(), config, options)
	must(t, err)
	t.Cleanup(cluster.Stop)
	return cluster
}

// inNewNamespace needs a running cluster, which supplies the ServiceAccount that admission asks of each pod.
func inNewNamespace(t *testing.T, config *rest.Config) (client.Client, *corev1.Namespace) {
	t.Helper()
	c, err := client.New(config, client.Options{})
	must(t, err)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	must(t, c.Create(t.Context(), namespace))
	c = client.NewNamespacedClient(c, namespace.Name)
	must(t, await(c, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, func() bool { return true }))
	return c, namespace
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
