package integration

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const (
	aboutOurProcess = "it is about our process, and not about Kubernetes"
	stockName       = "kube-controller-manager"
	heldByPod       = "[+]replicaset-controller ok: holding back: kube-controller-manager runs it"
	notHeld         = "[+]replicaset-controller ok\n"
)

// showStock replaces the mirror pod of the stock on a node, as a kubelet does when the manifest changes.
func showStock(t *testing.T, s *harness.Private, node, controllers string, flags ...string) {
	pod := harness.Pod(stockName+"-"+node, stockName, harness.Label("component", stockName))
	pod.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "hash"}
	pod.Spec.NodeName = node
	pod.Spec.Containers[0].Command = append([]string{stockName, "--controllers=" + controllers}, flags...)
	pods := s.Client.CoreV1().Pods(metav1.NamespaceSystem)
	remove := func() { s.Must(client.IgnoreNotFound(pods.Delete(s.Context(), pod.Name, *metav1.NewDeleteOptions(0)))) }
	remove()
	t.Cleanup(remove)
	_, err := pods.Create(s.Context(), pod, metav1.CreateOptions{})
	s.Must(err)
}

func giveStockLeaseTo(t *testing.T, s *harness.Private, node string) {
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: stockName},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new(node + "_1234"), LeaseDurationSeconds: new(int32(3600))},
	}
	leases := s.Client.CoordinationV1().Leases(metav1.NamespaceSystem)
	t.Cleanup(func() { s.Must(client.IgnoreNotFound(leases.Delete(s.Context(), stockName, metav1.DeleteOptions{}))) })
	stored, err := leases.Get(s.Context(), stockName, metav1.GetOptions{})
	if err == nil {
		lease.ResourceVersion = stored.ResourceVersion
		_, err = leases.Update(s.Context(), lease, metav1.UpdateOptions{})
	} else {
		_, err = leases.Create(s.Context(), lease, metav1.CreateOptions{})
	}
	s.Must(err)
}

func TestGuardFollowsTheActiveStock(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	showStock(t, s, "cp-1", "*,-job")
	showStock(t, s, "cp-2", "*,-job")
	giveStockLeaseTo(t, s, "cp-1")
	rs := harness.ReplicaSet("web", 2)
	s.Create(rs)

	m := s.StartServed()
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, heldByPod)
	m.AwaitAnswer("/livez", http.StatusOK, "ok")
	m.AwaitAnswer("/metrics", http.StatusOK, `workload_controller_manager_held_back{cause="pod",controller="replicaset-controller"} 1`)
	s.AwaitLog(m.Manager, "by the flags of pod kube-controller-manager-cp-1")
	s.Settle(&batchv1.Job{})
	harness.Equal(t, "writes while stock runs the controller", s.Writes(), nil)

	showStock(t, s, "cp-1", "*,-job,-replicaset")
	s.AwaitReadyPods(2)
	s.AwaitLog(m.Manager, "an idle kube-controller-manager still has our controllers enabled")

	giveStockLeaseTo(t, s, "cp-2")
	m.AwaitAnswer("/metrics", http.StatusOK, `running_managed_controllers{manager="workload-controller-manager",name="replicaset-controller"} 0`)
	s.Edit(rs, func() { rs.Spec.Replicas = new(int32(3)) })
	s.Settle(&batchv1.Job{})
	harness.Equal(t, "pods after stock has returned", len(s.Pods()), 2)

	giveStockLeaseTo(t, s, "cp-1")
	s.AwaitReadyPods(3)
	harness.Equal(t, "pods created", len(s.History().Created), 3)
}

func TestGuardDoesNotWaitForADeadStock(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	showStock(t, s, "cp-1", "*")
	giveStockLeaseTo(t, s, "cp-1")
	s.Kubectl("patch", "lease", stockName, "-n", metav1.NamespaceSystem, "-p", `{"spec":{"leaseDurationSeconds":1}}`)
	s.AwaitLog(s.StartOurs(), "No longer holding back")
	s.Create(harness.ReplicaSet("web", 1))
	s.AwaitReadyPods(1)
}

func TestGuardHoldsBackAtFlagsThatItCannotRead(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	showStock(t, s, "cp-1", "$(STOCK_CONTROLLERS)")
	s.Create(harness.ReplicaSet("web", 1))
	s.StartServed().AwaitAnswer("/readyz?verbose", http.StatusOK, "are unknown, as they depend on $(STOCK_CONTROLLERS)")
	harness.Equal(t, "writes", s.Writes(), nil)
	showStock(t, s, "cp-1", "*,-replicaset")
	s.AwaitReadyPods(1)
}

