package snapshot

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

// This file loads the kinds that pick pods by a selector: Services, budgets and autoscalers.

// Service is what the cluster shows of a Service. Its Pods are those that it selects.
type Service struct {
	Owner
	// Addresses has an entry for each of Pods, in the same order.
	Addresses     []*slim.PodAddresses
	EndpointLists []EndpointList
	// HasNode reports whether a node exists. If the user may not list nodes, it is true for any name but "".
	HasNode func(name string) bool
	Gaps    Gaps
}

// EndpointList is an EndpointSlice or an Endpoints.
type EndpointList struct {
	Object object.API
	// Generated is true if a controller made it from the Service's pods.
	Generated bool
	Warning   *corev1.Event
}

// Service loads a Service, with its pods, its Endpoints and its slices.
func (s *Snapshot) Service(ctx context.Context, name string) (svc Service, err error) {
	obj, err := s.Named(ctx, object.Service, name)
	if err != nil {
		return svc, err
	}
	if err := s.loadWarnings(ctx, &svc.Gaps); err != nil {
		return svc, err
	}
	var pods []podstate.Pod
	selector := services.Selector(obj.(*corev1.Service))
	keep := func(listed object.API) {
		if pod, isPod := listed.(*corev1.Pod); !isPod {
			if serviceName, generated := originOf(listed); serviceName == name {
				svc.EndpointLists = append(svc.EndpointLists, EndpointList{listed, generated, s.warnings.about[listed.GetUID()]})
			}
		} else if selector.Matches(labels.Set(pod.Labels)) {
			pods, svc.Addresses = append(pods, podstate.Of(pod, s.now)), append(svc.Addresses, slim.AddressesOf(pod))
		}
	}
	if err := s.load(ctx, keep, object.Pod, object.Endpoints, object.EndpointSlice); err != nil {
		return svc, err
	}
	if !services.Selects(obj.(*corev1.Service)) {
		svc.Facts = workload.Of(obj)
		return svc, nil
	}
	switch err := s.load(ctx, nil, object.Node); {
	case apierrors.IsForbidden(err):
		svc.Gaps = append(svc.Gaps, Gap{object.Node.Resource(), "a missing node goes unnoticed here, and no write to a slice is shown"})
		svc.HasNode = func(name string) bool { return name != "" }
	case err != nil:
		return svc, err
	default:
		svc.HasNode = func(name string) bool {
			_, exists := s.nodeIsDead[name]
			return exists
		}
	}
	svc.Owner = s.planOwner(ctx, obj, pods)
	return svc, nil
}

// originOf returns the Service of an Endpoints or a slice, and whether a controller made it from that Service's pods.
func originOf(list object.API) (serviceName string, generated bool) {
	if slice, isSlice := list.(*discoveryv1.EndpointSlice); isSlice {
		return slice.Labels[discoveryv1.LabelServiceName], slice.Labels[discoveryv1.LabelManagedBy] == object.SliceController
	}
	// An Endpoints has a managed-by label only from 1.33, so its managedFields decide.
	return list.GetName(), slices.ContainsFunc(list.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == object.StockManager || entry.Manager == object.OurManager
	})
}

// Budget is a PodDisruptionBudget. Its Pods are those that it selects.
type Budget struct {
	Owner
	Guarded []Guarded
	Gaps    Gaps
}

// Budget loads a PodDisruptionBudget, with its pods and their owners.
func (s *Snapshot) Budget(ctx context.Context, name string) (b Budget, err error) {
	obj, err := s.Named(ctx, object.PodDisruptionBudget, name)
	if err != nil {
		return b, err
	}
	if err := s.loadIfAllowed(ctx, &b.Gaps, object.Deployment, object.StatefulSet, object.ReplicationController, object.ReplicaSet); err != nil {
		return b, err
	}
	selector, err := metav1.LabelSelectorAsSelector(obj.(*policyv1.PodDisruptionBudget).Spec.Selector)
	if err != nil {
		selector = labels.Nothing() // The plan names the error.
	}
	var pods []podstate.Pod
	var whole []*corev1.Pod
	keep := func(pod object.API) {
		if selector.Matches(labels.Set(pod.GetLabels())) {
			pods, whole = append(pods, podstate.Of(pod.(*corev1.Pod), s.now)), append(whole, pod.(*corev1.Pod))
		}
	}
	if err := s.load(ctx, keep, object.Pod); err != nil {
		return b, err
	}
	if b.Guarded, err = s.guardedBy(ctx, []*policyv1.PodDisruptionBudget{obj.(*policyv1.PodDisruptionBudget)}, whole); err != nil {
		return b, err
	}
	err = s.loadWarnings(ctx, &b.Gaps)
	b.Owner = s.planOwner(ctx, obj, pods)
	return b, err
}

// Autoscaler is a HorizontalPodAutoscaler, planned from its scale and metrics as they are now.
type Autoscaler struct {
	Owner
	// FlagsNote says which flags the plan goes by, unless those are the defaults.
	FlagsNote string
	Now       time.Time
}

// Autoscaler loads a HorizontalPodAutoscaler. It takes the flags of stock's pod, which are a better guess than the defaults.
func (s *Snapshot) Autoscaler(ctx context.Context, name string) (a Autoscaler, err error) {
	obj, err := s.Named(ctx, object.HorizontalPodAutoscaler, name)
	if err != nil {
		return a, err
	}
	if err := s.load(ctx, nil, object.Deployment, object.StatefulSet, object.Pod); err != nil {
		return a, err
	}
	at := slices.IndexFunc(s.controllers, func(c controller) bool { return c.Owns == object.HorizontalPodAutoscaler })
	if a.FlagsNote, err = s.inheritFlags(ctx, s.controllers[at].Definition, nil); err != nil {
		a.FlagsNote = "The default flags are assumed: " + err.Error()
	}
	a.Owner, a.Now = s.planOwner(ctx, obj, nil), s.now
	return a, nil
}
