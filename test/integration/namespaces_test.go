package integration

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/deploy"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestNamespaceOptsInAndIsHandedBackWithNoPodReplaced(t *testing.T) {
	o := newOptInScenario(t, nil)
	if o == nil {
		return
	}
	o.StartWholeStock()
	o.Eventually("stock to run the manifest's own pods, which Pod Security must admit", func() bool {
		return strings.Contains(o.Kubectl("get", "deployment", optInHome, "--namespace="+optInHome), "2/2")
	})
	o.web.create()
	o.web.run("plan", 1, "cannot opt in", "holds no live lease")
	ours := o.startLeader()
	o.web.run("plan", 0, "nothing would change", "can opt in")
	o.web.run("explain deploy/web", 0, "Run by: "+object.StockManager)

	stocks := uidsOf(o.Pods())
	o.GiveTo(ours)
	o.web.stays("v1:4")
	harness.Equal(t, "pods after the label", uidsOf(o.Pods()), stocks)
	o.web.run("explain deploy/web", 0, "Run by: "+object.OurManager, "has opted in")
	ours.AwaitAnswer("/metrics", http.StatusOK, "workload_controller_manager_opted_in_namespaces 2")

	o.web.annotate("steps", "1:manual")
	o.Settle(o.web.object)
	held := o.holdCanary()
	harness.Equal(t, "creators", creators(held), map[string]int{object.StockManager: 3, object.OurManager: 1})
	o.web.run("hand-back", 1, "Deployment/web", "nothing was done")
	o.web.stays("v1:3 v2:1")

	o.web.run("promote deploy/web", 0, "promoted")
	o.web.awaitComplete("v2")
	o.Eventually("our condition to go", func() bool { _, code := o.Subcommand("plan", "--to=stock"); return code == 0 })
	before := uidsOf(o.Pods())
	o.web.run("hand-back", 0, "Removed the label", "Annotated 2 objects")
	o.web.run("explain deploy/web", 0, "Run by: "+object.StockManager)
	o.web.grow(1)
	after := o.AwaitReadyPods(5)
	harness.Equal(t, "creators after the hand-back", creators(after), map[string]int{object.OurManager: 4, object.StockManager: 1})
	harness.Equal(t, "pods that were kept", uidsOf(after.Where(func(pod *corev1.Pod) bool { return before[pod.Name] != "" })), before)

	for _, r := range o.ourRequests() {
		readsAllNamespaces := r.Namespace == "" && slices.Contains([]string{"pods", "replicasets", "deployments", "serviceaccounts"}, r.Resource)
		writesElsewhere := r.IsWrite() && !slices.Contains([]string{"", o.Namespace, "harness"}, r.Namespace) && r.Resource != "leases"
		if readsAllNamespaces || writesElsewhere {
			t.Errorf("a request reached beyond the labelled namespaces: %s", r)
		}
	}
}

