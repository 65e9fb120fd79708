package integration

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestServiceObjectsOnTheWire(t *testing.T) {
	s := newServiceScenario(t, harness.New(t))
	s.service.Labels, s.service.Annotations = map[string]string{"team": "a"}, map[string]string{"note": "not copied"}
	s.service.Spec.Ports[0].AppProtocol = new("http")
	s.Create(s.service)
	triggeredAt := func(at time.Time) map[string]string {
		return map[string]string{corev1.EndpointsLastChangeTriggerTime: at.UTC().Format(time.RFC3339)}
	}
	placeholder, endpoints := s.awaitSlices("[]")[0], s.awaitSubsets()
	harness.Equal(t, "generateName", placeholder.GenerateName, "web-")
	harness.Equal(t, "the slice's owners", placeholder.OwnerReferences, []metav1.OwnerReference{
		{APIVersion: "v1", Kind: "Service", Name: "web", UID: s.service.UID, Controller: new(true), BlockOwnerDeletion: new(true)},
	})
	harness.Equal(t, "the slice's labels", placeholder.Labels, map[string]string{
		"team": "a", discoveryv1.LabelServiceName: "web", discoveryv1.LabelManagedBy: "endpointslice-controller.k8s.io",
	})
	labels := map[string]string{"team": "a"}
	if s.serverMinor() >= 33 {
		labels["endpoints.kubernetes.io/managed-by"] = "endpoint-controller"
	}
	harness.Equal(t, "the Endpoints' labels", endpoints.Labels, labels)
	harness.Equal(t, "the Endpoints' owners", endpoints.OwnerReferences, nil)
	annotated := func(when string, slice *discoveryv1.EndpointSlice, endpoints *harness.Endpoints, want map[string]string) {
		harness.Equal(t, "the slice "+when, slice.Name, placeholder.Name)
		harness.Equal(t, "the slice's annotations "+when, slice.Annotations, want)
		harness.Equal(t, "the Endpoints' annotations "+when, endpoints.Annotations, want)
	}
	annotated("at first", placeholder, endpoints, triggeredAt(s.service.CreationTimestamp.Time))

	s.Settle(s.service)
	readySince := time.Now().Add(-time.Hour)
	pod := s.addPodAt("a", readySince, "10.1.0.1")
	slice, endpoints := s.awaitSlices("[:8080] a")[0], s.awaitSubsets("[:8080] a")
	annotated("with a pod", slice, endpoints, triggeredAt(readySince))
	ref := &corev1.ObjectReference{Kind: "Pod", Namespace: s.Namespace, Name: "a", UID: pod.UID}
	harness.Equal(t, "endpoints", slice.Endpoints, []discoveryv1.Endpoint{{
		Addresses: []string{"10.1.0.1"}, NodeName: new("node-1"), TargetRef: ref,
		Conditions: discoveryv1.EndpointConditions{Ready: new(true), Serving: new(true), Terminating: new(false)},
	}})
	harness.Equal(t, "the slice's ports", slice.Ports, []discoveryv1.EndpointPort{{Name: new(""), Protocol: new(corev1.ProtocolTCP), Port: new(int32(8080)), AppProtocol: new("http")}})
	harness.Equal(t, "addresses", endpoints.Subsets[0].Addresses, []corev1.EndpointAddress{{IP: "10.1.0.1", NodeName: new("node-1"), TargetRef: ref}})
	harness.Equal(t, "the Endpoints' ports", endpoints.Subsets[0].Ports, []corev1.EndpointPort{{Protocol: corev1.ProtocolTCP, Port: 8080, AppProtocol: new("http")}})

	s.Delete(pod, client.GracePeriodSeconds(0))
	annotated("after a deletion", s.awaitSlices("[]")[0], s.awaitSubsets(), nil)
	accounts := map[string]string{"endpointslices": "endpointslice-controller", "endpoints": "endpoint-controller"}
	for _, write := range s.Writes() {
		harness.Equal(t, "the writer of "+write.Resource, write.User, "system:serviceaccount:kube-system:"+accounts[write.Resource])
	}
}

