package integration

import (
	"net/http"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestFaultRestoredEtcdCostsNoPod(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	// Any flag gets the scenario a cluster that no later one will use.
	s := harness.NewPrivateWith(t, map[string]string{"profiling": "false"})
	s.AddNodes(3)
	f := newFleet(s.Scenario, 3)
	first := s.StartManager()
	f.settle(s.Scenario) // The backup must have the controllers' service accounts, as any real one does.
	s.Must(first.Stop())
	s.Create(f.objects()...)
	s.Must(s.ControlPlane.BackUpEtcd(s.Context()))

	elected := []string{"--leader-elect=true", "--controllers=*,-job,-statefulset"}
	leader := s.StartManager(elected...)
	s.AwaitLog(leader, "Started controller")
	standby := s.StartServed(elected...)
	alone := s.StartManager("--controllers=job,statefulset")
	standby.AwaitAnswer("/readyz", http.StatusOK, "ok")
	f.awaitReady(s.Scenario, 3)
	raiseVersions(s, 1500)
	for _, pod := range s.Pods() {
		s.Edit(pod, func() { pod.Labels["seen"] = "late" })
	}
	f.settle(s.Scenario)
	leader.Kill()
	before := len(podCreates(s.Scenario, "", http.StatusCreated))

	s.Must(s.ControlPlane.RestoreEtcd(s.Context()))

	f.awaitReady(s.Scenario, 3)
	f.settle(s.Scenario)
	harness.Equal(t, "pods", countByApp(s.Pods()), f.each(3))
	harness.Equal(t, "pods created since the restore", len(podCreates(s.Scenario, "", http.StatusCreated))-before, 3*len(f))
	s.Must(standby.Err())
	s.Must(alone.Err())
}

func raiseVersions(s *harness.Private, writes int) {
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{s.ControlPlane.Etcd.URL()}})
	s.Must(err)
	defer etcd.Close()
	for range writes {
		_, err := etcd.Put(s.Context(), "/elsewhere", "")
		s.Must(err)
	}
}
