package integration

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const onlyServiceControllers = "--controllers=endpointslice,endpoint"

func TestServiceKeepsEveryPodListedWhileItsPortChanges(t *testing.T) {
	const pods, perSlice = 30, 4
	p := harness.NewPrivate(t)
	s := newServiceScenario(t, p.Scenario)
	for i := range pods {
		s.Create(harness.Pod(fmt.Sprint("pod-", i), "web"))
	}
	s.AwaitReadyPods(pods)
	s.Create(s.service)
	p.StartManager(onlyServiceControllers, fmt.Sprint("--max-endpoints-per-slice=", perSlice))
	s.Eventually("every pod in a slice", func() bool { return podsListedIn(s.Slices(s.service)) == pods })
	found := s.Slices(s.service)
	harness.Equal(t, "slices", len(found), (pods+perSlice-1)/perSlice)
	for _, slice := range found {
		if len(slice.Endpoints) > perSlice {
			t.Errorf("%s has %d endpoints", slice.Name, len(slice.Endpoints))
		}
	}

	fewest := s.fewestListedWhileRetargeting(9090)
	t.Logf("at least %d of %d pods were listed throughout", fewest, pods)
	harness.Equal(t, "pods listed in the end", podsListedIn(s.Slices(s.service)), pods)
	if !harness.NotForStock(t, "it deals the pods afresh over the slices, and meanwhile some are in none") {
		harness.Equal(t, "the fewest pods listed", fewest, pods)
	}
}

// fewestListedWhileRetargeting changes the target port, and counts the listed pods after every change to a slice until all have that port.
func (s serviceScenario) fewestListedWhileRetargeting(port int32) int {
	s.t.Helper()
	var list discoveryv1.EndpointSliceList
	s.List(&list)
	current := map[string]*discoveryv1.EndpointSlice{}
	for i := range list.Items {
		current[list.Items[i].Name] = &list.Items[i]
	}
	changes, err := s.Client.DiscoveryV1().EndpointSlices(s.Namespace).Watch(s.Context(), metav1.ListOptions{ResourceVersion: list.ResourceVersion, TimeoutSeconds: new(int64(120))})
	s.Must(err)
	defer changes.Stop()
	fewest := podsListedIn(slices.Collect(maps.Values(current)))
	s.Edit(s.service, func() { s.service.Spec.Ports[0].TargetPort = intstr.FromInt32(port) })
	for change := range changes.ResultChan() {
		slice, ok := change.Object.(*discoveryv1.EndpointSlice)
		if !ok {
			s.t.Fatalf("the watch failed: %v", change.Object)
		}
		current[slice.Name] = slice
		if change.Type == watch.Deleted {
			delete(current, slice.Name)
		}
		all := slices.Collect(maps.Values(current))
		fewest = min(fewest, podsListedIn(all))
		if !slices.ContainsFunc(all, func(slice *discoveryv1.EndpointSlice) bool { return *slice.Ports[0].Port != port }) {
			return fewest
		}
	}
	s.t.Fatal("some slices kept the old port")
	return 0
}

func podsListedIn(all []*discoveryv1.EndpointSlice) int {
	names := map[string]bool{}
	for _, slice := range all {
		for _, endpoint := range slice.Endpoints {
			names[endpoint.TargetRef.Name] = true
		}
	}
	return len(names)
}

func TestServiceBatchPeriodAndRestart(t *testing.T) {
	p := harness.NewPrivate(t)
	s := newServiceScenario(t, p.Scenario)
	batching := func(period string) []string {
		return []string{onlyServiceControllers, "--endpointslice-updates-batch-period=" + period, "--endpoint-updates-batch-period=" + period}
	}
	first := p.StartManager(batching("100ms")...)
	s.Create(s.service)
	s.awaitSlices("[]")
	s.Create(harness.Pod("a", "web"), harness.Pod("b", "web"))
	s.awaitSlices("[:8080] a b")
	s.awaitSubsets("[:8080] a b")
	first.Kill()

	// A change to a Service never waits, so a twin that is touched shows what the manager knows of the pods.
	p.StartManager(batching("1h")...)
	twin := s
	twin.service = harness.Service("twin")
	twin.service.Spec.Selector = s.service.Spec.Selector
	s.Create(twin.service)
	twin.awaitSlices("[:8080] a b")
	twin.awaitSubsets("[:8080] a b")
	slice, endpoints := s.awaitSlices("[:8080] a b")[0], s.endpoints()
	s.SetFate(simnode.NeverReady())
	const unready = "[:8080] a(unready) b(unready)"
	s.Eventually("the twin to show unready pods", func() bool {
		twin.touch()
		return sliceInWords(s.Slices(twin.service)[0]) == unready && len(twin.endpoints().Subsets[0].Addresses) == 0
	})
	harness.Equal(t, "the slice within the period", s.Slices(s.service)[0].ResourceVersion, slice.ResourceVersion)
	harness.Equal(t, "the Endpoints within the period", s.endpoints().ResourceVersion, endpoints.ResourceVersion)

	if !harness.NotForStock(t, "it does not replace a deleted slice that an earlier process wrote (kubernetes#112143)") {
		s.Delete(slice)
		s.awaitSlices(unready)
	}
	s.touch()
	s.awaitSlices(unready)
	s.awaitSubsets(unready)
}

