package simulation

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services/servicestest"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

const (
	// shareWithServices is the share of the seeds that have Services. The others do not pay for their controllers.
	shareWithServices = 0.15
	sliceManager      = "endpointslice-controller.k8s.io"
)

type endpoints = corev1.Endpoints //nolint:staticcheck // It is deprecated, but still served.

// service is a Service, which mostly selects the pods of one workload.
type service struct {
	named
	app string
	// ours has the states of slices in the server's log that the manager caused.
	ours map[object.API]bool
}

// addServices puts a Service in front of each workload.
func (w *world) addServices() {
	for _, selected := range w.workloads {
		n := selected.place()
		s := service{named: named{w, n.namespace, "to-" + n.name}, app: n.name, ours: map[object.API]bool{}}
		obj := servicestest.Service(s.somePorts())
		obj.ObjectMeta, obj.Spec.Selector = s.meta(), selector(s.app).MatchLabels
		w.server.Create(obj)
		w.services, w.workloads = append(w.services, s), append(w.workloads, s)
	}
	w.laggard = pick(w, w.laggard, object.Service, object.EndpointSlice, object.EndpointSlice, object.Endpoints)
}

// serviceControllers returns the two controllers. Each call draws a new limit for slices, so after a restart some may be overfull.
func (w *world) serviceControllers() []catalog.Definition {
	definitions, err := catalog.Select([]string{"endpointslice", "endpoint"})
	if err != nil {
		panic(err)
	}
	w.maxPerSlice = pick(w, 1, 2, 2, 3)
	w.note("a slice takes %d endpoints", w.maxPerSlice)
	if err := definitions[0].Flags.Apply(catalog.FlagValues{"max-endpoints-per-slice": strconv.Itoa(w.maxPerSlice)}); err != nil {
		panic(err)
	}
	return definitions
}

// webPorts gives the port "web" a different number in each image. Some images have no such port.
func webPorts(image string) []corev1.ContainerPort {
	if number, found := map[string]int32{"v1": 81, "v2": 82}[image]; found {
		return []corev1.ContainerPort{{Name: "web", ContainerPort: number}}
	}
	return nil
}

func (s service) somePorts() func(*corev1.Service) {
	return servicestest.Targeting(pick(s.world, []string{"81"}, []string{"90"}, []string{"web"}, []string{"web"}, []string{"web", "90"}, []string{"90", "web"})...)
}

func (s service) get() *corev1.Service { return s.find(object.Service, s.name).(*corev1.Service) }

// claims reports whether a slice's labels make it the controller's, and this Service's.
func (s service) claims(slice *discoveryv1.EndpointSlice) bool {
	return slice.Namespace == s.namespace && slice.Labels[discoveryv1.LabelServiceName] == s.name && slice.Labels[discoveryv1.LabelManagedBy] == sliceManager
}

func (s service) slices() []*discoveryv1.EndpointSlice {
	return where(apimodel.List[*discoveryv1.EndpointSlice](s.server, object.EndpointSlice), s.claims)
}

func (s service) edit() {
	switch n := s.random.IntN(10); {
	case n < 6:
		s.editSpec()
	case n < 7:
		s.remake(s.get())
	case n < 9:
		s.tamperWithSlice()
	default:
		s.tamperWithEndpoints()
	}
}

func (s service) editSpec() {
	change(s.world, s.get(), func(obj *corev1.Service) {
		switch s.random.IntN(4) {
		case 0:
			own := selector(s.app).MatchLabels
			obj.Spec.Selector = pick(s.world, own, own, own, template(s.app, "v1").Labels, selector("app1").MatchLabels, map[string]string{imageLabel: "v1"}, nil)
		case 1:
			obj.Spec.PublishNotReadyAddresses = !obj.Spec.PublishNotReadyAddresses
		default:
			s.somePorts()(obj)
		}
	})
	spec := s.get().Spec
	var targets []intstr.IntOrString
	for _, port := range spec.Ports {
		targets = append(targets, port.TargetPort)
	}
	s.note("%s selects %v for %v, also if not ready: %t @%d", s, spec.Selector, targets, spec.PublishNotReadyAddresses, s.server.Version)
}

func (s service) tamperWithSlice() {
	all := s.slices()
	if len(all) == 0 {
		return
	}
	victim := pick(s.world, all...)
	if s.chance(0.3) {
		s.server.Remove(victim, true)
		s.note("a user deletes slice %s @%d", qualified(victim), s.server.Version)
		return
	}
	change(s.world, victim, func(slice *discoveryv1.EndpointSlice) {
		switch s.random.IntN(5) {
		case 0:
			slice.Endpoints = slice.Endpoints[len(slice.Endpoints)/2:]
		case 1:
			slice.Endpoints = slices.Concat(slice.Endpoints, pick(s.world, all...).Endpoints)
		case 2:
			slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{Addresses: []string{"192.0.2.1"}})
		case 3:
			slice.Ports = nil
		default:
			delete(slice.Labels, discoveryv1.LabelManagedBy)
		}
		s.note("a user edits slice %s to %v %s", qualified(slice), slice.Labels, sliceLines(slice))
	})
}

func (s service) tamperWithEndpoints() {
	stored, exists := s.find(object.Endpoints, s.name).(*endpoints)
	switch {
	case !exists:
		return
	case s.chance(0.5):
		s.server.Remove(stored, true)
	default:
		change(s.world, stored, func(obj *endpoints) { obj.Subsets = pick(s.world, nil, slices.Concat(obj.Subsets, obj.Subsets)) })
	}
	s.note("a user deletes or edits the Endpoints %s @%d", s, s.server.Version)
}

func (s service) unblock() {
	if s.get().Spec.Selector == nil {
		change(s.world, s.get(), func(obj *corev1.Service) { obj.Spec.Selector = selector(s.app).MatchLabels })
	}
}

// assignAddress gives a pod an address that no other has.
func (w *world) assignAddress(pod *corev1.Pod) {
	pod.Status.PodIPs = []corev1.PodIP{{IP: fmt.Sprintf("10.0.%d.%d", w.server.Version/256, w.server.Version%256)}}
}
