package integration

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// createAsStock creates a pod in stock's name, for a ReplicaSet that does not exist.
func createAsStock(s *harness.Private, name string) {
	pod := harness.Pod(name, "other")
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "other", UID: "other", Controller: new(true)}}
	_, err := s.Client.CoreV1().Pods(s.Namespace).Create(s.Context(), pod, metav1.CreateOptions{FieldManager: stockName})
	s.Must(err)
}

func TestGuardWeighsAWriteByWhatElseShowsOfStock(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	m := s.StartServed()
	s.Settle(&appsv1.ReplicaSet{})
	createAsStock(s, "first")
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, "standing down in namespace "+s.Namespace)
	m.AwaitAnswer("/metrics", http.StatusOK, `held_back_namespaces{controller="replicaset-controller"} 1`)
	rs := harness.ReplicaSet("web", 1)
	s.Create(rs)
	s.Settle(rs) // This needs the controller to answer in another namespace.
	harness.Equal(t, "writes in the namespace", s.Writes(), nil)

	showStock(t, s, "cp-1", "*,-replicaset")
	s.Await(rs, "ready", func() bool { return rs.Status.ReadyReplicas == 1 })
	createAsStock(s, "second")
	s.AwaitLog(m.Manager, "whose pod shows this controller off")
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, notHeld)
}

func TestGuardHoldsBackAfterAClashWithStockUnderAnotherName(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	s.StartStockAs("k3s", "--controllers=deployment,replicaset")
	s.Settle(&appsv1.Deployment{})
	m := s.StartServed()
	s.Settle(&batchv1.Job{})
	isHeld := func(controller string) bool {
		_, readiness := m.Get(s.ControlPlane.Config, "/readyz?verbose")
		return strings.Contains(readiness, controller+`-controller ok: holding back: field manager "k3s"`)
	}

	// Either manager may win any one race, so there is work until both have acted.
	releases := 0
	for _, controller := range []string{"replicaset", "deployment"} {
		s.Eventually(controller+" to hold back", func() bool {
			releases++
			web := harness.Deployment(fmt.Sprint("web-", releases), 5)
			s.Create(web)
			s.Await(web, "ready", func() bool { return web.Status.ReadyReplicas == 5 })
			return isHeld(controller)
		})
	}
	harness.Equal(t, "the Job controller holds back", isHeld("job"), false)

	later := harness.Deployment("later", 10)
	s.Create(later)
	s.Await(later, "ready", func() bool { return later.Status.ReadyReplicas == 10 })
	harness.Equal(t, "pods created after the clash", len(s.History().Created.WithLabel("app", "later")), 10)
}

// In each case both a tool and our manager create a pod for one owner within a moment, as in a clash.
func TestGuardTakesNoCopyOfAPodForAClash(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	m := s.StartServed()
	tool, err := client.New(s.ControlPlane.Config, client.Options{FieldOwner: "backup-tool"})
	s.Must(err)
	podOf := func(app string) *corev1.Pod {
		return s.AwaitPods("one of "+app, func(pods harness.Pods) bool { return len(pods.Ready().WithLabel("app", app)) == 1 }).WithLabel("app", app)[0]
	}
	createBeside := func(pod *corev1.Pod, spec corev1.PodSpec) {
		s.Must(tool.Create(s.Context(), &corev1.Pod{Spec: spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: pod.Name + "-copy", GenerateName: pod.GenerateName, Labels: pod.Labels, OwnerReferences: pod.OwnerReferences,
		}}))
		s.Settle(&appsv1.ReplicaSet{})
	}
	s.Settle(&appsv1.Deployment{})

	// A restore of a whole workload, which points each pod at its restored owner and leaves out what admission adds.
	web := harness.Deployment("restored", 1)
	web.Namespace = s.Namespace
	s.Must(tool.Create(s.Context(), web))
	createBeside(podOf("restored"), web.Spec.Template.Spec)

	// A restore of only a pod, or kubectl replace --force.
	s.Create(harness.ReplicaSet("replaced", 1))
	pod := podOf("replaced")
	pod.Spec.NodeName, pod.Spec.Priority = "", nil
	createBeside(pod, pod.Spec)

	harness.Equal(t, "it held back", strings.Contains(m.Log(), "Holding back"), false)
}

func TestReadinessNamesObjectsOnlyToThoseWhoMayReadMetrics(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	stranger, _, err := s.ControlPlane.AddUser("stranger")
	s.Must(err)
	expectHidden := func(m *harness.Served, code int, name, public string) {
		t.Helper()
		m.AwaitAnswer("/readyz?verbose", code, name)
		s.AwaitLog(m.Manager, name)
		for _, caller := range []*rest.Config{nil, stranger} {
			if got, body := m.Get(caller, "/readyz?verbose"); got != code || strings.Contains(body, name) || !strings.Contains(body, public) {
				t.Errorf("got %d, want %d with %q and without %q:\n%s", got, code, public, name, body)
			}
		}
	}

	m := s.StartServed()
	s.Settle(&appsv1.ReplicaSet{})
	createAsStock(s, "secret-pod")
	expectHidden(m, http.StatusOK, s.Namespace, "replicaset-controller ok: holding back")
	showStock(t, s, "secret-node", "*")
	expectHidden(m, http.StatusOK, "secret-node", "job-controller ok: holding back")
	m.Kill()

	s.Tolerate(func(r controlplane.Request) bool { return r.User == controlplane.ManagerUser })
	s.Create(harness.ReplicaSet("web", 1))
	expectHidden(s.StartServed("--stock-guard=false", "--use-service-account-credentials=false"), http.StatusInternalServerError, s.Namespace, "replicaset-controller failed")
}

func TestGuardTakesNoRestoreForStock(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	stock := s.StartStock("--controllers=deployment,replicaset")
	web := harness.Deployment("web", 1)
	s.Create(web)
	s.Await(web, "ready", func() bool { return web.Status.ReadyReplicas == 1 })
	s.Must(stock.Stop())
	backup := []client.Object{web, s.ReplicaSets()[0], s.Pods()[0]}
	m := s.StartServed()

	for _, createWithEntries := range []bool{false, true} {
		for _, saved := range backup {
			s.Settle(web)
			restore(s, saved, createWithEntries)
		}
	}
	s.Settle(web)
	harness.Equal(t, "it held back", strings.Contains(m.Log(), "Holding back"), false)
}

// restore does as a backup tool does: it creates the object anew, and then puts its managedFields back.
func restore(s *harness.Private, saved client.Object, createWithEntries bool) {
	tool, err := client.New(s.ControlPlane.Config, client.Options{})
	s.Must(err)
	restored := saved.DeepCopyObject().(client.Object)
	restored.SetName("")
	restored.SetGenerateName(saved.GetName() + "-")
	restored.SetUID("")
	restored.SetResourceVersion("")
	if !createWithEntries {
		restored.SetManagedFields(nil)
	}
	s.Must(tool.Create(s.Context(), restored, client.FieldOwner("backup-tool")))
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": {ManagedFields: saved.GetManagedFields()}})
	s.Must(err)
	// A surplus pod may have been deleted already.
	s.Must(client.IgnoreNotFound(tool.Patch(s.Context(), restored, client.RawPatch(types.MergePatchType, patch), client.FieldOwner("backup-tool"))))
}
