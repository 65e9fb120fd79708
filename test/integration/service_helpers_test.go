package integration

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// serviceScenario is a scenario about one Service, which it has not created yet.
type serviceScenario struct {
	*harness.Scenario

	t       *testing.T
	service *corev1.Service
}

func newServiceScenario(t *testing.T, s *harness.Scenario) serviceScenario {
	service := harness.Service("web")
	service.Namespace = s.Namespace
	return serviceScenario{Scenario: s, t: t, service: service}
}

func (s serviceScenario) serverMinor() int {
	version, err := s.Client.Discovery().ServerVersion()
	s.Must(err)
	minor, err := strconv.Atoi(version.Minor)
	s.Must(err)
	return minor
}

// addPodAt adds a pod with the addresses, ready since a given time, whose status no node touches.
func (s serviceScenario) addPodAt(name string, readySince time.Time, ips ...string) *corev1.Pod {
	s.t.Helper()
	s.SetFate(simnode.LeaveAlone())
	pod := harness.Pod(name, "web")
	pod.Spec.NodeName = "node-1"
	s.Create(pod)
	s.EditStatus(pod, func() {
		pod.Status.Phase, pod.Status.PodIP = corev1.PodRunning, ips[0]
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(readySince)}}
		for _, ip := range ips {
			pod.Status.PodIPs = append(pod.Status.PodIPs, corev1.PodIP{IP: ip})
		}
	})
	return pod
}

// addPodInZone adds a pod of the zone's name, on a new node in that zone.
func (s serviceScenario) addPodInZone(zone string) *corev1.Node {
	s.t.Helper()
	node := s.AddNode(map[string]string{corev1.LabelTopologyZone: zone})
	s.Create(harness.Pod(zone, "web", s.OnOwnNodes(), harness.NodeSelector(corev1.LabelHostname, node.Name)))
	return node
}

// endpoints returns an empty object if there is none.
func (s serviceScenario) endpoints() *harness.Endpoints {
	endpoints := &harness.Endpoints{ObjectMeta: metav1.ObjectMeta{Name: s.service.Name}}
	s.Exists(endpoints)
	return endpoints
}

func (s serviceScenario) writesOf(resource string) int {
	return countWrites(s.Scenario, func(r controlplane.Request) bool { return r.Resource == resource })
}

// touch causes a pass over the Service that has nothing to write.
func (s serviceScenario) touch() {
	s.Edit(s.service, func() { metav1.SetMetaDataAnnotation(&s.service.ObjectMeta, "touched", s.service.ResourceVersion) })
}

// awaitSlices waits for one slice for each of want, in the words of sliceInWords, and returns them.
func (s serviceScenario) awaitSlices(want ...string) (found []*discoveryv1.EndpointSlice) {
	s.t.Helper()
	s.awaitWords("slices", want, func() (words []string) {
		found = slices.DeleteFunc(s.Slices(s.service), func(slice *discoveryv1.EndpointSlice) bool { return slice.DeletionTimestamp != nil })
		for _, slice := range found {
			words = append(words, sliceInWords(slice))
		}
		return words
	})
	return found
}

// awaitSubsets waits for an Endpoints with one subset for each of want, such as "[http:80] a b(unready)", and returns it.
func (s serviceScenario) awaitSubsets(want ...string) (found *harness.Endpoints) {
	s.t.Helper()
	s.awaitWords("subsets", want, func() (words []string) {
		if found = s.endpoints(); found.UID == "" {
			return []string{"no Endpoints"}
		}
		for _, subset := range found.Subsets {
			var ports, pods []string
			for _, port := range subset.Ports {
				ports = append(ports, fmt.Sprint(port.Name, ":", port.Port))
			}
			for _, address := range subset.Addresses {
				pods = append(pods, address.TargetRef.Name)
			}
			for _, address := range subset.NotReadyAddresses {
				pods = append(pods, address.TargetRef.Name+"(unready)")
			}
			words = append(words, portsAndPods(ports, pods))
		}
		return words
	})
	return found
}

// awaitWords ignores order, and logs what it last read if the wait fails.
func (s serviceScenario) awaitWords(what string, want []string, read func() []string) {
	s.t.Helper()
	var got []string
	slices.Sort(want)
	defer func() {
		if !slices.Equal(got, want) {
			s.t.Logf("the %s were %q", what, got)
		}
	}()
	s.Eventually(fmt.Sprintf("the %s %q", what, want), func() bool {
		got = slices.Sorted(slices.Values(read()))
		return slices.Equal(got, want)
	})
}

// sliceInWords gives "[http:80] a b(unready) c>east" for a slice in which pod c has a hint for the zone east.
func sliceInWords(slice *discoveryv1.EndpointSlice) string {
	var ports, pods []string
	for _, port := range slice.Ports {
		ports = append(ports, fmt.Sprint(*port.Name, ":", *port.Port))
	}
	for _, endpoint := range slice.Endpoints {
		pods = append(pods, endpointInWords(endpoint))
	}
	if slice.AddressType == discoveryv1.AddressTypeIPv6 {
		return "IPv6 " + portsAndPods(ports, pods)
	}
	return portsAndPods(ports, pods)
}

func endpointInWords(endpoint discoveryv1.Endpoint) string {
	words := endpoint.TargetRef.Name
	if !*endpoint.Conditions.Ready {
		words += "(unready)"
	}
	if *endpoint.Conditions.Serving != *endpoint.Conditions.Ready {
		words += fmt.Sprintf("(serving=%t)", *endpoint.Conditions.Serving)
	}
	if *endpoint.Conditions.Terminating {
		words += "(terminating)"
	}
	hints := ptr.Deref(endpoint.Hints, discoveryv1.EndpointHints{})
	for _, zone := range hints.ForZones {
		words += ">" + zone.Name
	}
	for _, node := range hints.ForNodes {
		words += ">" + node.Name
	}
	return words
}

func portsAndPods(ports, pods []string) string {
	slices.Sort(ports)
	slices.Sort(pods)
	return strings.TrimSpace(fmt.Sprint(ports, " ", strings.Join(pods, " ")))
}
