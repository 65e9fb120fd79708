package integration

import (
	"net/http"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestFaultResourceThatCannotBeListedStopsOnlyItsControllers(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}, Rules: []rbacv1.PolicyRule{{
		Verbs: []string{"*"}, APIGroups: []string{"*"},
		Resources: strings.Fields("pods events leases deployments replicasets jobs */status */finalizers"),
	}}}
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: role.ObjectMeta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: s.Namespace}},
	}
	s.Create(role, binding)
	t.Cleanup(func() { s.Delete(binding) })
	_, kubeconfig, err := s.ControlPlane.AddUser(s.Namespace)
	s.Must(err)
	m := s.StartServed("--kubeconfig="+kubeconfig, "--use-service-account-credentials=false",
		"--controllers=deployment,replicaset,job,ttl-after-finished,cronjob",
		"--authentication-kubeconfig="+s.ControlPlane.ManagerKubeconfig, "--authorization-kubeconfig="+s.ControlPlane.ManagerKubeconfig)

	// Neither CronJobs nor nodes can be listed, which the TTL and ReplicaSet controllers read too.
	d, job := harness.Deployment("web", 2), harness.Job("once", 1, 1)
	job.Spec.TTLSecondsAfterFinished = new(int32(0))
	s.Create(d, job)
	s.Await(d, "2 ready", func() bool { return d.Status.ReadyReplicas == 2 })
	s.Await(job, "deleted after its TTL", func() bool { return job.DeletionTimestamp != nil })
	s.Edit(job, func() { job.Finalizers = nil })
	m.AwaitAnswer("/readyz", http.StatusInternalServerError, "[-]cronjob-controller failed: cannot list and watch cronjobs")
	m.AwaitAnswer("/readyz", http.StatusInternalServerError, `cannot list resource "cronjobs"`)
	m.AwaitAnswer("/readyz", http.StatusInternalServerError, "[+]deployment-controller ok")

	cronJob, _ := overdueCronJob(s.Scenario)
	resumeCronJob(s.Scenario, cronJob)
	s.Edit(role, func() { role.Rules[0].Resources = append(role.Rules[0].Resources, "cronjobs", "nodes") })
	s.Await(cronJob, "a run", func() bool { return len(s.History().Created.WithLabel("app", "nightly")) > 0 })
	m.AwaitAnswer("/readyz?verbose", http.StatusOK, "[+]caches ok: cannot list and watch")
}
