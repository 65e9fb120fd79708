package integration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// steadyPods are ready throughout. Six can be spread over three zones under topology mode Auto, and so can seven.
const steadyPods = 6

func TestTakeoverOfEachEndpointControllerAlone(t *testing.T) {
	h := newServiceHandover(t)
	for _, c := range h.controllers {
		c.manager = h.StartStock("--controllers=" + c.alias)
	}
	h.createServices("stocks")
	for _, c := range h.controllers {
		h.move(c, h.StartOurs)
		h.flipPod()
		h.createServices("ours-" + c.alias)
		if log := c.manager.Log(); strings.Contains(log, "Holding back") {
			t.Errorf("%s held back while stock ran only the other controller:\n%s", c.alias, log)
		}
		h.move(c, h.StartStock)
		h.flipPod()
		h.move(c, h.StartOurs)
	}

	// Stock returns unannounced. Ours are frozen meanwhile, so that stock is the one to write.
	for _, c := range h.controllers {
		h.Must(c.manager.Signal(syscall.SIGSTOP))
	}
	h.StartStock("--controllers=endpointslice,endpoint")
	h.flipPod()
	for _, c := range h.controllers {
		h.Must(c.manager.Signal(syscall.SIGCONT))
		h.AwaitLog(c.manager, "Holding back")
		harness.Equal(t, "steady pods that were missing from "+c.resource, c.ready.everLost(), nil)
	}
}

// serviceHandover runs each of the two controllers in a process of its own, so that either can move alone.
type serviceHandover struct {
	*harness.Private
	t           *testing.T
	controllers []*handedController
	services    []*corev1.Service
	// flipping is the one pod whose readiness changes.
	flipping      *corev1.Pod
	flippingReady bool
	canaries      int
}

type handedController struct {
	alias, resource string
	manager         *controlplane.Manager
	ready           *readyListings
}

func newServiceHandover(t *testing.T) *serviceHandover {
	s := harness.NewPrivate(t)
	h := &serviceHandover{Private: s, t: t, flipping: handedPod("flipping", 3, 8080)}
	for _, common := range simnode.Nodes(3) {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: common.Name}}
		s.Edit(node, func() { node.Labels[corev1.LabelTopologyZone] = "zone-of-" + node.Name })
		t.Cleanup(func() { s.Edit(node, func() { delete(node.Labels, corev1.LabelTopologyZone) }) })
	}
	s.SetFateFunc(func(pod *corev1.Pod) simnode.Fate {
		if isSteady(pod.Name) {
			return simnode.Ready()
		}
		return simnode.NeverReady()
	})
	s.Create(h.flipping, handedPod("unready", 2, 8081))
	// The zones are uneven, so that Auto must send some traffic across them.
	for i, node := range [steadyPods]int{1, 1, 1, 1, 2, 3} {
		s.Create(handedPod(fmt.Sprint("steady-", i), node, 8080+int32(i%3)))
	}
	s.AwaitPods("all running", func(pods harness.Pods) bool {
		return len(pods.InPhase(corev1.PodRunning)) == len(pods) && len(pods.Ready()) == steadyPods
	})
	h.controllers = []*handedController{
		{alias: "endpointslice", resource: "endpointslices", ready: watchReadyListings(h, s.Client.DiscoveryV1().RESTClient(), "endpointslices", readyInHandedSlice)},
		{alias: "endpoint", resource: "endpoints", ready: watchReadyListings(h, s.Client.CoreV1().RESTClient(), "endpoints", readyInHandedEndpoints)},
	}
	t.Cleanup(h.deleteServices)
	return h
}

func isSteady(pod string) bool { return strings.HasPrefix(pod, "steady-") }

func handedPod(name string, node int, httpPort int32) *corev1.Pod {
	pod := harness.Pod(name, "web", harness.NodeSelector(corev1.LabelHostname, fmt.Sprint("node-", node)))
	pod.Spec.Hostname, pod.Spec.Subdomain = name, "headless-stocks"
	pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "http", ContainerPort: httpPort}}
	return pod
}

