package integration

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// electing gives the scenario a lease of its own, so that none is left in the way of the next.
func electing(lease string, more ...string) []string {
	return append([]string{"--leader-elect=true", "--leader-elect-resource-name=" + lease}, more...)
}

func TestStandbyTakesOverAtOnceOnSIGTERM(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	// With these timings, only a release that is noticed at once can end the wait.
	flags := electing(s.Namespace, "--leader-elect-lease-duration=3h", "--leader-elect-renew-deadline=2h", "--leader-elect-retry-period=1h")
	leader := s.StartOurs(flags...)
	rs := harness.ReplicaSet("web", 2)
	s.Create(rs)
	s.AwaitReadyPods(2)

	standby := s.StartServed(flags...)
	standby.AwaitAnswer("/readyz?verbose", http.StatusOK, "standing by")
	s.Edit(rs, func() { rs.Spec.Replicas = new(int32(40)) })
	s.AwaitPods("the scale-up has begun", func(pods harness.Pods) bool { return len(pods) > 2 })
	if _, metrics := standby.Get(s.ControlPlane.Config, "/metrics"); strings.Contains(metrics, `name="replicaset"`) {
		t.Error("the standby has a workqueue")
	}
	s.Must(leader.Stop())
	harness.Equal(t, "the leader's exit code", leader.Wait().ExitCode(), 0)

	standby.AwaitAnswer("/metrics", http.StatusOK, `leader_election_master_status{name="`+s.Namespace+`"} 1`)
	s.AwaitReadyPods(40)
	s.Settle(rs)
	harness.Equal(t, "pods created", len(s.History().Created), 40)
}

func TestNewLeaderStartsWithoutBookmarks(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivateWith(t, map[string]string{"watch-cache": "false"})
	leader := s.StartOurs(electing(s.Namespace)...)
	rs := harness.ReplicaSet("web", 1)
	s.Create(rs)
	s.AwaitReadyPods(1)
	s.StartServed(electing(s.Namespace)...).AwaitAnswer("/readyz?verbose", http.StatusOK, "standing by")
	s.Must(leader.Stop())

	s.Edit(rs, func() { rs.Spec.Replicas = new(int32(2)) })

	s.AwaitReadyPods(2)
	harness.Equal(t, "pods created", len(s.History().Created), 2)
}

func TestFrozenLeaderWritesNothingWhenItWakes(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	flags := electing(s.Namespace, "--leader-elect-lease-duration=8s", "--leader-elect-renew-deadline=6s", "--leader-elect-retry-period=500ms")
	// The low rate keeps creates waiting inside the leader, beyond its last look at the lease.
	leader := s.StartOurs(append(flags, "--kube-api-qps=2", "--kube-api-burst=1")...)
	rs := harness.ReplicaSet("web", 30)
	s.Create(rs)
	s.AwaitPods("the scale-up has begun", func(pods harness.Pods) bool { return len(pods) >= 4 })
	s.Must(leader.Signal(syscall.SIGSTOP))

	s.StartOurs(flags...)
	s.AwaitReadyPods(30)
	s.Settle(rs)
	earlier := len(s.Writes())
	s.Must(leader.Signal(syscall.SIGCONT))
	s.Eventually("the old leader to exit", func() bool { return leader.Err() != nil })

	harness.Equal(t, "its exit code", leader.Wait().ExitCode(), 1)
	s.AwaitLog(leader, "lost the lease")
	s.Settle(rs)
	harness.Equal(t, "writes after it woke", s.Writes()[earlier:], nil)
	harness.Equal(t, "pods created", len(s.History().Created), 30)
}

func TestTwoGroupsSplitTheControllers(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	s.StartOurs("--leader-elect=true", "--controllers=deployment")
	s.StartOurs(electing(s.Namespace, "--controllers=*,-deployment")...)
	leases := s.Client.CoordinationV1().Leases(metav1.NamespaceSystem)
	t.Cleanup(func() { s.Must(leases.Delete(s.Context(), "workload-controller-manager", metav1.DeleteOptions{})) })

	web := harness.Deployment("web", 3)
	s.Create(web)
	s.AwaitReadyPods(3)
	s.Settle(web)
	harness.Equal(t, "pods created", len(s.History().Created), 3)
	lease, err := leases.Get(s.Context(), "workload-controller-manager", metav1.GetOptions{})
	s.Must(err)
	harness.Equal(t, "the default lease is held", ptr.Deref(lease.Spec.HolderIdentity, "") != "", true)
	harness.Equal(t, "stock's lease was touched", slices.ContainsFunc(s.Requests(), func(r controlplane.Request) bool {
		return r.IsWrite() && r.Resource == "leases" && r.Name == stockName
	}), false)
	harness.Equal(t, "the pods' field manager", slices.ContainsFunc(s.Pods()[0].ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == "workload-controller-manager"
	}), true)
}
