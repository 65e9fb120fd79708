package endpointslice

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	st "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services/servicestest"
)

// world is a Service with its pods, nodes and slices. A slice holds three endpoints.
type world struct {
	service *corev1.Service
	pods    []*slim.PodAddresses
	nodes   []*slim.NodeTopology
	slices  []*discoveryv1.EndpointSlice
	names   int
}

const perSlice = 3

// newWorld has the nodes a, b and c, each in the zone of its name.
func newWorld(pods []*slim.PodAddresses, options ...func(*corev1.Service)) *world {
	w := &world{service: st.Service(options...), pods: pods}
	for _, name := range []string{"a", "b", "c"} {
		w.nodes = append(w.nodes, &slim.NodeTopology{Identity: slim.Identity{Name: name}, Zone: name, Worker: true, MilliCPU: 1000})
	}
	return w
}

func auto(service *corev1.Service) {
	service.Annotations = map[string]string{corev1.AnnotationTopologyMode: "Auto"}
}

func distributed(how string) func(*corev1.Service) {
	return func(service *corev1.Service) { service.Spec.TrafficDistribution = &how }
}

// podsOn returns one pod for each letter, on the node of that name.
func podsOn(nodes string) (pods []*slim.PodAddresses) {
	for i, node := range nodes {
		pods = append(pods, st.Pod(i+1, plantest.On(string(node))))
	}
	return pods
}

func (w *world) plan() plan.Plan {
	p, _ := decide(observed{
		service: w.service, pods: w.pods, slices: w.slices, maxPerSlice: perSlice,
		nodes: func() []*slim.NodeTopology { return w.nodes },
		node: func(name string) *slim.NodeTopology {
			node, _ := plantest.Finder(w.nodes)(name)
			return node
		},
	})
	return p
}

// store performs a write, and loses what the wire loses, such as the difference between an empty list and none.
func (w *world) store(write plan.Write) {
	w.slices = slices.DeleteFunc(w.slices, func(slice *discoveryv1.EndpointSlice) bool { return slice.Name == write.Name })
	if write.Verb == plan.Delete {
		return
	}
	slice := &discoveryv1.EndpointSlice{}
	data, err := write.Body.(*discoveryv1.EndpointSlice).Marshal()
	if err != nil || slice.Unmarshal(data) != nil {
		panic(err)
	}
	if write.Verb == plan.Create {
		w.names++
		slice.Name = fmt.Sprint("s", w.names)
	}
	w.slices = append(w.slices, slice)
	slices.SortFunc(w.slices, func(a, b *discoveryv1.EndpointSlice) int { return strings.Compare(a.Name, b.Name) })
}

// settle stores plans until there is nothing to write, and returns the writes of each pass.
func (w *world) settle() (passes []string) {
	for writes := w.plan().Writes; len(writes) > 0; writes = w.plan().Writes {
		if len(passes) > 10 {
			panic(fmt.Sprint("no rest after ", passes))
		}
		var lines []string
		for _, write := range writes {
			lines = append(lines, describe(write))
			w.store(write)
		}
		passes = append(passes, strings.Join(lines, "; "))
	}
	return passes
}

// describe gives "update s1 :8080 1 2! 3>b" for a slice where pod 2 is not ready, and pod 3 has a hint for zone b.
func describe(write plan.Write) string {
	words := []string{string(write.Verb), write.Name}
	if slice, ok := write.Body.(*discoveryv1.EndpointSlice); ok {
		if slice.AddressType == discoveryv1.AddressTypeIPv6 {
			words = append(words, "IPv6")
		}
		for _, port := range slice.Ports {
			words = append(words, fmt.Sprint(":", *port.Port))
		}
		for _, endpoint := range slice.Endpoints {
			word := strings.TrimLeft(endpoint.TargetRef.Name, "p0")
			if !*endpoint.Conditions.Ready {
				word += "!"
			}
			if h := hintIn(endpoint.Hints); h != (hint{}) {
				word += strings.TrimSuffix(">"+h.zone+"/"+h.node, "/")
			}
			words = append(words, word)
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