func TestServiceFollowsTheStatesOfPods(t *testing.T) {
	s := newServiceScenario(t, harness.New(t))
	unready, leaving, done := harness.Pod("b", "web"), harness.Pod("c", "web"), harness.Pod("d", "web", harness.RestartPolicy(corev1.RestartPolicyNever))
	s.Create(s.service, harness.Pod("a", "web"), unready, leaving, done, harness.Pod("other", "other"))
	s.awaitSlices("[:8080] a b c d")
	s.awaitSubsets("[:8080] a b c d")

	s.SetPodFate(simnode.NeverReady(), unready)
	s.SetPodFate(simnode.Ready().HoldTermination(), leaving)
	s.SetPodFate(simnode.Exit(0), done)
	s.Delete(leaving)
	s.awaitSlices("[:8080] a b(unready) c(unready)(serving=true)(terminating)")
	s.awaitSubsets("[:8080] a b(unready)")

	s.Edit(s.service, func() { s.service.Spec.PublishNotReadyAddresses = true })
	s.awaitSlices("[:8080] a b(serving=false) c(terminating)")
	s.awaitSubsets("[:8080] a b c")

	s.SetPodFate(simnode.Ready(), unready, leaving)
	s.awaitSlices("[:8080] a b")
	s.awaitSubsets("[:8080] a b")
}

func TestServiceResolvesNamedPorts(t *testing.T) {
	s := newServiceScenario(t, harness.New(t))
	s.service.Spec.Ports = []corev1.ServicePort{
		{Name: "http", Port: 80, TargetPort: intstr.FromString("web")}, {Name: "stats", Port: 90, TargetPort: intstr.FromString("stats")},
	}
	serving := func(name string, ports ...corev1.ContainerPort) *corev1.Pod {
		pod := harness.Pod(name, "web")
		pod.Spec.Containers[0].Ports = ports
		return pod
	}
	stats := corev1.ContainerPort{Name: "stats", ContainerPort: 91}
	s.Create(s.service,
		serving("a", corev1.ContainerPort{Name: "web", ContainerPort: 81}, stats),
		serving("b", corev1.ContainerPort{Name: "web", ContainerPort: 82}, stats),
		serving("udp", corev1.ContainerPort{Name: "web", ContainerPort: 81, Protocol: corev1.ProtocolUDP}))
	groups := []string{"[http:81 stats:91] a", "[http:82 stats:91] b"}
	s.awaitSlices(append(groups, "[] udp")...)
	s.awaitSubsets("[http:81] a", "[http:82] b", "[stats:91] a b")

	sidecar := serving("sidecar")
	sidecar.Spec.InitContainers = []corev1.Container{
		{Name: "setup", Image: "v1", Ports: []corev1.ContainerPort{stats}},
		{Name: "proxy", Image: "v1", RestartPolicy: new(corev1.ContainerRestartPolicyAlways), Ports: []corev1.ContainerPort{{Name: "web", ContainerPort: 83}}},
	}
	s.Create(sidecar)
	s.awaitSubsets("[http:81] a", "[http:82] b", "[http:83] sidecar", "[stats:91] a b")
	if s.serverMinor() < 33 && harness.NotForStock(t, "before 1.33 its slices lack the ports of sidecars") {
		return
	}
	s.awaitSlices(append(groups, "[] udp", "[http:83] sidecar")...)
}

