package integration

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestPortIsOpenOnlyForHealth(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	m := s.StartServed("--logging-format=json", "--cluster-name=x", "--allocate-node-cidrs", "--feature-gates=JobManagedBy=true",
		"--controllers=*,bootstrapsigner,tokencleaner")
	job := harness.Job("once", 1, 1)
	s.Create(job)
	s.Await(job, "complete", func() bool { return job.Status.CompletionTime != nil })

	stranger, _, err := s.ControlPlane.AddUser("stranger")
	s.Must(err)
	for path, want := range map[string]int{
		"/healthz": http.StatusOK, "/livez": http.StatusOK, "/readyz": http.StatusOK,
		"/metrics": http.StatusForbidden, "/debug/pprof/": http.StatusForbidden,
	} {
		anonymous, _ := m.Get(nil, path)
		unprivileged, _ := m.Get(stranger, path)
		admin, _ := m.Get(s.ControlPlane.Config, path)
		harness.Equal(t, path+" for nobody, a stranger and an administrator", []int{anonymous, unprivileged, admin}, []int{want, want, http.StatusOK})
	}
	for _, metric := range []string{
		`workqueue_depth{name="job"}`, `workqueue_adds_total{name="job_orphan_pod"}`, "rest_client_requests_total{",
		"job_controller_jobs_finished_total{", "cronjob_controller_job_creation_skew_duration_seconds_count", "process_cpu_seconds_total",
	} {
		m.AwaitAnswer("/metrics", http.StatusOK, metric)
	}

	s.Must(m.Stop())
	var ignored []string
	for line := range strings.Lines(m.Log()) {
		var entry struct {
			Msg                string
			Flags, Controllers []string
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Fatalf("not JSON: %s", line)
		}
		if strings.HasPrefix(entry.Msg, "Ignoring") {
			ignored = append(append(ignored, entry.Flags...), entry.Controllers...)
		}
	}
	harness.Equal(t, "reported as ignored", ignored, []string{"--allocate-node-cidrs", "--cluster-name", "--feature-gates", "bootstrapsigner", "tokencleaner"})
}

func TestReadinessNamesForbiddenWrites(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	s.Tolerate(func(r controlplane.Request) bool { return r.User == controlplane.ManagerUser })
	m := s.StartServed("--use-service-account-credentials=false")
	s.Create(harness.ReplicaSet("web", 1))
	m.AwaitAnswer("/readyz", http.StatusInternalServerError, `User "system:kube-controller-manager" cannot`)
	m.AwaitAnswer("/metrics", http.StatusOK, `workload_controller_manager_ready{check="replicaset-controller"} 0`)
	m.AwaitAnswer("/livez", http.StatusOK, "ok")

	binding := &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "manager"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: controlplane.ManagerUser}},
	}
	s.Create(binding)
	s.AwaitReadyPods(1)
	m.AwaitAnswer("/readyz", http.StatusOK, "ok")
}

func TestReadinessIgnoresQuota(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	m := s.StartServed()
	s.SetPodQuota(0)
	rs := harness.ReplicaSet("web", 1)
	s.Create(rs)
	s.AwaitEvent(rs, "FailedCreate", "quota")
	code, body := m.Get(nil, "/readyz")
	harness.Equal(t, body, code, http.StatusOK)
}

func TestReadinessNamesUnsyncedCaches(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	_, blind, err := s.ControlPlane.AddUser("may-not-list")
	s.Must(err)
	m := s.StartServed("--kubeconfig="+blind, "--controllers=replicaset",
		"--authentication-kubeconfig="+s.ControlPlane.ManagerKubeconfig, "--authorization-kubeconfig="+s.ControlPlane.ManagerKubeconfig)
	m.AwaitAnswer("/readyz", http.StatusInternalServerError, "not yet listed: nodes, pods, replicasets")
}

func TestUnreachableServerIsRetried(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	s.Create(harness.ReplicaSet("web", 1))
	s.Must(s.ControlPlane.StopAPIServer())
	m := s.StartServed()
	s.AwaitLog(m.Manager, "Cannot reach the API server; will retry")
	s.Must(s.ControlPlane.StartAPIServer(s.Context()))
	s.AwaitReadyPods(1)
	m.AwaitAnswer("/readyz", http.StatusOK, "ok")
}
