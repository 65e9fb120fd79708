package endpointslice

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

const reasonFailed = "FailedToUpdateEndpointSlices"

func failurePrefix(service *corev1.Service) string {
	return fmt.Sprintf("Error updating Endpoint Slices for Service %s/%s: ", service.Namespace, service.Name)
}

// sliceWriter turns the drafts of one address type into writes.
type sliceWriter struct {
	service *corev1.Service
	family  corev1.IPFamily
	// first is true if the Service has no slice yet.
	first bool
}

// writesFor returns the writes that drafts need, and counts their changes in next for the metrics.
func (w sliceWriter) writesFor(drafts []*draft, next *memory) (writes []plan.Write) {
	creates := 0
	for _, d := range drafts {
		if d.stored == nil && w.service.DeletionTimestamp != nil {
			continue // The garbage collector would only delete it again.
		}
		if !d.remove {
			next.slices++
		}
		switch {
		case d.stored == nil && creates == plan.MaxListed:
			continue
		case d.remove:
			writes = append(writes, deleteSlice(w.service, d.stored).Because(rules.Unused, "it lists no pod that is still wanted there"))
		case d.stored == nil:
			writes, creates = append(writes, w.create(d)), creates+1
		case d.rewrite:
			writes = append(writes, plan.UpdateObject(w.filled(*d.stored, d)).OrWarn(reasonFailed, failurePrefix(w.service)))
		default:
			continue
		}
		next.count(d)
	}
	return writes
}

func (m *memory) count(d *draft) {
	var name string
	if d.stored != nil {
		name = d.stored.Name
		m.removed[name] = len(d.stored.Endpoints)
	}
	for _, e := range d.entries {
		if e.was == nil {
			m.added[name]++
		} else {
			m.removed[name]--
		}
	}
}

func (w sliceWriter) create(d *draft) plan.Write {
	blank := discoveryv1.EndpointSlice{AddressType: discoveryv1.AddressType(w.family), ObjectMeta: metav1.ObjectMeta{
		Namespace: w.service.Namespace, GenerateName: w.service.Name + "-", OwnerReferences: []metav1.OwnerReference{object.ControllerRef(w.service)},
	}}
	write := plan.CreateObject(w.filled(blank, d)).OrWarn(reasonFailed, failurePrefix(w.service)).
		Expecting(rules.SameOwner, rules.SameLabelAmong(discoveryv1.LabelServiceName), rules.SameLabelAmong(discoveryv1.LabelManagedBy))
	write.Slot = string(w.family)
	return write
}

// filled returns slice with the draft's contents. Others' annotations and finalizers stay.
func (w sliceWriter) filled(slice discoveryv1.EndpointSlice, d *draft) *discoveryv1.EndpointSlice {
	var trigger services.Trigger
	slice.Endpoints, slice.Ports = make([]discoveryv1.Endpoint, len(d.entries)), nil
	for i, e := range d.entries {
		slice.Endpoints[i] = e.endpoint()
		if isNew := e.was == nil || !services.Refers(e.was.TargetRef, e.pod); isNew || ptr.Deref(e.was.Conditions.Serving, true) != e.pod.Ready {
			trigger.Note(e.pod)
		}
	}
	for _, port := range d.ports.Ports {
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Protocol: &port.Protocol, Port: &port.Number, AppProtocol: port.AppProtocolOrNil()})
	}
	if w.first {
		trigger = services.FirstTrigger(w.service)
	}
	slice.Labels, slice.Annotations = wantedLabels(w.service), trigger.Annotate(slice.Annotations)
	return &slice
}

// deleteSlice returns a delete that fails if the slice has changed, as the slice may then list a pod that no other does.
func deleteSlice(service *corev1.Service, slice *discoveryv1.EndpointSlice) plan.Write {
	return plan.DeleteObject(slice).Unchanged().OrWarn(reasonFailed, failurePrefix(service))
}
