package integration

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const (
	optInLabel = ourPrefix + "managed"
	optInHome  = "workload-controller-manager"
)

// optInScenario has the shipped manifest, and a Deployment web that is not created yet.
type optInScenario struct {
	*harness.OptIn
	t   *testing.T
	web *steppedWorkload
}

// newOptInScenario returns nil if stock is under test.
func newOptInScenario(t *testing.T, annotations map[string]string) *optInScenario {
	if harness.NotForStock(t, aboutOurProcess) {
		return nil
	}
	o := harness.NewOptIn(t)
	return &optInScenario{OptIn: o, t: t, web: newSteppedWorkload(t, o.Scenario, kindDeployment, annotations)}
}

// startLeader starts ours, and waits until it leads.
func (o *optInScenario) startLeader() *harness.Served {
	ours := o.StartOptIn()
	o.AwaitLog(ours.Manager, `"Started controller" controller="deployment-controller"`)
	return ours
}

// holdCanary rolls web out as far as one pod of v2, which needs the step 1:manual.
func (o *optInScenario) holdCanary() harness.Pods {
	o.web.setImage("v2")
	o.web.awaitHold("1")
	return o.web.awaitImages("v1:3 v2:1")
}

// creators counts pods by the field manager that created them.
func creators(pods harness.Pods) map[string]int {
	counts := map[string]int{}
	for _, pod := range pods {
		counts[object.Creator(pod)]++
	}
	return counts
}

// ourRequests returns the requests of the manifest's service account.
func (o *optInScenario) ourRequests() []controlplane.Request {
	return slices.DeleteFunc(o.Requests(), func(r controlplane.Request) bool { return r.User != controlplane.OptInUser })
}

// mayCreatePod tries a dry run as user, and returns the server's refusal or "".
func (o *optInScenario) mayCreatePod(user, namespace string) string {
	output, err := o.TryKubectl("run", "try", "--image=v1", "--dry-run=server", "--as="+user, "--namespace="+namespace)
	if err == nil {
		return ""
	}
	return output + err.Error()
}

// brokenWebhookAddress returns an address on loopback at which no call of a webhook succeeds.
func brokenWebhookAddress(t *testing.T) string {
	server := httptest.NewServer(http.NotFoundHandler()) // It speaks no TLS.
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}
