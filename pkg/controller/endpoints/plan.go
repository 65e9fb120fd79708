package endpoints

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

const (
	// Stock sets this label from 1.33 on, and its earlier releases remove it.
	managedByLabel, managedBy = "endpoints.kubernetes.io/managed-by", "endpoint-controller"
	firstMinorWithLabel       = 33

	truncated = "truncated"
)

// observed is all that the planner knows.
type observed struct {
	service *corev1.Service
	// stored is nil if the Service has no Endpoints.
	stored *endpoints
	// pods are the reachable pods that the Service selects, sorted by name.
	pods        []*slim.PodAddresses
	serverMinor int
	// seenBefore is false in this process's first pass over the Service.
	seenBefore bool
}

func decide(o observed) (p plan.Plan) {
	members, special := membersOf(o.service, o.pods)
	if len(special) > 0 {
		p.Notice(services.SpecialAddressWarning(special))
	}
	wanted := layoutOf(members)
	name := object.NameOf(o.service)
	switch {
	case o.stored == nil:
		blank := endpoints{ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name}}
		write := plan.CreateObject(o.filled(blank, wanted, services.FirstTrigger(o.service))).Expecting().
			OrWarn("FailedToCreateEndpoint", fmt.Sprintf("Failed to create endpoint for service %s: ", name))
		// The server deletes an Endpoints along with its Service, and the cache may still show the Service after the Endpoints is gone.
		write.IfOwnerAlive = o.seenBefore && o.service.DeletionTimestamp == nil
		p.Add(write.WarnAboutObject())
	case !wanted.isStoredIn(o.stored) || !sameLabels(o.stored.Labels, o.labels()):
		write := plan.UpdateObject(o.filled(*o.stored, wanted, triggerOf(members, o.stored))).
			OrWarn("FailedToUpdateEndpoint", fmt.Sprintf("Failed to update endpoint %s: ", name))
		p.Add(write.WarnAboutObject())
	}
	return p
}

// filled returns base with the wanted contents. Others' annotations and finalizers stay.
func (o observed) filled(base endpoints, wanted layout, trigger services.Trigger) *endpoints {
	base.Labels, base.Annotations, base.Subsets = o.labels(), trigger.Annotate(base.Annotations), wanted.subsets()
	delete(base.Annotations, corev1.EndpointsOverCapacity)
	if wanted.overCapacity() {
		base.Annotations[corev1.EndpointsOverCapacity] = truncated
	}
	return &base
}

func (o observed) labels() map[string]string {
	labels := services.Labels(o.service, map[string]string{managedByLabel: managedBy})
	if o.serverMinor < firstMinorWithLabel {
		delete(labels, managedByLabel)
	}
	return labels
}

// sameLabels ignores managed-by, so that a takeover from any release of stock writes nothing.
func sameLabels(a, b map[string]string) bool {
	managed := map[string]string{managedByLabel: managedBy}
	return maps.Equal(rules.Merged(a, managed), rules.Merged(b, managed))
}

// triggerOf returns the trigger time of an update. It comes from the members that stored lacks, or lists with another readiness.
func triggerOf(members []member, stored *endpoints) (trigger services.Trigger) {
	// A truncated Endpoints lacks pods anyway, so a pod's absence does not show that the pod has changed.
	if stored.Annotations[corev1.EndpointsOverCapacity] == truncated {
		return trigger
	}
	unchanged := map[*member]bool{}
	for i := range stored.Subsets {
		for address, ready := range addressesIn(&stored.Subsets[i]) {
			if m := findMember(members, address); m != nil && m.ready == ready && services.Refers(address.TargetRef, m.pod) {
				unchanged[m] = true
			}
		}
	}
	for i := range members {
		if !unchanged[&members[i]] {
			trigger.Note(members[i].pod)
		}
	}
	return trigger
}