func TestPoliciesGiveEachNamespaceToOneManager(t *testing.T) {
	o := newOptInScenario(t, nil)
	if o == nil {
		return
	}
	const stock = "system:serviceaccount:kube-system:replicaset-controller"
	o.Must(o.ControlPlane.EnsureNamespace(o.Context(), optInHome))
	o.Eventually("the policies to come into force", func() bool { return o.mayCreatePod(controlplane.OptInUser, o.Namespace) != "" })

	for _, test := range []struct{ namespace, value, want string }{
		{o.Namespace, "true", "ours"}, {o.Namespace, "false", "stock"}, {o.Namespace, "True", "ours"},
		{o.Namespace, "yes", "stock"}, {o.Namespace, "TRUE", "ours"}, {o.Namespace, "", "stock"},
		{metav1.NamespaceSystem, "true", "stock"}, {optInHome, "true", "stock"},
	} {
		o.Kubectl("label", "--overwrite", "namespace", test.namespace, optInLabel+"="+test.value, "pod-security.kubernetes.io/enforce-")
		o.Eventually(fmt.Sprintf("%s with the value %q to admit only %s", test.namespace, test.value, test.want), func() bool {
			ours, stocks := o.mayCreatePod(controlplane.OptInUser, test.namespace), o.mayCreatePod(stock, test.namespace)
			if test.want == "ours" {
				return ours == "" && strings.Contains(stocks, "keep-stock-out")
			}
			return stocks == "" && strings.Contains(ours, "keep-ours-in")
		})
		namespace, err := o.Client.CoreV1().Namespaces().Get(o.Context(), test.namespace, metav1.GetOptions{})
		o.Must(err)
		harness.Equal(t, "the manager's verdict on "+test.namespace+" with "+test.value, namespaces.OptedIn(namespace), test.want == "ours")
	}

	// The manifest's service account is not the only one that RBAC lets write pods, but it is the only one that the policy confines.
	impostor := o.StartOptIn("--kubeconfig=" + o.Kubeconfig())
	impostor.AwaitAnswer("/readyz?verbose", http.StatusOK, "we do not run as its service account")
	impostor.Kill()

	// A webhook that cannot be reached refuses the dry run before any policy sees it. That must not keep the manager from starting.
	o.Create(&admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "broken"}, Webhooks: []admissionv1.MutatingWebhook{{
		Name: "broken.example.com", ClientConfig: admissionv1.WebhookClientConfig{URL: new("https://" + brokenWebhookAddress(t))},
		SideEffects: new(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Create},
			Rule:       admissionv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"*"}, Resources: []string{"controllerrevisions"}},
		}},
	}}})
	o.Eventually("the webhook to come into force", func() bool {
		revision := &appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Name: "try"}, Data: runtime.RawExtension{Raw: []byte("{}")}}
		_, err := o.Client.AppsV1().ControllerRevisions(optInHome).Create(o.Context(), revision, dryRun())
		return err != nil
	})
	impostor = o.StartOptIn("--kubeconfig=" + o.Kubeconfig())
	impostor.AwaitAnswer("/readyz?verbose", http.StatusOK, "we run as admin, and not as")
	o.startLeader()
}

func TestFlippingTheLabelDuringAScaleUpAndARolloutEndsWithTheRightPods(t *testing.T) {
	o := newOptInScenario(t, nil)
	if o == nil {
		return
	}
	o.StartWholeStock()
	ours := o.startLeader()
	o.web.create()
	o.SetFate(simnode.Ready().After(300 * time.Millisecond))

	// Each side is left with work half done: the label flips as soon as the first pod of a change has come.
	size := 4
	begin := func(change func()) (createdBefore int) {
		createdBefore = len(o.History().Created)
		change()
		o.Eventually("the work to begin", func() bool { return len(o.History().Created) > createdBefore })
		return createdBefore
	}
	grow := func() {
		size += 15
		o.web.grow(size - 4)
	}
	for _, changes := range [][2]func(){{grow, grow}, {func() { o.web.setImage("v2") }, func() { o.web.setImage("v3") }}} {
		sizeBefore := size
		createdBefore := begin(changes[0])
		o.GiveTo(ours)
		awaitRolledOut(o.Scenario, o.web.object, size)
		// A scale-up needs the pods that it adds, and a rollout needs all anew.
		harness.Equal(t, "pods created", len(o.History().Created)-createdBefore, cmp.Or(size-sizeBefore, size))
		if _, ready := ours.Get(o.ControlPlane.Config, "/readyz?verbose"); strings.Contains(ready, "holding back") {
			t.Errorf("stock's writes from before the label hold us back:\n%s", ready)
		}

		// In this direction there can be surplus pods for a moment: stock is let in before its watch shows our last ones.
		begin(changes[1])
		o.SetOptedIn(false)
		o.web.run("hand-back", 0)
		awaitRolledOut(o.Scenario, o.web.object, size)
	}
}