func handedService(name string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"team": "shop"}},
		Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": "web"}, Ports: []corev1.ServicePort{{Name: "web", Port: 80}}},
	}
}

// createServices creates one Service of each sort, and waits for their endpoints.
func (h *serviceHandover) createServices(suffix string) {
	for sort, change := range map[string]func(*corev1.Service){
		// Four subsets, one of them with four ports. Stock rewrites an Endpoints whose subsets or ports are not in the order that stock gives them.
		"named": func(service *corev1.Service) {
			service.Spec.Ports = append(service.Spec.Ports,
				corev1.ServicePort{Name: "http", Port: 81, TargetPort: intstr.FromString("http")},
				corev1.ServicePort{Name: "dns", Port: 53, Protocol: corev1.ProtocolUDP},
				corev1.ServicePort{Name: "grpc", Port: 82, AppProtocol: new("kubernetes.io/h2c")},
				corev1.ServicePort{Name: "admin", Port: 83})
		},
		"headless":   func(service *corev1.Service) { service.Spec.ClusterIP = corev1.ClusterIPNone },
		"portless":   func(service *corev1.Service) { service.Spec.ClusterIP, service.Spec.Ports = corev1.ClusterIPNone, nil },
		"publishing": func(service *corev1.Service) { service.Spec.PublishNotReadyAddresses = true },
		"close":      func(service *corev1.Service) { service.Spec.TrafficDistribution = new("PreferClose") },
		"zoned": func(service *corev1.Service) {
			service.Annotations = map[string]string{corev1.AnnotationTopologyMode: "Auto"}
		},
	} {
		service := handedService(sort + "-" + suffix)
		change(service)
		h.Create(service)
		h.services = append(h.services, service)
	}
	h.awaitListings()
	h.restoreHints()
}

