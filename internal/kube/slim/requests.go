package slim

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/podwire"
)

// PodRequests is what an autoscaler needs to know of a pod.
type PodRequests struct {
	Identity
	Labels   Labels
	Requests Requests
	Phase    corev1.PodPhase
	// Ready is the status of that condition, or "" if the pod has none.
	Ready                 corev1.ConditionStatus
	Started, ReadyChanged Time
	Deleting              bool
}

// Requests are those of a pod's containers and sidecars, and of the pod as a whole. Equal sets compare with ==.
type Requests struct {
	// amounts has a key "<container>/<resource>" for each request, and a key "<container>" for each container.
	amounts Labels
}

// wholePod stands in the place of a container's name for the pod-level requests. It can be no container's name.
const wholePod = "*"

// RequestsSelection is what a PodRequests is made from.
func RequestsSelection() podwire.Selection {
	return podwire.Selection{Name: "PodRequests", Fields: func() podwire.Fields {
		container := podwire.Fields{1: nil, 8: {2: nil}, 24: nil} // name, resources.requests, restartPolicy
		return podwire.Fields{
			2: {2: container, 20: container, 40: nil}, // spec: containers, initContainers, resources
			3: { // status
				1: nil,                      // phase
				2: {1: nil, 2: nil, 4: nil}, // conditions: type, status, lastTransitionTime
				7: nil,                      // startTime
			},
		}
	}}
}

// RequestsOf returns the record of a pod.
func RequestsOf(pod object.API) *PodRequests {
	return podwire.Read(pod, RequestsSelection(), newPodRequests)
}

func newPodRequests(pod *corev1.Pod) *PodRequests {
	p := &PodRequests{
		Identity: identityOf(pod), Labels: NewLabels(pod.Labels), Requests: requestsOf(pod),
		Phase: intern(pod.Status.Phase), Deleting: pod.DeletionTimestamp != nil,
	}
	if started := pod.Status.StartTime; started != nil {
		p.Started = TimeOf(started.Time)
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			p.Ready, p.ReadyChanged = intern(condition.Status), TimeOf(condition.LastTransitionTime.Time)
			break
		}
	}
	return p
}

func requestsOf(pod *corev1.Pod) Requests {
	amounts := map[string]string{}
	add := func(container string, requests corev1.ResourceList) {
		amounts[container] = ""
		for resource, quantity := range requests {
			amounts[container+"/"+string(resource)] = strconv.FormatInt(int64(MilliOf(quantity)), 10)
		}
	}
	for i := range pod.Spec.Containers {
		add(pod.Spec.Containers[i].Name, pod.Spec.Containers[i].Resources.Requests)
	}
	for i := range pod.Spec.InitContainers {
		if container := &pod.Spec.InitContainers[i]; isSidecar(container) {
			add(container.Name, container.Resources.Requests)
		}
	}
	if resourcehelper.IsPodLevelRequestsSet(pod) {
		// No container's usage includes the overhead, so neither may the request.
		add(wholePod, resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{ExcludeOverhead: true}))
	}
	return Requests{amounts: NewLabels(amounts)}
}

// OfPod returns the pod-level request, if the pod has such requests, and otherwise the sum of its containers'.
// It fails if one of them lacks the resource.
func (r Requests) OfPod(resource corev1.ResourceName) (Milli, error) {
	if r.amounts.Has(wholePod) {
		return r.OfContainer(wholePod, resource)
	}
	var sum Milli
	for key := range r.amounts.All() {
		if isContainer := !strings.Contains(key, "/"); isContainer {
			request, err := r.OfContainer(key, resource)
			if err != nil {
				return 0, err
			}
			sum = sum.Plus(request)
		}
	}
	return sum, nil
}

// OfContainer returns one container's request, or 0 if the pod has no such container.
func (r Requests) OfContainer(container string, resource corev1.ResourceName) (Milli, error) {
	text, found := r.amounts.Lookup(container + "/" + string(resource))
	switch {
	case found:
		amount, err := strconv.ParseInt(text, 10, 64)
		return Milli(amount), err
	case container == wholePod:
		return 0, fmt.Errorf("missing request for %s in the resources", resource)
	case r.amounts.Has(container):
		return 0, fmt.Errorf("missing request for %s in container %s", resource, container)
	}
	return 0, nil
}

// Kind implements object.Record.
func (*PodRequests) Kind() object.Kind { return object.Pod }

// Meta implements object.Record. An autoscaler does not care who owns a pod.
func (p *PodRequests) Meta() object.Meta { return object.Meta{Labels: p.Labels, Deleting: p.Deleting} }