func TestStockWithAnotherIdentityHoldsBackOnlyItsNamespace(t *testing.T) {
	o := newOptInScenario(t, nil)
	if o == nil {
		return
	}
	o.StartWholeStock("--use-service-account-credentials=false", "--kubeconfig="+o.Kubeconfig())
	ours := o.startLeader()
	o.web.create()
	o.web.run("plan", 1, "its writes carry another identity")

	// Stock has been at work in this namespace and in ours, and none of that counts.
	o.GiveTo(ours)
	ours.AwaitAnswer("/metrics", http.StatusOK, `held_back_namespaces{controller="replicaset-controller"} 0`)

	o.web.grow(2)
	ours.AwaitAnswer("/readyz?verbose", http.StatusOK, "standing down in namespace "+o.Namespace+" until")
	ours.AwaitAnswer("/metrics", http.StatusOK, `held_back_namespaces{controller="replicaset-controller"} 1`)
	o.AwaitReadyPods(6)
	o.Eventually("explain to name stock", func() bool {
		// managedFields count in whole seconds, so only a write well after the label shows as one.
		o.web.annotate("handed-back", time.Now().String())
		printed, _ := o.Subcommand("explain", "deploy/web")
		return strings.Contains(printed, "does not keep it out")
	})

	o.SetOptedIn(false)
	ours.AwaitAnswer("/metrics", http.StatusOK, `held_back_namespaces{controller="replicaset-controller"} 0`)
}

func TestOptInHoldsBackUnlessThePoliciesAreAsShipped(t *testing.T) {
	o := newOptInScenario(t, map[string]string{"steps": "1:manual"})
	if o == nil {
		return
	}
	o.StartWholeStock()
	ours := o.startLeader()
	o.GiveTo(ours)
	o.web.create()
	held := uidsOf(o.holdCanary())

	const oursIn, stockOut = optInHome + "-keep-ours-in", optInHome + "-keep-stock-out"
	for _, harm := range []struct {
		kubectl []string
		cause   string
	}{
		{[]string{"delete", "validatingadmissionpolicybinding", oursIn}, "ValidatingAdmissionPolicyBinding " + oursIn + " does not exist"},
		{[]string{"patch", "validatingadmissionpolicy", stockOut, "--patch", `{"spec":{"failurePolicy":"Ignore"}}`}, stockOut + " differs"},
	} {
		o.Kubectl(harm.kubectl...)
		ours.AwaitAnswer("/readyz?verbose", http.StatusOK, harm.cause)
		ours.AwaitAnswer("/metrics", http.StatusOK, `held_back{cause="policy",controller="deployment-controller"} 1`)
		o.Eventually("explain to name the cause and the way out", func() bool {
			printed, _ := o.Subcommand("explain")
			return containsAll(printed, []string{"no pod is replaced", harm.cause, "hand-back -n " + o.Namespace})
		})
		o.Install()
		o.GiveTo(ours)
		o.web.stays("v1:3 v2:1")
	}
	harness.Equal(t, "pods", uidsOf(o.Pods()), held)

	// Deleting the whole manifest, with the namespace still labelled, leaves stock working there.
	manifest := filepath.Join(t.TempDir(), "manifest.yaml")
	o.Must(os.WriteFile(manifest, []byte(deploy.OptInNamespaces()), 0o600))
	o.Tolerate(func(r controlplane.Request) bool { return r.User == controlplane.OptInUser })
	o.Kubectl("delete", "--wait=false", "--namespace="+optInHome, "--filename="+manifest)
	o.web.awaitComplete("v2")
	o.web.run("explain deploy/web", 0, "Run by: "+object.StockManager, "LabelIgnored")
}