// deleteServices leaves nothing for the cluster's next scenario.
func (h *serviceHandover) deleteServices() {
	for _, service := range h.services {
		h.Delete(service)
	}
	h.Must(h.Client.DiscoveryV1().EndpointSlices(h.Namespace).DeleteCollection(h.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
}

// flipPod has the running managers rewrite the objects that they found.
func (h *serviceHandover) flipPod() {
	h.flippingReady = !h.flippingReady
	fate := simnode.NeverReady()
	if h.flippingReady {
		fate = simnode.Ready()
	}
	h.SetPodFate(fate, h.flipping)
	h.awaitListings()
}

func (h *serviceHandover) awaitListings() {
	for _, service := range h.services {
		want := steadyPods
		switch {
		case service.Spec.PublishNotReadyAddresses:
			want += 2
		case h.flippingReady:
			want++
		}
		for _, c := range h.controllers {
			h.Eventually(fmt.Sprintf("%d ready pods in the %s of %s", want, c.resource, service.Name), func() bool { return c.ready.count(service.Name) == want })
		}
	}
}

// move hands one controller to the other side, which must find nothing to write.
func (h *serviceHandover) move(c *handedController, start func(...string) *controlplane.Manager) {
	h.settle()
	h.Must(c.manager.Stop())
	earlier := len(h.Writes())
	c.manager = start("--controllers=" + c.alias)
	h.settle()
	writes := h.Writes()[earlier:]
	// Stock rewrites slices without ports in every pass, its own too.
	excused := append(h.restoreHints(), "portless")
	for _, write := range writes {
		isExcused := strings.HasPrefix(write.UserAgent, "kube-controller-manager") && write.Resource == "endpointslices" &&
			slices.ContainsFunc(excused, func(service string) bool { return strings.HasPrefix(write.Name, service+"-") })
		if !isExcused {
			h.t.Errorf("%s wrote to a cluster that was at rest: %s", write.UserAgent, write)
		}
	}
}

// restoreHints returns the Auto Services that had no hints, once they have them. A stock that
// is starting may look at a Service before it has counted the zones, and does not look again by itself.
func (h *serviceHandover) restoreHints() (restored []string) {
	for _, service := range h.services {
		if service.Annotations[corev1.AnnotationTopologyMode] == "" || h.hasHints(service) {
			continue
		}
		restored = append(restored, service.Name)
		h.t.Logf("%s had no hints", service.Name)
		h.Edit(service, func() { service.Annotations["look-again"] = service.ResourceVersion })
		h.Eventually("hints for "+service.Name, func() bool { return h.hasHints(service) })
	}
	return restored
}

func (h *serviceHandover) hasHints(service *corev1.Service) bool {
	var list discoveryv1.EndpointSliceList
	h.List(&list)
	return slices.ContainsFunc(list.Items, func(slice discoveryv1.EndpointSlice) bool {
		return slice.Labels[discoveryv1.LabelServiceName] == service.Name &&
			slices.ContainsFunc(slice.Endpoints, func(endpoint discoveryv1.Endpoint) bool { return endpoint.Hints != nil })
	})
}

// settle is Settle for both controllers. The first canary may overtake the backlog of a manager that is starting.
func (h *serviceHandover) settle() {
	h.sendCanary()
	h.Eventually("the managers to stop writing", func() bool {
		before := len(h.Writes())
		h.sendCanary()
		return len(h.Writes()) == before
	})
}

func (h *serviceHandover) sendCanary() {
	h.canaries++
	canary := handedService(fmt.Sprint("canary-", h.canaries))
	canary.Namespace = metav1.NamespaceDefault
	h.Create(canary)
	stored, ofCanary := h.Client.DiscoveryV1().EndpointSlices(canary.Namespace), metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + canary.Name}
	h.Eventually("a slice and an Endpoints for "+canary.Name, func() bool {
		list, err := stored.List(h.Context(), ofCanary)
		h.Must(err)
		return len(list.Items) > 0 && h.Exists(&harness.Endpoints{ObjectMeta: canary.ObjectMeta})
	})
	h.Delete(canary)
	h.Must(stored.DeleteCollection(h.Context(), metav1.DeleteOptions{}, ofCanary))
}

// readyListings follows, through every single change, which pods the objects of one resource list as ready.
type readyListings struct {
	mu sync.Mutex
	// pods are by Service, and then by object.
	pods map[string]map[string][]string
	lost []string
}

func watchReadyListings[T informer.WholeItem](h *serviceHandover, client rest.Interface, resource string, read func(T) (service string, pods []string)) *readyListings {
	r := &readyListings{pods: map[string]map[string][]string{}}
	source := feed.FromListWatch(resource, cache.NewListWatchFromClient(client, resource, h.Namespace, fields.Everything()))
	h.Must(feed.NewStandalone(klog.Logger{}, source, nil, func(change informer.Change[T]) {
		var gone T
		changed := cmp.Or(change.New, change.Old)
		service, pods := read(changed)
		if change.New == gone {
			pods = nil
		}
		r.record(service, changed.GetName(), pods)
	}).Start(h.t.Context()))
	return r
}

func (r *readyListings) record(service, object string, pods []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.of(service)
	if r.pods[service] == nil {
		r.pods[service] = map[string][]string{}
	}
	r.pods[service][object] = pods
	for pod := range before.Difference(r.of(service)) {
		if isSteady(pod) {
			r.lost = append(r.lost, pod+" from "+object)
		}
	}
}

func (r *readyListings) of(service string) sets.Set[string] {
	all := sets.New[string]()
	for _, pods := range r.pods[service] {
		all.Insert(pods...)
	}
	return all
}

func (r *readyListings) count(service string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.of(service).Len()
}

func (r *readyListings) everLost() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.lost)
}

func readyInHandedSlice(slice *discoveryv1.EndpointSlice) (service string, pods []string) {
	for _, endpoint := range slice.Endpoints {
		if *endpoint.Conditions.Ready {
			pods = append(pods, endpoint.TargetRef.Name)
		}
	}
	return slice.Labels[discoveryv1.LabelServiceName], pods
}

func readyInHandedEndpoints(stored *harness.Endpoints) (service string, pods []string) {
	for _, subset := range stored.Subsets {
		for _, address := range subset.Addresses {
			pods = append(pods, address.TargetRef.Name)
		}
	}
	return stored.Name, pods
}