func TestServiceTopologyModeAuto(t *testing.T) {
	p := harness.NewPrivate(t)
	s := newServiceScenario(t, p.Scenario)
	s.markCommonNodesAsControlPlane()
	east, west := s.addPodInZone("east"), s.addPodInZone("west")
	for _, node := range []*corev1.Node{east, west} {
		s.EditStatus(node, func() { node.Status.Allocatable = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("4")} })
	}
	s.AwaitReadyPods(2)
	p.StartManager(onlyServiceControllers)
	s.Create(s.service)
	s.awaitSlices("[:8080] east west")
	setMode := func(mode string) {
		s.Edit(s.service, func() { metav1.SetMetaDataAnnotation(&s.service.ObjectMeta, corev1.AnnotationTopologyMode, mode) })
	}
	const hinted = "[:8080] east>east west>west"
	setMode("Auto")
	s.awaitSlices(hinted)
	s.AwaitEvent(s.service, "TopologyAwareHintsEnabled", "Topology Aware Hints has been enabled, addressType: IPv4")

	third := harness.Pod("third", "web", s.OnOwnNodes())
	s.Create(third)
	s.awaitSlices("[:8080] east third west")
	s.AwaitEvent(s.service, "TopologyAwareHintsDisabled", "without exceeding overload threshold (3 endpoints, 2 zones), addressType: IPv4")
	s.Delete(third)
	s.awaitSlices(hinted)

	setMode("Disabled")
	s.awaitSlices("[:8080] east west")
	s.AwaitEvent(s.service, "TopologyAwareHintsDisabled", "Topology Aware Hints has been disabled")

	if harness.NotForStock(t, "hints that were lost to a node without a zone stay lost (kubernetes#123401)") {
		return
	}
	setMode("Auto")
	s.awaitSlices(hinted)
	// No pod runs on this node, so only the zones' shares tie it to the Service.
	idle := s.AddNode(nil)
	s.awaitSlices("[:8080] east west")
	s.AwaitEvent(s.service, "TopologyAwareHintsDisabled", "Insufficient Node information")
	s.EditStatus(idle, func() { idle.Status.Allocatable = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m")} })
	s.Edit(idle, func() { idle.Labels[corev1.LabelTopologyZone] = "east" })
	s.awaitSlices(hinted)
}

// markCommonNodesAsControlPlane takes the nodes that every cluster has, which are in no zone, out of the zones' shares.
func (s serviceScenario) markCommonNodesAsControlPlane() {
	const role = "node-role.kubernetes.io/control-plane"
	var nodes corev1.NodeList
	s.List(&nodes)
	for i := range nodes.Items {
		node := &nodes.Items[i]
		s.Edit(node, func() { metav1.SetMetaDataLabel(&node.ObjectMeta, role, "") })
		s.t.Cleanup(func() { s.Edit(node, func() { delete(node.Labels, role) }) })
	}
}

func TestServiceMetrics(t *testing.T) {
	if harness.NotForStock(t, "the harness opens only our port") {
		return
	}
	p := harness.NewPrivate(t)
	s := newServiceScenario(t, p.Scenario)
	s.service.Spec.TrafficDistribution = new("PreferClose")
	s.Create(s.service, harness.Pod("a", "web"), harness.Pod("b", "web"), harness.Pod("c", "web"))
	s.AwaitReadyPods(3)
	manager := p.StartServed(onlyServiceControllers, "--max-endpoints-per-slice=2")
	const prefix = "\nendpoint_slice_controller_"
	for _, line := range []string{
		`changes{operation="create"} 2`, "endpoints_desired 3\n", "num_endpoint_slices 2\n", "desired_endpoint_slices 2\n", `syncs{result="success"}`,
		"endpoints_added_per_sync_sum 3\n", "endpoints_removed_per_sync_sum 0\n",
		`services_count_by_traffic_distribution{traffic_distribution="PreferClose"} 1`,
		`endpointslices_changed_per_sync_sum{topology="Disabled",traffic_distribution="PreferClose"} 2`,
	} {
		manager.AwaitAnswer("/metrics", http.StatusOK, prefix+line)
	}
	for _, queue := range []string{"endpoint_slice", "endpoint"} {
		manager.AwaitAnswer("/metrics", http.StatusOK, fmt.Sprintf("workqueue_adds_total{name=%q}", queue))
	}
	s.Delete(s.service)
	manager.AwaitAnswer("/metrics", http.StatusOK, prefix+"endpoints_desired 0\n")
}
