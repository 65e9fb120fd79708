package harness

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

// Scenario is one test's namespace in a cluster. Use it from the test's goroutine.
type Scenario struct {
	// Namespace is where the scenario's objects go.
	Namespace string
	// Client is an administrator's, for what the methods do not cover.
	Client kubernetes.Interface

	t        *testing.T
	cluster  *cluster
	fates    fates
	recorder recorder
	canaries int
	ownNodes int

	// managers are all that have served the scenario, including those that have ended.
	managers []*controlplane.Manager
	// firstRequest is where the scenario's part of the audit log starts.
	firstRequest int
	private      bool
	tolerated    []func(controlplane.Request) bool
}

// New makes the test parallel and gives it a namespace in the shared cluster,
// where the manager under test is running.
func New(t *testing.T) *Scenario {
	t.Helper()
	t.Parallel()
	suite.sharedSlots <- struct{}{}
	t.Cleanup(func() { <-suite.sharedSlots })
	c, err := suite.shared()
	if err != nil {
		t.Fatal(err)
	}
	s := newScenario(t, c)
	s.managers = []*controlplane.Manager{c.sharedManager}
	if underOptIn() {
		s.Must(c.optIn(s.Context(), s.Namespace))
		t.Cleanup(s.checkStockKeptOut)
	}
	return s
}

func newScenario(t *testing.T, c *cluster) *Scenario {
	t.Helper()
	s := &Scenario{Namespace: namespaceFor(t), Client: c.Client, t: t, cluster: c}
	s.recorder.pods = map[types.UID]*corev1.Pod{}
	s.fates.byUID = map[types.UID]simnode.Fate{}
	requests, err := c.Requests()
	s.Must(err)
	s.firstRequest = len(requests)
	s.Must(c.EnsureNamespace(s.Context(), s.Namespace))
	c.scenarios.Store(s.Namespace, s)
	c.checked.Store(s.Namespace, true)
	t.Cleanup(s.clear)
	t.Cleanup(s.runFinalChecks)
	return s
}

func namespaceFor(t *testing.T) string {
	name := strings.ToLower(strings.TrimPrefix(t.Name(), "Test"))
	name = regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(name, "-")
	return fmt.Sprintf("%s-%03d", strings.Trim(name[:min(len(name), 40)], "-"), suite.scenarios.Add(1))
}

// Context is for calls through Client. Unlike the test's, it still works during clean-up.
func (s *Scenario) Context() context.Context { return context.WithoutCancel(s.t.Context()) }

// Must ends the test if err is not nil.
func (s *Scenario) Must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Equal fails the test, and goes on, if got is not want. Empty and nil slices and maps are equal.
func Equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Requests returns the managers' requests in the namespace; in a private
// cluster, all since the scenario began. Settle first, to be sure of the latest.
func (s *Scenario) Requests() []controlplane.Request {
	s.t.Helper()
	all, err := s.cluster.Requests()
	s.Must(err)
	return filter(all[s.firstRequest:], func(r controlplane.Request) bool {
		// Beside a whole stock, only we are under test.
		underTest := s.cluster.stockBeside == nil || r.User == controlplane.OptInUser
		return s.private || (underTest && r.Namespace == s.Namespace)
	})
}

// Writes returns the managers' attempts to write in the namespace, events aside.
func (s *Scenario) Writes() []controlplane.Request {
	s.t.Helper()
	return filter(s.Requests(), func(r controlplane.Request) bool {
		return r.IsWrite() && r.Namespace == s.Namespace && r.Resource != "events"
	})
}

// Tolerate declares that the scenario provokes denied requests or invalid status writes that match.
func (s *Scenario) Tolerate(match func(controlplane.Request) bool) {
	s.tolerated = append(s.tolerated, match)
}

// runFinalChecks applies the checks that hold for every scenario.
func (s *Scenario) runFinalChecks() {
	defer func() {
		if s.t.Failed() {
			s.t.Log(s.describe())
		}
	}()
	s.catchUp()
	s.checkHealth()
	s.checkNoPanic()
	for _, request := range s.Requests() {
		expected := slices.ContainsFunc(s.tolerated, func(match func(controlplane.Request) bool) bool { return match(request) })
		if err := offence(request); err != nil && !expected {
			s.t.Fatal(err)
		}
	}
}

// checkNoPanic reads the logs, since a manager outlives a panic. Only a pass's panic names a namespace, so any other panic fails every scenario.
func (s *Scenario) checkNoPanic() {
	for _, manager := range s.managers {
		for line := range strings.Lines(manager.Log()) {
			if showsPanic(line, s.Namespace) {
				s.t.Fatal(line)
			}
		}
	}
}

func showsPanic(line, namespace string) bool {
	if strings.Contains(line, "A pass panicked") {
		return strings.Contains(line, namespace+"/")
	}
	return strings.Contains(line, "panic: ")
}

// checkHealth ends the test if there is no point in waiting any longer.
func (s *Scenario) checkHealth() {
	s.t.Helper()
	s.Must(s.recorder.takeViolation())
	if !s.private { // A private scenario ends its managers on purpose.
		s.Must(s.cluster.sharedManager.Err())
	}
}

// workloadKinds lists owners before what they own.
func workloadKinds() []client.Object {
	return []client.Object{
		&batchv1.CronJob{}, &appsv1.Deployment{}, &batchv1.Job{}, &appsv1.ReplicaSet{},
		&corev1.ReplicationController{}, &appsv1.DaemonSet{}, &appsv1.StatefulSet{},
	}
}

// clear removes whatever could keep a manager busy. The namespace stays, as nothing would finalize it.
func (s *Scenario) clear() {
	s.cluster.scenarios.Delete(s.Namespace)
	others := []client.Object{&autoscalingv2.HorizontalPodAutoscaler{}, &policyv1.PodDisruptionBudget{}, &corev1.Service{}, &discoveryv1.EndpointSlice{}, &corev1.Pod{}}
	for _, kind := range append(workloadKinds(), others...) {
		s.deleteAll(kind, client.InNamespace(s.Namespace))
	}
	for _, pod := range s.Pods() {
		release := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
		s.Must(client.IgnoreNotFound(s.cluster.client.Patch(s.Context(), pod, release)))
	}
	if s.ownNodes > 0 {
		s.deleteAll(&corev1.Node{}, client.MatchingLabels{ownNodeKey: s.Namespace})
	}
}

func filter[S ~[]E, E any](items S, keep func(E) bool) S {
	var kept S
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