func TestRolloutsThatStockFinishedStayFinishedAfterOptingInAgain(t *testing.T) {
	o := newOptInScenario(t, nil)
	if o == nil {
		return
	}
	o.StartWholeStock()
	ours := o.startLeader()
	o.GiveTo(ours)
	o.AddNodes(3)
	workloads := fleet{}
	for _, state := range []string{"held", "aborted"} {
		recreate := harness.Deployment(state+"-recreate", 3)
		recreate.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		for _, workload := range []client.Object{
			recreate, harness.Deployment(state+"-rolling", 3), harness.StatefulSet(state+"-set", 3), harness.DaemonSet(state+"-daemon", o.OnOwnNodes()),
		} {
			workload.SetAnnotations(prefixed(map[string]string{"steps": "1:manual"}))
			workloads[workload.GetName()] = workload
		}
	}
	o.Create(workloads.objects()...)
	workloads.awaitReady(o.Scenario, 3)
	for _, workload := range workloads {
		o.Edit(workload, func() { templateOf(workload).Spec.Containers[0].Image = "v2" })
	}
	for name, workload := range workloads {
		if o.AwaitEvent(workload, "RolloutHeld", ""); strings.HasPrefix(name, "aborted") {
			o.Edit(workload, func() { workload.GetAnnotations()[ourPrefix+"abort"] = "revision=2" })
			o.AwaitEvent(workload, "RolloutAborted", "")
		}
	}

	o.web.run("hand-back --force", 0)
	for _, workload := range workloads {
		awaitRolledOut(o.Scenario, workload, 3)
	}
	finished, created := uidsOf(o.Pods()), len(o.History().Created)
	o.GiveTo(ours)
	o.Eventually("our conditions to go", func() bool {
		return !strings.Contains(o.Kubectl("get", "deploy,sts,ds", "--output=json"), "Revision 2 ")
	})
	o.Settle(&appsv1.Deployment{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{})
	harness.Equal(t, "pods", uidsOf(o.Pods()), finished)
	harness.Equal(t, "pods ever created", len(o.History().Created), created)
}

func TestOptInThatMayNotListJobsHoldsOnlyTheCheck(t *testing.T) {
	o := newOptInScenario(t, map[string]string{"steps": "1:0s", "check": checkName})
	if o == nil {
		return
	}
	o.Tolerate(func(r controlplane.Request) bool { return r.Resource == "jobs" || r.Resource == "cronjobs" })
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: optInHome}}
	o.Edit(role, func() {
		role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.APIGroups, "batch") })
	})
	o.StartWholeStock()
	o.GiveTo(o.startLeader())
	w := withCheck(o.web)
	w.release()
	w.awaitWeb("v1:3 v2:1")
	o.Kubectl("scale", w.name(), "--replicas=8")
	w.awaitWeb("v1:7 v2:1")
	w.run("abort "+w.name(), 0)
	w.awaitWeb("v1:8")
}

func TestOptInStandbyTakesOverAndHandBackWorksWhileAllAreDown(t *testing.T) {
	o := newOptInScenario(t, map[string]string{"steps": "1:manual"})
	if o == nil {
		return
	}
	o.StartWholeStock()
	leader := o.startLeader()
	standby := o.StartOptIn()
	standby.AwaitAnswer("/readyz?verbose", http.StatusOK, "standing by")
	o.GiveTo(leader)
	o.web.create()
	held := o.holdCanary()

	o.Must(leader.Stop())
	o.Delete(held.WithImage("v1")[0])
	o.Eventually("a replacement", func() bool { return len(o.History().Created) == 6 })
	o.web.stays("v1:3 v2:1")

	o.Must(standby.Stop())
	o.web.run("explain deploy/web", 0, "NoController", "holds no live lease", "hand-back -n "+o.Namespace)
	o.web.run("hand-back", 1, "no rollout can end while", "--force")
	o.web.run("hand-back --force", 0, "Removed the label")
	o.web.awaitComplete("v2")
}

func TestStaticPodAndOptInDoNotRunTogether(t *testing.T) {
	o := newOptInScenario(t, nil)
	if o == nil {
		return
	}
	ours := o.startLeader()

	// A frozen manager keeps its lease for a while, which the static pod must heed.
	o.Must(ours.Signal(syscall.SIGSTOP))
	static := o.StartServed("--leader-elect=true")
	static.AwaitAnswer("/readyz?verbose", http.StatusOK, "deployment-controller ok: holding back: a manager with --opt-in-namespaces")
	static.AwaitAnswer("/readyz?verbose", http.StatusOK, "job-controller ok\n")
	ours.Kill()

	// A live one gives way, so that the cluster is not left with neither.
	o.Kubectl("delete", "lease", optInHome, "--namespace="+optInHome)
	o.Must(static.Stop())
	ours = o.startLeader()
	static = o.StartServed("--leader-elect=true")
	ours.AwaitAnswer("/readyz?verbose", http.StatusOK, "holding back: a manager for the whole cluster")
	o.web.create()
	o.SetOptedIn(true)
	o.web.run("explain deploy/web", 0, "NoController", "a manager for the whole cluster")
	o.SetOptedIn(false)

	o.Must(static.Stop())
	ours.AwaitAnswer("/readyz?verbose", http.StatusOK, "deployment-controller ok\n")
}
