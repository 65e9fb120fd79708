package integration

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/faultproxy"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const onlyDisruption = "--controllers=disruption"

// awaitBudgetController returns once a new budget has its status, which shows that the controller has started.
func awaitBudgetController(s *harness.Scenario) {
	canary := minAvailable("canary", "1")
	s.Create(canary)
	awaitBudget(s, canary, "0/1/0 allows 0: InsufficientPods")
	s.Delete(canary)
}

// grantWithoutDeleting does the first half of an eviction, as a server does that stops in the middle of one.
func grantWithoutDeleting(s *harness.Scenario, budget *policyv1.PodDisruptionBudget, pod *corev1.Pod, at time.Time) {
	s.EditStatus(budget, func() {
		budget.Status.DisruptionsAllowed--
		budget.Status.DisruptedPods = map[string]metav1.Time{pod.Name: metav1.NewTime(at)}
	})
}

func TestTakeoverOfBudgetsAllowsNoExtraEviction(t *testing.T) {
	s := harness.NewPrivate(t)
	pods, budget := createBarePods(s.Scenario, "a", "b", "c", "d"), minAvailable("web", "2")
	s.Create(budget)
	manager := s.StartStock(onlyDisruption)
	awaitBudget(s.Scenario, budget, "4/2/4 allows 2: SufficientPods")
	s.Must(manager.Stop())
	// Both evictions happen while nobody keeps the status, and one is still under way.
	grantWithoutDeleting(s.Scenario, budget, pods[0], time.Now().Add(time.Hour))
	harness.Equal(t, "answer", evict(s.Scenario, pods[1]), http.StatusCreated)
	s.AwaitGone(pods[1])

	var settled string
	for _, start := range []func(...string) *controlplane.Manager{s.StartOurs, s.StartStock, s.StartOurs} {
		s.Must(manager.Stop())
		manager = start(onlyDisruption)
		awaitBudgetController(s.Scenario)
		awaitBudget(s.Scenario, budget, "2/2/3 allows 0: InsufficientPods")
		s.Await(budget, "only the eviction that is under way", func() bool { return len(budget.Status.DisruptedPods) == 1 })
		harness.Equal(t, "answer", evict(s.Scenario, pods[2]), http.StatusTooManyRequests)
		if settled != "" {
			harness.Equal(t, "the budget's version", budget.ResourceVersion, settled)
		}
		settled = budget.ResourceVersion
	}
	ours, _ := bothBinaries(t)
	for command, want := range map[string]string{"plan " + onlyDisruption: "Checked", "explain pdb/web": "1 unhealthy, evicted but not yet deleted: a"} {
		text, code := output(t, ours, append(strings.Fields(command), "--kubeconfig", s.ControlPlane.Kubeconfig, "-n", s.Namespace)...)
		if code != 0 || !strings.Contains(text, want) {
			t.Errorf("%s exits with %d:\n%s", command, code, text)
		}
	}
	harness.Equal(t, "ours held back", strings.Contains(manager.Log(), "Holding back"), false)

	// Stock returns unannounced. Ours is frozen meanwhile, so that stock is the one to write.
	s.Must(manager.Signal(syscall.SIGSTOP))
	s.StartStock(onlyDisruption)
	awaitBudgetController(s.Scenario)
	s.Must(manager.Signal(syscall.SIGCONT))
	s.AwaitLog(manager, "wrote the status of PodDisruptionBudget")
}

func TestBudgetOutlastsLostRepliesAndALaggingWatch(t *testing.T) {
	if harness.NotForStock(t, "stock counts an evicted pod as healthy again if its watch is two minutes behind") {
		return
	}
	s := harness.NewProxied(t)
	pods, budget := createBarePods(s.Scenario, "a", "b", "c"), minAvailable("web", "2")
	s.Create(budget)
	// An unknown outcome makes us read the object, which each identity may do for only one of the two kinds.
	spoilt := map[string]bool{}
	s.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if !r.WritesIn(s.Namespace) || spoilt[r.Verb] {
			return faultproxy.None
		}
		spoilt[r.Verb] = true
		return faultproxy.StoreThenTimeOut
	})
	s.EditStatus(pods[1], func() {
		pods[1].Status.Conditions = append(pods[1].Status.Conditions, corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue})
	})
	s.StartManager(onlyDisruption)
	awaitBudget(s.Scenario, budget, "3/2/3 allows 1: SufficientPods")
	s.Eventually("both objects to be read back", func() bool {
		read := func(resource, name string) bool {
			return slices.ContainsFunc(s.Requests(), func(r controlplane.Request) bool {
				return !r.IsWrite() && r.Resource == resource && r.Name == name && r.Code == http.StatusOK
			})
		}
		return read("poddisruptionbudgets", "web") && read("pods", "b")
	})

	s.Proxy.SetLag("pods", time.Hour)
	s.Delete(pods[0])
	s.AwaitGone(pods[0])
	grantWithoutDeleting(s.Scenario, budget, pods[0], time.Now().Add(-time.Hour))
	s.Await(budget, "the expired entry to go", func() bool { return len(budget.Status.DisruptedPods) == 0 })
	harness.Equal(t, "status", budgetCounts(budget), "2/2/2 allows 0: InsufficientPods")
}

func TestBudgetOutlastsAThrottledReadOfAScale(t *testing.T) {
	s := harness.NewProxied(t)
	createHerd(t, s.Scenario)
	t.Cleanup(func() { s.Kubectl("delete", "crd", "herds.budgets.example.com") })
	reads := 0
	s.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if r.Verb == "get" && r.Resource == "herds" {
			if reads++; reads <= 2 {
				return faultproxy.Throttle
			}
		}
		return faultproxy.None
	})
	s.StartManager("--controllers=disruption")
	budget := maxUnavailable("web", "1")
	s.Create(budget)
	awaitBudget(s.Scenario, budget, "2/1/2 allows 1: SufficientPods")
	harness.Equal(t, "throttled reads", s.Proxy.Injected()[faultproxy.Throttle], 2)
	harness.Equal(t, "status writes, of which a failure would be one", len(s.Writes()), 1)
}