func TestGuardHoldsBackForAStockThatIsAProcess(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	stock := s.StartStock("--leader-elect=true")
	t.Cleanup(func() {
		stock.Kill()
		s.Kubectl("delete", "lease", stockName, "-n", metav1.NamespaceSystem)
	})
	s.Settle(&batchv1.Job{})
	m := s.StartServed()
	m.AwaitAnswer("/metrics", http.StatusOK, `held_back{cause="lease",controller="job-controller"} 1`)
	s.AwaitLog(m.Manager, "--stock-guard=false")

	job := harness.Job("batch", 20, 20)
	s.Create(job)
	s.Await(job, "complete", func() bool { return job.Status.CompletionTime != nil })
	harness.Equal(t, "pods created", len(s.History().Created), 20)
}

func TestExplainNamesAStockThatRunsWithoutAnElection(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	m := s.StartServed("--leader-elect=true")
	t.Cleanup(func() {
		m.Kill()
		s.Kubectl("delete", "lease", "workload-controller-manager", "-n", metav1.NamespaceSystem)
	})
	web := harness.Deployment("web", 1)
	s.Create(web)
	s.Await(web, "ready", func() bool { return web.Status.ReadyReplicas == 1 })
	showStock(t, s, "cp-1", "*", "--leader-elect=false")
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, heldByPod)
	if printed, _ := s.Subcommand("explain", "deployment/web", "--output=json"); !strings.Contains(printed, `"manager": "`+stockName) {
		t.Errorf("explain does not name stock:\n%s", printed)
	}
}

func TestGuardCoversTheLibrary(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	showStock(t, s, "cp-1", "*,-job")
	s.Create(harness.ReplicaSet("web", 1))
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := controller.Run(klog.NewContext(t.Context(), logr.Discard()), s.ControlPlane.Config, controller.Options{}); err != nil {
			t.Error(err)
		}
	})
	s.Settle(&batchv1.Job{})
	harness.Equal(t, "pods while stock runs the controller", len(s.Pods()), 0)
	showStock(t, s, "cp-1", "*,-job,-replicaset")
	s.AwaitReadyPods(1)
}

func TestGuardCanBeTurnedOff(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	showStock(t, s, "cp-1", "*")
	s.StartOurs("--stock-guard=false")
	s.Create(harness.ReplicaSet("web", 1))
	s.AwaitReadyPods(1)
}

func TestGuardStandsDownAtStocksWrites(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	m := s.StartServed()
	rs := harness.ReplicaSet("web", 1)
	s.Create(rs)
	pod := s.AwaitReadyPods(1)[0]

	// What stock's autoscaler, node controller and garbage collector write.
	asStock := metav1.PatchOptions{FieldManager: stockName}
	scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Name: rs.Name}, Spec: autoscalingv1.ScaleSpec{Replicas: 2}}
	_, err := s.Client.AppsV1().ReplicaSets(s.Namespace).UpdateScale(s.Context(), rs.Name, scale, metav1.UpdateOptions{FieldManager: stockName})
	s.Must(err)
	_, err = s.Client.CoreV1().Pods(s.Namespace).Patch(s.Context(), pod.Name, types.MergePatchType, []byte(`{"status":{"reason":"NodeLost"}}`), asStock, "status")
	s.Must(err)
	_, err = s.Client.AppsV1().ReplicaSets(s.Namespace).Patch(s.Context(), rs.Name, types.MergePatchType, []byte(`{"metadata":{"labels":{"seen":"yes"}}}`), asStock)
	s.Must(err)
	s.AwaitReadyPods(2)
	s.Settle(&appsv1.ReplicaSet{})
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, notHeld)

	// Either manager may win any one race, so there is work until stock has won one.
	s.StartStock("--controllers=replicaset")
	s.Eventually("our controller to stand down", func() bool {
		s.Edit(rs, func() { *rs.Spec.Replicas = *rs.Spec.Replicas%5 + 1 })
		_, readiness := m.Get(s.ControlPlane.Config, "/readyz?verbose")
		return strings.Contains(readiness, "[+]replicaset-controller ok: holding back") && strings.Contains(readiness, "standing down")
	})
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, "[+]deployment-controller ok\n")
}
