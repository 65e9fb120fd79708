package simulation

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// selects reports whether a Service counts a pod at all.
func selects(obj *corev1.Service, pod *corev1.Pod) bool {
	return pod.Namespace == obj.Namespace && len(pod.Status.PodIPs) > 0 && !apimodel.Terminal(pod) &&
		len(obj.Spec.Selector) > 0 && labels.SelectorFromValidatedSet(obj.Spec.Selector).Matches(labels.Set(pod.Labels))
}

// portsOn returns the ports of a Service that a pod offers, as name:number.
func portsOn(obj *corev1.Service, pod *corev1.Pod) (ports []string) {
	for _, port := range obj.Spec.Ports {
		if port.TargetPort.Type == intstr.Int {
			ports = append(ports, fmt.Sprint(port.Name, ":", port.TargetPort.IntVal))
		} else if web := pod.Spec.Containers[0].Ports; len(web) > 0 {
			ports = append(ports, fmt.Sprint(port.Name, ":", web[0].ContainerPort))
		}
	}
	return ports
}

// throughout reports whether an object of that name has existed since a version, and holds is true of each of its states since then.
func throughout[T object.API](w *world, kind object.Kind, namespace, name string, since int, holds func(T) bool) bool {
	if w.server.Get(kind, namespace, name) == nil {
		return false
	}
	for _, e := range slices.Backward(w.server.Log[kind]) {
		if e.Object.GetName() != name || e.Object.GetNamespace() != namespace {
			continue
		}
		if held := holds(e.Object.(T)); !held || e.Version <= since {
			return held
		}
	}
	return false
}

// belongs reports whether the pod is ready and selected, and fits is true, in every state of pod and Service that the pass can have seen.
func (s service) belongs(l landed, pod *corev1.Pod, fits func(*corev1.Service) bool) bool {
	return throughout(s.world, object.Pod, pod.Namespace, pod.Name, l.seen[object.Pod], func(state *corev1.Pod) bool {
		return state.UID == pod.UID && active(state) && ready(state)
	}) && throughout(s.world, object.Service, s.namespace, s.name, l.seen[object.Service], func(obj *corev1.Service) bool {
		return selects(obj, pod) && fits(obj)
	})
}

func (s service) checkWrite(l landed) {
	switch {
	case l.from.Name != s.name:
	case l.Kind == object.EndpointSlice:
		log := s.server.Log[object.EndpointSlice]
		if last := log[len(log)-1].Object; last.GetName() == l.Name {
			s.ours[last] = true
		}
		before, _ := l.before.(*discoveryv1.EndpointSlice)
		after, _ := l.after.(*discoveryv1.EndpointSlice)
		s.checkRoom(before, after)
		s.checkStillInSlices(l, before, after)
	case l.Kind == object.Endpoints:
		s.checkStillInEndpoints(l)
	}
}

// entriesFor returns what a slice, which may be nil, says of a pod.
func entriesFor(slice *discoveryv1.EndpointSlice, pod *corev1.Pod) []discoveryv1.Endpoint {
	if slice == nil {
		return nil
	}
	return where(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return e.TargetRef != nil && e.TargetRef.UID == pod.UID })
}

// checkRoom checks that no pod is added to a full slice. An overfull slice may keep its pods, and a new pod may take the place of one with its name.
func (s service) checkRoom(before, after *discoveryv1.EndpointSlice) {
	if after == nil || len(after.Endpoints) <= s.maxPerSlice {
		return
	}
	for _, e := range after.Endpoints {
		sameName := func(old discoveryv1.Endpoint) bool {
			return old.TargetRef != nil && old.TargetRef.Name == e.TargetRef.Name
		}
		if before == nil || !slices.ContainsFunc(before.Endpoints, sameName) {
			s.fail("pod %s was added to the full slice %s", e.TargetRef.Name, after.Name)
		}
	}
}

func (s service) checkStillInSlices(l landed, before, after *discoveryv1.EndpointSlice) {
	for _, pod := range s.pods() {
		hasNode := func(obj *corev1.Service) bool {
			return obj.Spec.PublishNotReadyAddresses ||
				throughout(s.world, object.Node, "", pod.Spec.NodeName, l.seen[object.Node], func(*corev1.Node) bool { return true })
		}
		if len(entriesFor(before, pod)) == 0 || !s.belongs(l, pod, hasNode) {
			continue
		}
		if slices.ContainsFunc(entriesFor(after, pod), func(e discoveryv1.Endpoint) bool { return !*e.Conditions.Ready }) {
			s.fail("slice %s says that the ready pod %s is not", l.Name, pod.Name)
		}
		if !slices.ContainsFunc(s.slices(), func(slice *discoveryv1.EndpointSlice) bool { return s.lists(slice, pod) }) && !s.unlistedByOthers(l, pod) {
			s.fail("the write of slice %s unlisted the ready pod %s", l.Name, pod.Name)
		}
	}
}

