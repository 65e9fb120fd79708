package integration

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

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

	giveStockLeaseTo(t, s, "cp-1")
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, "standing down in all namespaces")
	m.AwaitAnswer("/metrics", http.StatusOK, `running_managed_controllers{manager="workload-controller-manager",name="replicaset-controller"} 0`)

	showStock(t, s, "cp-1", "*,-replicaset")
	s.Await(rs, "ready", func() bool { return rs.Status.ReadyReplicas == 1 })
	createAsStock(s, "second")
	s.AwaitLog(m.Manager, "whose pod shows this controller off")
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, notHeld)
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