func TestServiceHeadlessWithoutPorts(t *testing.T) {
	s := newServiceScenario(t, harness.New(t))
	s.service.Spec.ClusterIP, s.service.Spec.Ports = corev1.ClusterIPNone, nil
	named := func(name, subdomain string) *corev1.Pod {
		pod := harness.Pod(name, "web")
		pod.Spec.Hostname, pod.Spec.Subdomain = "host-"+name, subdomain
		return pod
	}
	s.Create(s.service, named("a", "web"), named("b", "elsewhere"))
	slice, endpoints := s.awaitSlices("[] a b")[0], s.awaitSubsets("[] a b")
	hostnames := map[string]string{"a": "host-a"}
	for _, endpoint := range slice.Endpoints {
		harness.Equal(t, "a hostname in the slice", ptr.Deref(endpoint.Hostname, ""), hostnames[endpoint.TargetRef.Name])
	}
	for _, address := range endpoints.Subsets[0].Addresses {
		harness.Equal(t, "a hostname in the Endpoints", address.Hostname, hostnames[address.TargetRef.Name])
	}
	for _, labels := range []map[string]string{slice.Labels, endpoints.Labels} {
		if value, found := labels[corev1.IsHeadlessService]; !found || value != "" {
			t.Errorf("the labels %v lack an empty headless label", labels)
		}
	}

	s.Settle(s.service)
	before := s.writesOf("endpointslices")
	s.touch()
	if harness.Differs(t, "it rewrites a slice without ports in every pass (kubernetes#133474)", false, true) {
		s.Eventually("a needless write", func() bool { return s.writesOf("endpointslices") > before })
		return
	}
	s.Settle(s.service)
	harness.Equal(t, "writes of slices", s.writesOf("endpointslices"), before)
}

func TestServiceDualStack(t *testing.T) {
	s := newServiceScenario(t, harness.New(t))
	s.service.Spec.IPFamilyPolicy = new(corev1.IPFamilyPolicyRequireDualStack)
	s.service.Spec.IPFamilies = []corev1.IPFamily{corev1.IPv6Protocol, corev1.IPv4Protocol}
	s.Create(s.service)
	s.awaitSlices("[]", "IPv6 []")

	s.addPodAt("both", time.Now(), "10.1.0.1", "fd00::1")
	s.addPodAt("four", time.Now(), "10.1.0.2")
	found := s.awaitSlices("[:8080] both four", "IPv6 [:8080] both")
	six := found[slices.IndexFunc(found, func(slice *discoveryv1.EndpointSlice) bool { return slice.AddressType == discoveryv1.AddressTypeIPv6 })]
	harness.Equal(t, "addresses in the slice", six.Endpoints[0].Addresses, []string{"fd00::1"})
	harness.Equal(t, "the address in the Endpoints", s.awaitSubsets("[:8080] both").Subsets[0].Addresses[0].IP, "fd00::1")

	s.Edit(s.service, func() {
		spec := &s.service.Spec
		spec.IPFamilyPolicy, spec.IPFamilies, spec.ClusterIPs = new(corev1.IPFamilyPolicySingleStack), spec.IPFamilies[:1], spec.ClusterIPs[:1]
	})
	s.awaitSlices("IPv6 [:8080] both")
}

func TestServiceFollowsLabels(t *testing.T) {
	s := newServiceScenario(t, harness.New(t))
	s.service.Labels = map[string]string{"old": "label"}
	moving := harness.Pod("b", "web")
	s.Create(s.service, harness.Pod("a", "web"), moving)
	s.awaitSlices("[:8080] a b")

	s.Edit(moving, func() { moving.Labels["app"] = "next" })
	s.awaitSlices("[:8080] a")
	s.awaitSubsets("[:8080] a")

	s.Edit(s.service, func() { s.service.Labels, s.service.Spec.Selector = map[string]string{"new": "label"}, moving.Labels })
	for _, labels := range []map[string]string{s.awaitSlices("[:8080] b")[0].Labels, s.awaitSubsets("[:8080] b").Labels} {
		harness.Equal(t, "the old and the new label", []string{labels["old"], labels["new"]}, []string{"", "label"})
	}
}