func (s service) lists(slice *discoveryv1.EndpointSlice, pod *corev1.Pod) bool {
	return slice != nil && s.claims(slice) && len(entriesFor(slice, pod)) > 0
}

// unlistedByOthers reports whether someone else took the pod out of another slice, too late for the pass to know.
// No precondition spans two objects, so the pass had to trust that slice.
func (s service) unlistedByOthers(l landed, pod *corev1.Pod) bool {
	listed := map[string]bool{}
	for _, e := range s.server.Log[object.EndpointSlice] {
		slice := e.Object.(*discoveryv1.EndpointSlice)
		lists := !e.Gone && s.lists(slice, pod)
		if listed[qualified(slice)] && !lists && !s.ours[slice] && slice.Name != l.Name && e.Version > l.seen[object.EndpointSlice] {
			return true
		}
		listed[qualified(slice)] = lists
	}
	return false
}

func (s service) checkStillInEndpoints(l landed) {
	listsAsReady := func(obj object.API, pod *corev1.Pod) bool {
		return slices.ContainsFunc(endpointsLines(obj), func(line string) bool { return strings.HasPrefix(line, podLine(pod, true)) })
	}
	for _, pod := range s.pods() {
		hasPort := func(obj *corev1.Service) bool { return len(portsOn(obj, pod)) > 0 }
		if s.belongs(l, pod, hasPort) && listsAsReady(l.before, pod) && !listsAsReady(l.after, pod) {
			s.fail("the write of Endpoints %s unlisted the ready pod %s", l.Name, pod.Name)
		}
	}
}

func (s service) checkAtRest() {
	obj := s.get()
	var inSlices, inEndpoints, listed []string
	for _, pod := range where(s.pods(), func(pod *corev1.Pod) bool { return selects(obj, pod) }) {
		publish, ports := obj.Spec.PublishNotReadyAddresses, portsOn(obj, pod)
		line := podLine(pod, publish || (ready(pod) && active(pod)))
		if publish || s.server.Get(object.Node, "", pod.Spec.NodeName) != nil {
			inSlices = append(inSlices, line+sorted(ports))
		}
		for _, port := range ports {
			if publish || active(pod) {
				inEndpoints = append(inEndpoints, line+port)
			}
		}
	}
	for _, slice := range s.slices() {
		listed = append(listed, sliceLines(slice)...)
		expect(s.world, slice.Name+"'s owner", object.OwnerOf(slice).UID, obj.UID)
	}
	stored := s.find(object.Endpoints, s.name)
	expect(s.world, s.name+" has a slice, and Endpoints", [2]bool{len(s.slices()) > 0, stored != nil}, [2]bool{true, true})
	expect(s.world, s.name+"'s slices", sorted(listed), sorted(inSlices))
	expect(s.world, s.name+"'s Endpoints", sorted(endpointsLines(stored)), sorted(inEndpoints))
}

func sorted(lines []string) string { return fmt.Sprint(slices.Sorted(slices.Values(lines))) }

// addressLine is how the rules compare, and the trace shows, one address. Its ports follow it.
func addressLine(ref *corev1.ObjectReference, ip string, isReady bool) string {
	pod := ptr.Deref(ref, corev1.ObjectReference{})
	return fmt.Sprintf("%s(%s,%s,ready=%t)", pod.Name, pod.UID, ip, isReady)
}

func podLine(pod *corev1.Pod, isReady bool) string {
	return addressLine(&corev1.ObjectReference{Name: pod.Name, UID: pod.UID}, pod.Status.PodIPs[0].IP, isReady)
}

func sliceLines(slice *discoveryv1.EndpointSlice) (lines []string) {
	var ports []string
	for _, port := range slice.Ports {
		ports = append(ports, fmt.Sprint(*port.Name, ":", *port.Port))
	}
	for _, e := range slice.Endpoints {
		lines = append(lines, addressLine(e.TargetRef, e.Addresses[0], ptr.Deref(e.Conditions.Ready, true))+sorted(ports))
	}
	return lines
}

// endpointsLines has a line for each port of each address, and none for anything but an Endpoints.
func endpointsLines(obj object.API) (lines []string) {
	stored, exists := obj.(*endpoints)
	if !exists {
		return nil
	}
	for _, subset := range stored.Subsets {
		for i, address := range slices.Concat(subset.Addresses, subset.NotReadyAddresses) {
			for _, port := range subset.Ports {
				lines = append(lines, addressLine(address.TargetRef, address.IP, i < len(subset.Addresses))+fmt.Sprint(port.Name, ":", port.Port))
			}
		}
	}
	return lines
}
