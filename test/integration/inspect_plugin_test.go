package integration

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// laptop has kubectl, the plugin and its completion on its PATH, and an administrator's kubeconfig.
type laptop struct {
	*harness.Private
	t       *testing.T
	kubectl string
	env     []string
}

func newLaptop(t *testing.T, s *harness.Private) laptop {
	ours, _ := bothBinaries(t)
	programs, err := controlplane.FindPrograms(t.Context())
	s.Must(err)
	// The leases of an earlier scenario on this cluster would name managers that are gone.
	s.Kubectl("delete", "lease", "-n", metav1.NamespaceSystem, "--ignore-not-found", object.OurManager, object.StockManager)
	path := filepath.Dir(ours) + string(os.PathListSeparator) + filepath.Dir(programs.Kubectl())
	return laptop{s, t, programs.Kubectl(), []string{"PATH=" + path, "HOME=" + t.TempDir(), "KUBECONFIG=" + s.ControlPlane.Kubeconfig}}
}

// says runs kubectl once, and reports whether it exits with code and prints all of wanted.
func (l laptop) says(args string, code int, wanted ...string) (text string, ok bool) {
	// A watch has no end of its own.
	ctx, cancel := context.WithTimeout(l.t.Context(), 2*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, l.kubectl, strings.Fields(args)...)
	command.Env = l.env
	printed, _ := command.CombinedOutput()
	return string(printed), command.ProcessState.ExitCode() == code && containsAll(string(printed), wanted)
}

// expect runs the plugin in the scenario's namespace, and returns what it printed.
func (l laptop) expect(args string, code int, wanted ...string) string {
	l.t.Helper()
	text, ok := l.says("workloads -n "+l.Namespace+" "+args, code, wanted...)
	if !ok {
		l.t.Fatalf("%s should exit with %d and say %q:\n%s", args, code, wanted, text)
	}
	l.t.Logf("%s\n%s", args, text)
	return text
}

// follow finds the "Try: kubectl" suggestion in text that contains words, and runs it with the flags added.
func (l laptop) follow(text, words string, flags ...string) {
	l.t.Helper()
	for line := range strings.Lines(text) {
		if _, suggestion, found := strings.Cut(line, "Try: kubectl "); found && strings.Contains(line, words) {
			if printed, ok := l.says(suggestion+strings.Join(flags, " "), 0); !ok {
				l.t.Fatalf("kubectl %s: %s", suggestion, printed)
			}
			return
		}
	}
	l.t.Fatalf("%q is not suggested:\n%s", words, text)
}

func TestThePluginFindsASafeWayBack(t *testing.T) {
	if harness.NotForStock(t, "it starts both managers itself") {
		return
	}
	s := harness.NewPrivate(t)
	l := newLaptop(t, s)
	ours := s.StartOurs()
	failToPull(s.Scenario)
	web := harness.Deployment("web", 2)
	web.Annotations, web.Spec.Strategy = map[string]string{optin.AbortOnFailure: "true"}, appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	s.Create(web)
	l.expect("explain deploy/web --watch", 0, "Healthy: 2 wanted, 2 updated, 2 available")
	l.expect("explain deploy/web", 0, "Run by: workload-controller-manager")
	l.expect("plan --to stock", 0, "Checked 1 workload")

	releaseWithDeadline(s.Scenario, web, "typo", 3*time.Second)
	l.expect("explain deploy/web --watch", 1, "Health: Failed")
	s.Eventually("the old pods to serve again", func() bool {
		_, ok := l.says("workloads explain -A", 0, s.Namespace+"/Deployment/web", "2 wanted, 0 updated, 2 available", "RolloutAborted")
		return ok
	})
	text := l.expect("plan --to stock", 1, "replicas=0", "it deletes every pod (2 available now)")
	l.follow(text, "rollout undo")
	s.Edit(web, func() { web.Spec.ProgressDeadlineSeconds = new(int32(600)) })
	l.expect("explain --watch", 0, "Healthy: 1 workload")
	l.expect("plan --to stock", 0, "none depends on our annotations")

	s.Must(ours.Stop())
	s.Kubectl("scale", "deploy/web", "--replicas=3")
	l.expect("explain deploy/web", 0, "Status is behind", "replicas=3 (ScaleUp")
	s.StartStock()
	l.expect("explain deploy/web --watch", 0, "3 available")
	l.expect("plan -n nonesuch", 2, `namespace "nonesuch" not found`)
}

func TestThePluginCuresAStuckStatefulSetAndExplainsADrain(t *testing.T) {
	s := harness.NewPrivate(t)
	l := newLaptop(t, s)
	asReader(t, s)
	asUser := " --as=" + s.Namespace
	s.StartStock()
	failToPull(s.Scenario)
	s.Create(harness.StatefulSet("db", 2))
	l.expect("explain sts/db --watch"+asUser, 0)
	s.Kubectl("set", "image", "sts/db", "main=typo")
	s.Eventually("the typo to be found", func() bool {
		_, ok := l.says("workloads explain -n "+s.Namespace+asUser, 0, "StatefulSet/db  Degraded", "ImagePullBackOff")
		return ok
	})
	l.follow(l.expect("explain pod/db-0", 0, "belongs to\nStatefulSet", "image typo"), "rollout undo")
	l.expect("explain sts/db --watch"+asUser, 1, "StuckPod", "Run by: kube-controller-manager", "leases in kube-system may not be listed")
	// kubectl's own wait can miss the deletion of a pod that comes back at once under its name, and then never ends.
	l.follow(l.expect("explain sts/db", 0), "delete pod db-1", "--wait=false")
	s.AwaitPods("no pod with the typo", func(pods harness.Pods) bool { return len(pods.WithImage("typo")) == 0 })
	l.expect("explain pod/db-0 --watch", 0, "2 available")
	l.expect("explain -l app=nonesuch --watch", 2, "no workload or pod to follow")

	pod := s.Pods()[0]
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: &metav1.LabelSelector{}, MaxUnavailable: new(intstr.FromInt32(0)),
	}}
	s.Create(budget)
	s.EditStatus(budget, func() {
		budget.Status = policyv1.PodDisruptionBudgetStatus{ObservedGeneration: budget.Generation, ExpectedPods: 2, CurrentHealthy: 2, DesiredHealthy: 2}
	})
	l.expect("explain node/"+pod.Spec.NodeName, 0, "blocked by a budget: "+s.Namespace+"/"+pod.Name, "2 must stay so")
	l.expect("explain node/"+pod.Spec.NodeName+asUser, 0, "blocked by a budget", "pods of other namespaces: Forbidden")
	if err := s.Client.PolicyV1().Evictions(s.Namespace).Evict(t.Context(), &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: pod.Name}}); !apierrors.IsTooManyRequests(err) {
		t.Errorf("the eviction was not blocked: %v", err)
	}

	for args, want := range map[string]string{"explain -n " + s.Namespace + " sts/": "sts/db\n", "explain -n " + s.Namespace + " pod db": "db-1\n", "explain -n kube-s": "kube-system\n"} {
		if text, ok := l.says("__complete workloads "+args, 0, want); !ok {
			t.Errorf("kubectl completes %q with:\n%s", args, text)
		}
	}
}
