package integration

import (
	"net/http"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestServerThatBecomesNewerThanOurTypesIsReported(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewProxied(t)
	m := s.StartServed()
	s.Create(harness.ReplicaSet("web", 1))
	s.AwaitReadyPods(1)
	m.AwaitAnswer("/metrics", http.StatusOK, "workload_controller_manager_server_newer 0")

	s.Proxy.ClaimVersion("v1.99.0")
	s.Proxy.BreakWatches()

	s.AwaitLog(m.Manager, "the API server is 1.99")
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, "[+]server-version ok: the API server is 1.99")
	m.AwaitAnswer("/metrics", http.StatusOK, "workload_controller_manager_server_newer 1")
}

// newerField is what a server of 1.99 keeps beside the image "newer", and our types lack.
const newerField = "containers[0].newerField"

func startOnNewerServer(s *harness.Proxied) {
	s.Proxy.ClaimVersion("v1.99.0")
	// A struct that nobody has filled in is there in every object, and loses nothing.
	s.Proxy.RewriteJSON(`"image":"newer"`, `"image":"newer","newerField":"on","newerStruct":{}`)
	s.StartServed()
}

func TestTemplateWithANewerFieldGetsNoPod(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewProxied(t)
	newer := harness.Image("newer")
	cronJob, _ := overdueCronJob(s.Scenario)
	s.Edit(cronJob, func() { newer(&cronJob.Spec.JobTemplate.Spec.Template) })
	resumeCronJob(s.Scenario, cronJob)
	owners := []client.Object{
		harness.ReplicaSet("rs", 1, newer), harness.ReplicationController("rc", 1, newer), harness.Job("job", 1, 1, newer),
		harness.Deployment("deployment", 1, newer), harness.StatefulSet("sts", 1, newer), harness.DaemonSet("ds", newer),
	}
	s.Create(append(owners, harness.Deployment("plain", 1))...)
	startOnNewerServer(s)

	for _, owner := range append(owners, cronJob) {
		event := s.AwaitEvent(owner, "UnknownField", newerField)
		harness.Equal(t, "it names an empty struct", strings.Contains(event.Message, "newerStruct"), false)
	}
	s.AwaitReadyPods(1)
	s.Settle(owners[0], append(owners[1:], cronJob)...)
	harness.Equal(t, "pods created", len(s.History().Created), 1)
}

func TestReleaseWithANewerFieldReplacesNoPod(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewProxied(t)
	startOnNewerServer(s)
	web, db := harness.Deployment("web", 2), harness.StatefulSet("db", 2)
	web.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	s.Create(web, db)
	serving := s.AwaitReadyPods(4)
	release := func(image string) {
		s.Edit(web, func() { web.Spec.Template.Spec.Containers[0].Image = image })
		s.Edit(db, func() { db.Spec.Template.Spec.Containers[0].Image = image })
	}

	release("newer")
	s.AwaitEvent(web, "UnknownField", newerField)
	s.AwaitEvent(db, "UnknownField", newerField)
	s.Settle(web, db)
	harness.Equal(t, "pods that still serve", len(among(s.Pods().Active(), serving)), 4)
	s.Await(web, "a status that does not claim the release", func() bool { return web.Status.ObservedGeneration < web.Generation })

	release("v2")
	s.AwaitPods("all updated", func(pods harness.Pods) bool { return len(pods.Ready().WithImage("v2")) == 4 })
}

func TestAbortToATemplateWithANewerFieldDeletesNoPod(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	t.Parallel()
	for _, kind := range allKinds() {
		t.Run(kind, func(t *testing.T) {
			s := harness.NewProxied(t)
			first := s.StartServed()
			w := newSteppedWorkload(t, s.Scenario, kind, withSteps("all:manual"))
			w.setBounds(updateBounds{maxSurge: "0", maxUnavailable: "4"})
			w.template().Spec.Containers[0].Image = "newer"
			w.Create(w.object)
			w.awaitComplete("newer")
			w.holdAt("v2:4")
			s.Must(first.Stop())
			startOnNewerServer(s)

			stop := w.keepsItsPods()
			w.run("abort "+w.name(), 0)
			w.awaitWarning("UnknownField", newerField)
			w.stays("v2:4")
			stop()
		})
	}
}
