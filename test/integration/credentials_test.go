package integration

import (
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/faultproxy"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestManagersExitWhenTheirCredentialsAreRejected(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewProxied(t)
	managers := map[string]*controlplane.Manager{"the leader": s.StartManager(electing(s.Namespace, "--controllers=job")...)}
	s.AwaitLog(managers["the leader"], "Started controller")
	managers["a standby"] = s.StartManager(electing(s.Namespace, "--controllers=job")...)
	s.AwaitLog(managers["a standby"], "to acquire leader lease")
	managers["an idle one without election"] = s.StartManager("--leader-elect=false", "--controllers=cronjob")
	s.AwaitLog(managers["an idle one without election"], "Started controller")

	s.Proxy.SetRule(func(faultproxy.Request) faultproxy.Fault { return faultproxy.Unauthorized })
	managers["one that never got in"] = s.StartManager()
	s.Eventually("the leader to lose its lease", func() bool { return managers["the leader"].Err() != nil })
	for name, manager := range managers {
		s.Eventually(name+" to exit", func() bool { return manager.Err() != nil })
		harness.Equal(t, "the exit code of "+name, manager.Wait().ExitCode(), 1)
		s.AwaitLog(manager, "exiting, so that a restart reads them anew")
	}
}