func TestServiceMadeAgainAndThenWithoutSelector(t *testing.T) {
	s := newServiceScenario(t, harness.New(t))
	pod := harness.Pod("a", "web")
	s.Create(s.service, pod)
	earlier := s.awaitSlices("[:8080] a")[0]
	s.Delete(s.awaitSubsets("[:8080] a"))
	s.awaitSubsets("[:8080] a")

	s.Delete(s.service)
	s.service = harness.Service("web")
	s.Create(s.service)
	s.AwaitGone(earlier)
	harness.Equal(t, "the slice's owner", s.awaitSlices("[:8080] a")[0].OwnerReferences[0].UID, s.service.UID)
	s.awaitSubsets("[:8080] a")

	// The user may be taking the objects over, so they stay as they are.
	s.Edit(s.service, func() { s.service.Spec.Selector = nil })
	s.Settle(s.service)
	before := len(s.Writes())
	s.Delete(pod, client.GracePeriodSeconds(0))
	s.Settle(s.service)
	harness.Equal(t, "writes", len(s.Writes()), before)
	s.awaitSlices("[:8080] a")
	s.awaitSubsets("[:8080] a")
}

func TestServiceTrafficDistribution(t *testing.T) {
	s := newServiceScenario(t, harness.New(t))
	s.service.Spec.TrafficDistribution = new("PreferClose")
	east, west := s.addPodInZone("east"), s.addPodInZone("west")
	s.Create(s.service)
	for _, endpoint := range s.awaitSlices("[:8080] east>east west>west")[0].Endpoints {
		harness.Equal(t, "zone", endpoint.Zone, &endpoint.TargetRef.Name)
	}
	if s.serverMinor() >= 34 {
		s.Edit(s.service, func() { s.service.Spec.TrafficDistribution = new(corev1.ServiceTrafficDistributionPreferSameNode) })
		s.awaitSlices("[:8080] east>east>" + east.Name + " west>west>" + west.Name)
		s.Edit(s.service, func() { s.service.Spec.TrafficDistribution = new(corev1.ServiceTrafficDistributionPreferSameZone) })
		s.awaitSlices("[:8080] east>east west>west")
	}
	s.Edit(s.service, func() { s.service.Spec.TrafficDistribution = nil })
	s.awaitSlices("[:8080] east west")

	if harness.NotForStock(t, "it does not notice that a node is deleted") {
		return
	}
	s.Delete(west)
	s.awaitSlices("[:8080] east")
	s.AwaitEvent(s.service, "FailedToUpdateEndpointSlices", "Node "+west.Name+" Not Found")
}

func TestServiceReplacesASliceThatAFinalizerKeeps(t *testing.T) {
	s := newServiceScenario(t, harness.New(t))
	s.Create(s.service, harness.Pod("a", "web"))
	kept := s.awaitSlices("[:8080] a")[0]
	s.Edit(kept, func() { kept.Finalizers = []string{"example.com/keep"} })
	defer s.Edit(kept, func() { kept.Finalizers = nil })
	s.Create(harness.Pod("b", "web"))
	harness.Equal(t, "finalizers after an update", s.awaitSlices("[:8080] a b")[0].Finalizers, kept.Finalizers)

	if harness.NotForStock(t, "a deleted slice with a finalizer stops all its writes for the Service (kubernetes#108267)") {
		return
	}
	s.Delete(kept)
	s.awaitSlices("[:8080] a b")
	s.Create(harness.Pod("c", "web"))
	s.awaitSlices("[:8080] a b c")
}

func TestServiceLeavesOutALinkLocalPod(t *testing.T) {
	s := newServiceScenario(t, harness.New(t))
	s.Create(s.service)
	s.addPodAt("a", time.Now(), "10.1.0.1")
	s.awaitSlices("[:8080] a")
	s.addPodAt("local", time.Now(), "169.254.0.1")
	s.addPodAt("b", time.Now(), "10.1.0.2")
	if harness.Differs(t, "one link-local address freezes the whole Service", false, true) {
		s.AwaitEvent(s.service, "FailedToUpdateEndpointSlices", "link-local")
		s.awaitSlices("[:8080] a")
		return
	}
	s.awaitSlices("[:8080] a b")
	s.awaitSubsets("[:8080] a b")
	s.AwaitEvent(s.service, "UnusablePodAddress", "local with 169.254.0.1")
}
