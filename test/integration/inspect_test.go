package integration

import (
	"encoding/json"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// asReader returns a function that runs our binary as a user who may only list, and only in the scenario's namespace.
func asReader(t *testing.T, s *harness.Private) func(args ...string) (string, int) {
	ours, _ := bothBinaries(t)
	_, kubeconfig, err := s.ControlPlane.AddUser(s.Namespace)
	s.Must(err)
	name := metav1.ObjectMeta{Name: "reader"}
	s.Create(
		&rbacv1.Role{ObjectMeta: name, Rules: []rbacv1.PolicyRule{{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"list"}}}},
		&rbacv1.RoleBinding{ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "reader"}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: s.Namespace}}},
	)
	return func(args ...string) (string, int) {
		return output(t, ours, append([]string{args[0], "--kubeconfig", kubeconfig, "-n", s.Namespace}, args[1:]...)...)
	}
}

func TestExplainFindsRootCausesOnStocksCluster(t *testing.T) {
	s := harness.NewPrivate(t)
	run := asReader(t, s)
	s.StartStock()
	fates := map[string]simnode.Fate{"typo": simnode.ImagePullFailure(), "huge": simnode.Unschedulable(), "buggy": simnode.CrashLoop(), "failing": simnode.Exit(3)}
	s.SetFateFunc(func(pod *corev1.Pod) simnode.Fate { return fates[harness.ImageOf(pod)] })
	noAccount := func(template *corev1.PodTemplateSpec) { template.Spec.ServiceAccountName = "missing" }
	paused := harness.Deployment("paused", 1)
	paused.Spec.Paused = true
	s.Create(harness.Deployment("web", 2), paused, harness.ReplicaSet("big", 1, harness.Image("huge")),
		harness.ReplicationController("old", 1, noAccount), harness.StatefulSet("db", 2, harness.Image("buggy")),
		harness.Job("refused", 1, 1, noAccount), harness.Job("failing", 1, 1, harness.Image("failing")), harness.CronJob("yearly", "0 0 1 1 *"))
	s.Kubectl("rollout", "status", "deploy/web")
	s.Kubectl("set", "image", "deploy/web", "main=typo")

	for workload, wanted := range map[string][]string{
		"deploy/web": {"revision 2", "2 ready", "maxSurge (1)", "ImagePullBackOff"}, "deploy/paused": {"resumed"},
		"rs/big": {"Unschedulable", "nodes are available"}, "rc/old": {"create Pod old-*", `serviceaccount "missing" not found`},
		"sts/db": {"OrderedReady", "CrashLoopBackOff"}, "job/refused": {`serviceaccount "missing" not found`},
		"job/failing": {"back-off", "exited with code 3"}, "cj/yearly": {"next run"},
	} {
		s.Eventually(workload+" to be explained by "+strings.Join(wanted, ", "), func() bool {
			text, code := run("explain", workload)
			if code != 0 || !containsAll(text, wanted) {
				return false
			}
			t.Log(text)
			return !strings.Contains(text, "\x1b")
		})
	}
	if text, _ := run("explain", "deployment", "web", "-o", "json"); !json.Valid([]byte(text)) {
		t.Errorf("not JSON: %s", text)
	}
	if text, code := run("explain", "deploy/nope"); code == 0 || !strings.Contains(text, "not found") {
		t.Errorf("a missing object gives %d: %s", code, text)
	}
}

func TestPlanListsWhatATakeoverWouldDo(t *testing.T) {
	s := harness.NewPrivate(t)
	ours, _ := bothBinaries(t)
	run := func(args ...string) (string, int) {
		return output(t, ours, append(args, "--kubeconfig", s.ControlPlane.Kubeconfig)...)
	}
	s.AddNodes(2)
	stock := s.StartStock()
	createSettledWorkloads(s)
	s.Settle(&appsv1.Deployment{}, &appsv1.DaemonSet{}, &appsv1.StatefulSet{}, &batchv1.Job{})
	s.Must(stock.Stop())
	if text, code := run("plan", "-n", s.Namespace); code != 0 || !strings.Contains(text, ": nothing would change.\n") {
		t.Errorf("on a settled cluster, %d:\n%s", code, text)
	}

	s.Kubectl("scale", "deploy/settled-deploy", "sts/settled-sts", "--replicas=3")
	text, code := run("plan")
	if code != 1 || !strings.Contains(text, "replicas=3") || !strings.Contains(text, "create PersistentVolumeClaim data-settled-sts-2") {
		t.Errorf("after a scale-up, %d:\n%s", code, text)
	}
	if text, code := run("plan", "--context", "nope"); code != 2 {
		t.Errorf("with an unknown context, %d: %s", code, text)
	}
	if text, _ := output(t, ours, "__complete", "explain", "--kubeconfig", s.ControlPlane.Kubeconfig, "-n", s.Namespace, "sts/"); !strings.Contains(text, "sts/settled-sts\n") {
		t.Errorf("completion offers:\n%s", text)
	}
	if text, _ := run("explain", "ds/settled-ds", "-n", s.Namespace); !strings.Contains(text, "2 ready") {
		t.Errorf("the DaemonSet is explained as:\n%s", text)
	}
}
